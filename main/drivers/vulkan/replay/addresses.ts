/**
 * No driver has to give a buffer the device address that it had, so replay moves addresses: in push constants and
 * uploads on the way in, and back again in outputs. An address is any 64-bit value that points into a recorded buffer.
 */
import type { Catalog } from '../../../trace/catalog.ts';

export interface Move {
  readonly buffer: number;
  readonly from: bigint;
  readonly to: bigint;
  readonly size: bigint;
}

export const ADDRESS_BYTES = 8;
/** Two 32-bit words may hold one. */
export const ADDRESS_ALIGNMENT = 4;

export function recordedAddress(catalog: Catalog, buffer: number): bigint | undefined {
  const address = catalog.object<{ address?: string }>(buffer)?.descriptor.address;
  return address === undefined ? undefined : BigInt(address);
}

export function reversed(move: Move): Move {
  return { ...move, from: move.to, to: move.from };
}

export class Relocation {
  private readonly byHighWord = new Map<number, Move[]>();

  /** Where the program's buffers had the same addresses in turn, the earliest in `moves` that `isLive` takes them. */
  constructor(
    moves: readonly Move[],
    private readonly isLive: (buffer: number) => boolean = () => true,
  ) {
    for (const move of moves) {
      for (let high = Number(move.from >> 32n); high <= Number((move.from + move.size) >> 32n); high++)
        if (!this.byHighWord.get(high)?.push(move)) this.byHighWord.set(high, [move]);
    }
  }

  /** Changes bytes that start at `offset` in their buffer, and gives the place of each address in them. */
  apply(bytes: Uint8Array, offset = 0): number[] {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const places: number[] = [];
    const first = (ADDRESS_ALIGNMENT - (offset % ADDRESS_ALIGNMENT)) % ADDRESS_ALIGNMENT;
    for (let at = first; at + ADDRESS_BYTES <= bytes.length; at += ADDRESS_ALIGNMENT) {
      const near = this.byHighWord.get(view.getUint32(at + 4, true));
      if (!near) continue;
      const value = view.getBigUint64(at, true);
      const holding = near.filter(
        ({ buffer, from, size }) => from <= value && value <= from + size && this.isLive(buffer),
      );
      // A pointer just past one buffer may also be the start of the next.
      const move = holding.find(({ from, size }) => value < from + size) ?? holding[0];
      if (!move) continue;
      view.setBigUint64(at, value - move.from + move.to, true);
      places.push(at);
      at += ADDRESS_BYTES - ADDRESS_ALIGNMENT;
    }
    return places;
  }
}
