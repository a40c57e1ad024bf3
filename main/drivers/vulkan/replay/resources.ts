/** The trace's buffers and images on the replay's device. Each is made at its first use, and starts as zeros. */
import { UserError } from '../../../../shared/errors.ts';
import { formatBytes, nameOf } from '../../../../shared/format.ts';
import { roundUp } from '../../../../shared/ranges.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { objectRef } from '../../../trace/objects.ts';
import type { Device } from './device.ts';
import { createImage, zeroImage, type Image } from './images.ts';
import { VulkanError, type Handle } from './loader.ts';
import { Memory, type MemoryKind, type Placement, type Requirements } from './memory.ts';
import type { Queue } from './queue.ts';
import { memoryOfBuffer } from './recorded.ts';

export interface DeviceBuffer {
  readonly handle: Handle;
  readonly size: number;
  readonly placement: Placement;
}

/** An edit may use a buffer in a way that the program did not. */
const USAGES = [
  ...['TRANSFER_SRC', 'TRANSFER_DST', 'UNIFORM_BUFFER', 'STORAGE_BUFFER', 'INDIRECT_BUFFER'],
  ...['UNIFORM_TEXEL_BUFFER', 'STORAGE_TEXEL_BUFFER'],
].map((name) => `VK_BUFFER_USAGE_${name}_BIT`);
/** Only whole words can be filled. */
const WORD = 4;
/** Of buffers that wait for the next pass. */
const MOST_SPARE_BYTES = 512 * 2 ** 20;

export class Resources {
  readonly buffers = new Map<number, DeviceBuffer>();
  readonly images = new Map<number, Image>();
  private readonly memory: Memory;
  private readonly anchored = new Set<number>();
  /** Commands in flight may still use these. */
  private readonly released = new Map<number, boolean>();
  /** They hold what an earlier pass left. */
  private readonly stale = new Set<number>();

  constructor(
    private readonly catalog: Catalog,
    private readonly device: Device,
    private readonly queue: Queue,
  ) {
    this.memory = new Memory(device);
  }

  /** Encodes the zeroing of one that is new, or back for another pass. */
  use(id: number): void {
    const { buffers, images, queue } = this;
    if (!this.stale.delete(id) && (buffers.has(id) || images.has(id))) return;
    if (!buffers.has(id) && !images.has(id)) this.create(id);
    const [buffer, image] = [buffers.get(id), images.get(id)];
    if (buffer) queue.encode('vkCmdFillBuffer', buffer.handle, 0, buffer.size, 0);
    if (image) zeroImage(queue, image);
  }

  buffer(id: number): DeviceBuffer {
    return this.buffers.get(id) ?? this.damaged('buffer', id);
  }

  image(id: number): Image {
    return this.images.get(id) ?? this.damaged('texture', id);
  }

  addressOf(id: number): bigint {
    return BigInt(this.device.call('vkGetBufferDeviceAddress', { buffer: this.buffer(id).handle }));
  }

  /** Gives a buffer an address for good. */
  anchor(id: number): bigint {
    if (!this.buffers.has(id)) {
      this.create(id);
      this.stale.add(id);
    }
    this.anchored.add(id);
    return this.addressOf(id);
  }

  /** With `isKept` its memory waits for the next pass. */
  release(id: number, isKept: boolean): void {
    this.released.set(id, isKept);
  }

  /** While the queue is idle. */
  sweep(): void {
    let spareBytes = [...this.stale].reduce((sum, id) => sum + this.buffer(id).size, 0);
    for (const [id, isKept] of this.released) {
      const [buffer, image] = [this.buffers.get(id), this.images.get(id)];
      if (buffer && (this.anchored.has(id) || (isKept && spareBytes + buffer.size <= MOST_SPARE_BYTES))) {
        spareBytes += buffer.size;
        this.stale.add(id);
        continue;
      }
      if (buffer) this.destroyBuffer(buffer);
      if (image) this.device.call('vkDestroyImage', image.handle, null);
      if (image) this.memory.free(image.placement);
      this.buffers.delete(id);
      this.images.delete(id);
    }
    this.released.clear();
  }

  createBuffer(bytes: number, kind: MemoryKind): DeviceBuffer {
    const { device } = this;
    const size = Math.max(WORD, roundUp(bytes, WORD));
    const usage = device.hasAddresses ? [...USAGES, 'VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT'] : USAGES;
    const handle = device.create('vkCreateBuffer', { size, usage });
    const placement = this.memory.place(device.get<Requirements>('vkGetBufferMemoryRequirements', handle), kind);
    device.call('vkBindBufferMemory', handle, placement.block.handle, placement.offset);
    return { handle, size, placement };
  }

  destroyBuffer({ handle, placement }: DeviceBuffer): void {
    this.device.call('vkDestroyBuffer', handle, null);
    this.memory.free(placement);
  }

  private create(id: number): void {
    const { catalog, device, memory } = this;
    const kind = catalog.object(id)?.kind;
    const size = catalog.bufferSize(id);
    try {
      if (kind === 'buffer') this.buffers.set(id, this.createBuffer(size, memoryOfBuffer(catalog, id)));
      else if (kind === 'texture') this.images.set(id, createImage(catalog, device, memory, id));
    } catch (error) {
      if (!(error instanceof VulkanError)) throw error;
      const bytes = kind === 'buffer' ? ` of ${formatBytes(size)}` : '';
      throw new UserError(
        `${kind} ${nameOf(objectRef(catalog.trace, id))}${bytes} could not be made: ${error.message}`,
      );
    }
  }

  private damaged(kind: string, id: number): never {
    throw new UserError(`${this.catalog.trace.path} is damaged: it has no ${kind} #${id}.`);
  }
}
