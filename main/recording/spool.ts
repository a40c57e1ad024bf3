/**
 * Carries streams from the program to the engine as files in a folder. Unlike a pipe, that never blocks the program,
 * survives its being killed, and reaches through `npm run` and any other process in between.
 */
import { closeSync, existsSync, openSync, readdirSync, rmSync, writeFileSync, writevSync } from 'node:fs';
import { join } from 'node:path';
import type { Sink } from './frames.ts';

/** The engine deletes each segment once read, so the folder stays small. */
const SEGMENT_BYTES = 16 * 1024 * 1024;

/** One read or write cannot be longer than 2 GiB. */
export const MOST_AT_ONCE = 2 ** 30;

/** A stream is one API's calls in one process, or in one of its threads. A process that ends by itself says so. */
export const spoolNames = {
  stream: (api: string, pid: number | string, thread: number): string => `${api}-${pid}-${thread}`,
  segment: (stream: string, index: number): string => `${stream}.${index}.frames`,
  exited: (pid: number | string): string => `${pid}.exited`,
  resting: (pid: number): string => `${pid}.resting`,
  failed: (stream: string, code: string): string => `${stream}.${code}.failed`,
};

export function parseStreamName(stream: string): { readonly api: string; readonly pid: string } {
  const [api = '', pid = ''] = stream.split('-');
  return { api, pid };
}

/** An empty file can usually still be made on a full disk; without it the run is still marked incomplete. */
function leaveMarker(path: string): boolean {
  try {
    writeFileSync(path, '');
    return true;
  } catch {
    return false;
  }
}

function writeAll(file: number, parts: readonly Uint8Array[]): number {
  let total = 0;
  for (let rest = parts; rest.length > 0;) {
    const long = rest.findIndex((part) => part.length > MOST_AT_ONCE);
    const next = long < 0 ? rest : rest.slice(0, long + 1).map((part) => part.subarray(0, MOST_AT_ONCE));
    let written = writevSync(file, next);
    total += written;
    rest = rest.flatMap((part) => {
      const unwritten = part.subarray(Math.min(written, part.length));
      written -= part.length - unwritten.length;
      return unwritten.length > 0 ? [unwritten] : [];
    });
  }
  return total;
}

/** After a failure it drops what it is given: the program goes on, and the engine reports the cause. */
export function spoolSink(folder: string, stream: string): Sink {
  let file: number | undefined;
  let index = 0;
  let size = 0;
  let hasFailed = false;
  return (parts) => {
    if (hasFailed) return;
    try {
      if (file === undefined || size >= SEGMENT_BYTES) {
        if (file !== undefined) closeSync(file);
        file = openSync(join(folder, spoolNames.segment(stream, index++)), 'wx');
        size = 0;
      }
      size += writeAll(file, parts);
    } catch (error) {
      hasFailed = true;
      const { code = 'EIO' } = error as NodeJS.ErrnoException;
      // Without its folder the engine has stopped, and says why itself.
      if (!leaveMarker(join(folder, spoolNames.failed(stream, code))) && code !== 'ENOENT') {
        console.error(`Kernelscope has stopped recording: it cannot write to ${folder} (${code}).`);
      }
    }
  };
}

function hasRecorded(folder: string, api: string): boolean {
  try {
    return readdirSync(folder).some((name) => name.startsWith(`${api}-${process.pid}-`));
  } catch {
    // This process outlived the recording.
    return false;
  }
}

/** Says that this process ended by itself, if any of its threads recorded that API. */
export function markExited(folder: string, api: string): void {
  if (hasRecorded(folder, api)) leaveMarker(join(folder, spoolNames.exited(process.pid)));
}

/** Says that all this process's calls so far are written. False if it has made none. */
export function markResting(folder: string, api: string): boolean {
  return hasRecorded(folder, api) && leaveMarker(join(folder, spoolNames.resting(process.pid)));
}

export function unmarkResting(folder: string): void {
  rmSync(join(folder, spoolNames.resting(process.pid)), { force: true });
}

/** A process that its parent ended while it rested has lost nothing, and counts as having exited. */
export function markDismissed(folder: string, pid: number): void {
  if (existsSync(join(folder, spoolNames.resting(pid)))) leaveMarker(join(folder, spoolNames.exited(pid)));
}
