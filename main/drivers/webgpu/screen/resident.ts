/** Copies on the GPU of large arrays that went up or came down lately, since one launch's output is the next one's input. */
import { BUFFER_USAGE } from '../flags.ts';

const { COPY_SRC, COPY_DST } = BUFFER_USAGE;
const [LEAST_BYTES, MOST_BYTES] = [2 ** 18, 2 ** 27];

export class Resident {
  /** The least recently used comes first. */
  private readonly buffers = new Map<ArrayBufferLike, GPUBuffer>();
  private bytes = 0;
  /** The last that was let go, since the next is mostly as large. */
  private spare: GPUBuffer | undefined;

  constructor(private readonly device: GPUDevice) {}

  get(array: ArrayBufferLike): GPUBuffer | undefined {
    const buffer = this.buffers.get(array);
    if (buffer && this.buffers.delete(array)) this.buffers.set(array, buffer);
    return buffer;
  }

  /** For the caller to fill and `keep`. Null for a size that is not worth it. */
  create(size: number): GPUBuffer | null {
    if (size < LEAST_BYTES || size > MOST_BYTES / 4) return null;
    const { spare } = this;
    if (spare?.size !== size) return this.device.createBuffer({ size, usage: COPY_SRC | COPY_DST });
    this.spare = undefined;
    return spare;
  }

  keep(array: ArrayBufferLike, buffer: GPUBuffer): void {
    this.buffers.set(array, buffer);
    this.bytes += buffer.size;
  }

  /** Only when no command that is yet to be submitted uses them. */
  trim(): void {
    for (const [array, buffer] of this.buffers) {
      if (this.bytes <= MOST_BYTES) return;
      this.buffers.delete(array);
      this.bytes -= buffer.size;
      this.spare?.destroy();
      this.spare = buffer;
    }
  }

  discard(): void {
    for (const buffer of [...this.buffers.values(), this.spare]) buffer?.destroy();
    this.buffers.clear();
    [this.bytes, this.spare] = [0, undefined];
  }
}
