/** Mapped memory that serves one submit after another. `writeBuffer` allocates for each large write, which takes longer than the copy. */
import { BUFFER_USAGE } from '../flags.ts';

const { MAP_WRITE, COPY_SRC } = BUFFER_USAGE;
const WRITE_MODE = 2;
const ALIGNMENT = 8;
const BLOCK_BYTES = 2 ** 25;

interface Block {
  readonly buffer: GPUBuffer;
  used: number;
}

export class Uploads {
  private blocks: Block[] = [];

  constructor(private readonly device: GPUDevice) {}

  /** Gives where the next submit finds them. */
  stage(bytes: Uint8Array): [buffer: GPUBuffer, offset: number] {
    const block = this.blocks.find((each) => each.used + bytes.length <= each.buffer.size) ?? this.add(bytes.length);
    const offset = block.used;
    // V8 counts a mapped range as new memory, and collects garbage by that.
    new Uint8Array(block.buffer.getMappedRange(offset, bytes.length)).set(bytes);
    block.used += ALIGNMENT * Math.ceil(bytes.length / ALIGNMENT);
    return [block.buffer, offset];
  }

  /** Before the submit. */
  close(): void {
    for (const { buffer, used } of this.blocks) if (used > 0) buffer.unmap();
  }

  /** After the submit. Keeps the blocks of the usual size. */
  async reopen(): Promise<void> {
    for (const { buffer } of this.blocks) if (buffer.size > BLOCK_BYTES) buffer.destroy();
    this.blocks = this.blocks.filter(({ buffer }) => buffer.size === BLOCK_BYTES);
    for (const block of this.blocks.filter(({ used }) => used > 0)) {
      await block.buffer.mapAsync(WRITE_MODE);
      block.used = 0;
    }
  }

  discard(): void {
    for (const { buffer } of this.blocks.splice(0)) buffer.destroy();
  }

  private add(least: number): Block {
    const size = Math.max(least, BLOCK_BYTES);
    const buffer = this.device.createBuffer({ size, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
    const block = { buffer, used: 0 };
    this.blocks.push(block);
    return block;
  }
}
