import { writevSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { spoolSink } from './spool.ts';

vi.mock('node:fs');

test('an upload of 3 GiB is written whole and in order, in pieces that the system takes', () => {
  const upload = new Uint8Array(3 * 2 ** 30);
  let next = 0;
  vi.mocked(writevSync).mockImplementation((_, parts) => {
    const length = parts.reduce((sum, part) => sum + part.byteLength, 0);
    if (length >= 2 ** 31) throw new Error('too long');
    for (const part of parts) if (part.buffer === upload.buffer && part.byteOffset === next) next += part.byteLength;
    return length;
  });
  spoolSink('spool', 'stream')([new Uint8Array(24), upload]);
  expect(next).toBe(upload.length);
});
