/** Bytes are stored once, by hash, and compressed. SHA-256 and deflate cost up to four times what these two do. */
import { xxh3 } from '@node-rs/xxhash';
import { compressSync, uncompressSync } from 'lz4-napi';
import { UserError } from '../../shared/errors.ts';
import { CHUNK_BYTES } from '../../shared/ranges.ts';
import type { Trace } from './trace.ts';

function hashOf(bytes: Uint8Array): Buffer {
  const hash = xxh3.xxh128(bytes);
  const packed = Buffer.allocUnsafe(16);
  packed.writeBigUInt64BE(hash >> 64n, 0);
  packed.writeBigUInt64BE(BigInt.asUintN(64, hash), 8);
  return packed;
}

export function storeChunk(trace: Trace, bytes: Uint8Array): number {
  const hash = hashOf(bytes);
  const known = trace.value<number>('SELECT id FROM chunks WHERE hash = ?', hash);
  if (known !== undefined) return known;
  const data = compressSync(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return Number(trace.sql('INSERT INTO chunks (hash, data) VALUES (?, ?)').run(hash, data).lastInsertRowid);
}

function expand(data: Buffer): Buffer | undefined {
  try {
    // The first four bytes give the length, which the decoder allocates before it looks further.
    return data.readUInt32LE(0) <= CHUNK_BYTES ? uncompressSync(data) : undefined;
  } catch {
    return undefined;
  }
}

export function loadChunk(trace: Trace, id: number, size: number): Uint8Array {
  const row = trace.sql<{ hash: Buffer; data: Buffer }>('SELECT hash, data FROM chunks WHERE id = ?').get(id);
  const bytes = row && expand(row.data);
  if (bytes?.length !== size || !row?.hash.equals(hashOf(bytes))) {
    throw new UserError(`${trace.path} is damaged: chunk ${id} of its buffer contents does not match its hash.`);
  }
  return bytes;
}
