/** Finds the buffer that a device address leads into. */
import type { Memory } from '../ir/lowered/program.ts';

export interface Located {
  /** Among the buffers that an access may reach; -1 for none. */
  readonly index: number;
  /** In bytes, into that buffer. */
  readonly offset: number;
}

export interface AddressedBuffer {
  readonly memory: Memory;
  readonly start: bigint;
  readonly size: number;
}

export class AddressSpace {
  private lastAddress: bigint | undefined;
  private last: Located = { index: -1, offset: 0 };

  /** In the order of their memories. */
  constructor(readonly buffers: readonly AddressedBuffer[]) {}

  /** Most accesses count from the same address as the one before. */
  locate(address: bigint): Located {
    if (address === this.lastAddress) return this.last;
    const holds = (buffer: AddressedBuffer | undefined): boolean =>
      !!buffer && address >= buffer.start && address - buffer.start < buffer.size;
    const isSame = holds(this.buffers[this.last.index]);
    const index = isSame ? this.last.index : this.buffers.findIndex(holds);
    this.lastAddress = address;
    return (this.last = { index, offset: Number(address - (this.buffers[index]?.start ?? address)) });
  }
}
