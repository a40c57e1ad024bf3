/** Where a new trace goes. Nothing here replaces a file unless told to. */
import { accessSync, constants, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, sep } from 'node:path';
import { messageOf, UserError } from '../../../shared/errors.ts';

const EXTENSION = '.ktrace';
export const SCRIPT = /\.[cm]?[jt]sx?$/;

const PROBLEMS: Readonly<Record<string, string>> = {
  EEXIST: 'it already exists. Choose another name, or pass --force to replace it',
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EACCES: 'permission denied',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is over its quota',
};

function cannotWrite(path: string, error: unknown): UserError {
  const problem = PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new UserError(`Cannot write ${path}: ${problem}.`, { cause: error });
}

/** Creates the file empty, so that two commands cannot both take the name. */
export function claim(path: string): void {
  try {
    writeFileSync(path, '', { flag: 'wx' });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Claims `NAME.ktrace`, or `NAME-2.ktrace` and so on. */
export function claimUnused(folder: string, name: string): string {
  mkdirSync(folder, { recursive: true });
  for (let n = 1; ; n++) {
    const path = join(folder, `${name}${n > 1 ? `-${n}` : ''}${EXTENSION}`);
    try {
      claim(path);
      return path;
    } catch (error) {
      if (((error as Error).cause as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

export function checkReplaceable(path: string): void {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a file');
    accessSync(`${dirname(path)}${sep}`, constants.W_OK);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function replace(path: string): void {
  rmSync(path, { force: true });
  claim(path);
}

/** Has `write` fill a file, and leaves none if that fails. What is to be replaced stays until its replacement is whole. */
export async function writeNewFile(
  path: string,
  replaces: boolean,
  write: (file: string) => Promise<void>,
): Promise<string> {
  const file = replaces ? `${path}.${process.pid}.tmp` : path;
  if (replaces) checkReplaceable(path);
  claim(file);
  try {
    await write(file);
    renameSync(file, path);
    return path;
  } catch (error) {
    rmSync(file, { force: true });
    throw (error as NodeJS.ErrnoException).syscall ? cannotWrite(path, error) : error;
  }
}

/** After the script that a command runs. */
export function nameFor(command: readonly string[]): string {
  const script = command.flatMap((word) => word.split(/[\s"']+/)).findLast((word) => SCRIPT.test(word));
  return (script && basename(script, extname(script)).replace(/[^\p{L}\p{N}._-]+/gu, '-')) || 'recording';
}
