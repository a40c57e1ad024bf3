import { readFileSync, statSync } from 'node:fs';
import { messageOf, UserError } from '../../shared/errors.ts';
import { formatBytes } from '../../shared/format.ts';
import { LIMITS } from '../../shared/limits.ts';

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

/** A file that the user wrote, without its byte order mark. */
export function readText(path: string): string {
  try {
    if (statSync(path).size > LIMITS.textFileBytes) throw new Error(`it is over ${formatBytes(LIMITS.textFileBytes)}`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const problem = PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new UserError(`Cannot read ${path}: ${problem}.`);
  }
}
