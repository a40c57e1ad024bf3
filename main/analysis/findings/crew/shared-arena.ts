/** Memory that every thread sees. It is used again, since V8 is slow to collect what threads share. */
import type { Buffers } from './piece.ts';

const ALIGNMENT = 16;

const padded = (bytes: number): number => ALIGNMENT * Math.ceil(bytes / ALIGNMENT);

export class SharedArena {
  private memory = new SharedArrayBuffer(0);

  /** Overwrites what it gave last. Within each map, the copies overlap as the originals do. */
  copy(maps: readonly Buffers[]): Buffers[] {
    const owners = maps.map((map) => new Set(Array.from(map.values(), ({ buffer }) => buffer)));
    const size = owners.flatMap((each) => [...each]).reduce((sum, { byteLength }) => sum + padded(byteLength), 0);
    if (size > this.memory.byteLength)
      this.memory = new SharedArrayBuffer(Math.max(size, 1.5 * this.memory.byteLength));
    const { memory } = this;
    let end = 0;
    return maps.map((map, i) => {
      const starts = new Map<ArrayBufferLike, number>();
      for (const owner of owners[i] ?? []) {
        new Uint8Array(memory, end).set(new Uint8Array(owner));
        starts.set(owner, end);
        end += padded(owner.byteLength);
      }
      return new Map(
        Array.from(map, ([id, { buffer, byteOffset, length }]) => [
          id,
          new Uint8Array(memory, (starts.get(buffer) as number) + byteOffset, length),
        ]),
      );
    });
  }
}
