/**
 * Lists the recordings under way, so that one that is killed can be recovered. The list is in the user's data folder
 * and not in or beside the trace, because a trace may come from anyone, and the paths here are read and deleted.
 */
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockFile, type FileLock } from '../trace/file-lock.ts';
import { dataFolder } from '../host/paths.ts';
import type { RecordingPlan } from './writer-messages.ts';

const NOTE = 'recording.json';
const ALIVE = 'alive.lock';
/** As long as another command may take to recover the same trace. */
const RECOVERY_TIMEOUT_MS = 600_000;
/** A trace that is no longer where it was recorded may only have been renamed. */
const ORPHAN_MS = 7 * 24 * 3600 * 1000;

export interface Unfinished extends RecordingPlan {
  /** Its folder in the list. */
  readonly entry: string;
  readonly draftInode: string;
  /** Of the file that it is to replace, when it began. */
  readonly replacedVersion?: string;
}

function listFolder(): string {
  return join(dataFolder(), 'unfinished');
}

export function inodeOf(file: string): string {
  return String(statSync(file, { bigint: true, throwIfNoEntry: false })?.ino);
}

/** Changes when the file is replaced or written to. */
export function versionOf(path: string): string {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
}

/** Once a temporary folder has been cleared away, anyone can make another of its name. */
export function isOwnFolder(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return stats !== undefined && stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
}

/** The recording is alive while any process holds this. */
export function holdAlive(entry: string): FileLock | undefined {
  return lockFile(join(entry, ALIVE), 'shared', RECOVERY_TIMEOUT_MS);
}

export function unlist(entry: string): void {
  rmSync(entry, { recursive: true, force: true, maxRetries: 3 });
}

/** Undefined where the data folder cannot be written, which is no reason not to record. */
export function listAsUnfinished(plan: RecordingPlan): { entry: string; lock?: FileLock } | undefined {
  const { draft, replaces } = plan.output;
  let entry: string | undefined;
  try {
    mkdirSync(listFolder(), { recursive: true });
    entry = mkdtempSync(join(listFolder(), 'recording-'));
    const lock = holdAlive(entry);
    const note = { ...plan, draftInode: inodeOf(draft), replacedVersion: replaces && versionOf(replaces) };
    writeFileSync(join(entry, NOTE), JSON.stringify(note));
    return { entry, lock };
  } catch {
    if (entry) unlist(entry);
    return undefined;
  }
}

export function listUnfinished(): Unfinished[] {
  const folder = listFolder();
  return unlessUnreadable(() => readdirSync(folder)).flatMap((name) =>
    unlessUnreadable(() => {
      const entry = join(folder, name);
      if (!isOwnFolder(entry)) return [];
      return [{ ...(JSON.parse(readFileSync(join(entry, NOTE), 'utf8')) as Unfinished), entry }];
    }),
  );
}

/** Recordings come and go while the list is read. */
function unlessUnreadable<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Does nothing while the recording is alive. If `finish` says that it is done with, its files are removed. */
export function finishAbandoned({ entry, spool, scratch }: Unfinished, finish: () => boolean): void {
  const locks: (FileLock | undefined)[] = [];
  const take = (name: string, timeoutMs?: number): boolean => {
    locks.push(lockFile(join(entry, name), 'exclusive', timeoutMs));
    return locks.at(-1) !== undefined && existsSync(join(entry, NOTE));
  };
  try {
    if (!take('recovery.lock', RECOVERY_TIMEOUT_MS) || !take(ALIVE) || !finish()) return;
    for (const folder of scratch ? [spool, scratch] : [spool])
      if (isOwnFolder(folder)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    rmSync(join(entry, NOTE));
  } catch (error) {
    // Otherwise it ended, or was recovered, since it was listed.
    if (existsSync(join(entry, NOTE))) throw error;
  } finally {
    for (const lock of locks) lock?.close();
  }
  unlist(entry);
}

/** Removes what killed recordings left, where no trace is likely to ask for it. */
export function removeOrphans(): void {
  for (const unfinished of listUnfinished()) {
    const { startMs, output, draftInode } = unfinished;
    if (Date.now() - startMs > ORPHAN_MS && (!existsSync(output.draft) || inodeOf(output.draft) !== draftInode))
      finishAbandoned(unfinished, () => true);
  }
}
