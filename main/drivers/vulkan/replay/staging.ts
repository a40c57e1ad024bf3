import { roundUp } from '../../../../shared/ranges.ts';
import type { Handle } from './loader.ts';
import { HOST_MEMORY } from './memory.ts';
import type { DeviceBuffer, Resources } from './resources.ts';

export interface Staged {
  readonly buffer: Handle;
  readonly offset: number;
  readonly mapped: Buffer;
}

/** A multiple of every texel's size. */
const ALIGNMENT = 96;

/** Host memory through which one window's uploads go in and its outputs come out. */
export class Staging {
  private held: DeviceBuffer | undefined;
  private used = 0;

  constructor(private readonly resources: Resources) {}

  /** While the queue is idle: makes room for pieces of these sizes, in place of all earlier ones. */
  reserve(sizes: readonly number[]): void {
    const total = sizes.reduce((sum, size) => sum + roundUp(size, ALIGNMENT), 0);
    this.used = 0;
    if (this.held && this.held.size >= total) return;
    if (this.held) this.resources.destroyBuffer(this.held);
    this.held = this.resources.createBuffer(total, HOST_MEMORY);
  }

  take(size: number): Staged {
    const { handle, placement } = this.held as DeviceBuffer;
    const offset = this.used;
    this.used += roundUp(size, ALIGNMENT);
    return { buffer: handle, offset, mapped: (placement.mapped as Buffer).subarray(offset, offset + size) };
  }
}
