/** Where a new file goes. Nothing here replaces a file unless told to, and then only with a whole one. */
import { accessSync, chmodSync, chownSync, closeSync, constants, existsSync, fsyncSync, lstatSync } from 'node:fs';
import { mkdirSync, openSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { systemProblem, UserError } from '../../shared/errors.ts';

const EXTENSION = '.ktrace';
export const SCRIPT = /\.[cm]?[jt]sx?$/;

const PROBLEMS: Readonly<Record<string, string>> = {
  EEXIST: 'it already exists. Choose another name, or pass --force to replace it',
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
};

/** A path, or an unused name in a folder. */
export type Destination = { readonly path: string; readonly replace: boolean } | { readonly folder: string };

/** A file that is being written, and is then either kept or discarded. */
export interface Output {
  /** As the user knows it. */
  readonly path: string;
  /** The file to write. */
  readonly draft: string;
  /** The file that the draft is to replace, with links followed. Without one, the draft is at `path` already. */
  readonly replaces?: string;
}

function cannotWrite(path: string, error: unknown): UserError {
  const problem = systemProblem(error, PROBLEMS);
  return new UserError(`Cannot write ${path}: ${problem}.`, { cause: error });
}

/** Creates the file empty, so that two commands cannot both take the name. */
function claim(path: string, mode?: number): string {
  try {
    writeFileSync(path, '', { flag: 'wx', mode });
    return path;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Claims `NAME.ktrace`, or `NAME-2.ktrace` and so on. */
export function claimUnused(folder: string, name: string, extension = EXTENSION, mode?: number): string {
  mkdirSync(folder, { recursive: true });
  for (let n = 1; ; n++) {
    try {
      return claim(join(folder, `${name}${n > 1 ? `-${n}` : ''}${extension}`), mode);
    } catch (error) {
      if (((error as Error).cause as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** Claims `NAME.ROLE.ktrace` for its owner alone, since the file that it stands beside may be private. */
export function claimBeside(file: string, role: string): string {
  return claimUnused(dirname(file), `${basename(file, extname(file))}.${role}`, extname(file), 0o600);
}

function followLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** Whether writing to one would replace the other. */
export function isSameFile(first: string, second: string): boolean {
  return followLinks(first) === followLinks(second);
}

function findReplaced(path: string): string | undefined {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a file');
    const file = followLinks(path);
    accessSync(dirname(file), constants.W_OK);
    return file;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** `name` is for a trace whose path is not given. */
export function openOutput(destination: Destination, name = 'trace'): Output {
  if ('folder' in destination) {
    const path = claimUnused(resolve(destination.folder), name);
    return { path, draft: path };
  }
  const path = resolve(destination.path);
  const replaces = destination.replace ? findReplaced(path) : undefined;
  return { path, draft: replaces ? claimBeside(replaces, 'new') : claim(path), replaces };
}

function copyPermissions(from: string, to: string): void {
  const old = statSync(from, { throwIfNoEntry: false });
  if (!old) return;
  let { mode } = old;
  try {
    chownSync(to, process.getuid?.() === 0 ? old.uid : -1, old.gid);
  } catch {
    // What the old group might do is not for another.
    mode &= ~0o070;
  }
  chmodSync(to, mode & 0o777);
}

export function keepOutput({ path, draft, replaces }: Output): void {
  if (!replaces) return;
  try {
    // Some disks say only now that they are full.
    const file = openSync(draft, 'r+');
    try {
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    copyPermissions(replaces, draft);
    renameSync(draft, replaces);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function discardOutput({ draft }: Output): void {
  rmSync(draft, { force: true });
}

/** SQLite would play the journal that a killed writer left beside the old trace back into the new one. */
export function keepTrace(output: Output): void {
  keepOutput(output);
  if (output.replaces) rmSync(`${output.replaces}-journal`, { force: true });
}

export function discardTrace(output: Output): void {
  discardOutput(output);
  rmSync(`${output.draft}-journal`, { force: true });
}

async function fill<T>(
  output: Output,
  write: (file: string) => Promise<T>,
  [keep, discard] = [keepOutput, discardOutput],
): Promise<T> {
  try {
    const result = await write(output.draft);
    keep(output);
    return result;
  } catch (error) {
    discard(output);
    throw (error as NodeJS.ErrnoException).syscall ? cannotWrite(output.path, error) : error;
  }
}

/** Has `write` fill a file, and leaves none if that fails. */
export async function writeNewFile(
  path: string,
  replace: boolean,
  write: (file: string) => Promise<void>,
): Promise<string> {
  await fill(openOutput({ path, replace }), write);
  return path;
}

/** The same for a trace. */
export function writeNewTrace<T>(output: Output, write: (file: string) => Promise<T>): Promise<T> {
  return fill(output, write, [keepTrace, discardTrace]);
}

/** After the script that a command runs. */
export function nameFor(command: readonly string[]): string {
  const script = command.flatMap((word) => word.split(/[\s"']+/)).findLast((word) => SCRIPT.test(word));
  return (script && basename(script, extname(script)).replace(/[^\p{L}\p{N}._-]+/gu, '-')) || 'recording';
}
