import { formatBytes } from './format.ts';
import { LIMITS } from './limits.ts';

/** One byte past the limit shows that a file is over it, which its size does not for a pipe or a device. */
export const TEXT_BYTES_TO_READ = LIMITS.textFileBytes + 1;

/** The text of a file that the user wrote, without its byte order mark. An error's message is a clause. */
export function decodeUserText(bytes: Uint8Array): string {
  if (bytes.length > LIMITS.textFileBytes) throw new Error(`it is over ${formatBytes(LIMITS.textFileBytes)}`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error('it is not UTF-8 text; save it as UTF-8', { cause });
  }
}
