import { closeSync, openSync, readSync } from 'node:fs';
import { systemProblem, UserError } from '../../shared/errors.ts';
import { decodeUserText, TEXT_BYTES_TO_READ } from '../../shared/user-text.ts';

function readStart(path: string, most: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(most);
  const file = openSync(path, 'r');
  try {
    let length = 0;
    for (let read = -1; read !== 0; length += read) read = readSync(file, bytes, length, most - length, null);
    return bytes.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** A file that the user names, or a pipe. An error that `decode` throws has a clause for its message. */
export function readUserFile<T>(path: string, decode: (bytes: Uint8Array) => T): T {
  try {
    return decode(readStart(path, TEXT_BYTES_TO_READ));
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${systemProblem(error)}.`);
  }
}

/** Without its byte order mark. */
export function readText(path: string): string {
  return readUserFile(path, decodeUserText);
}
