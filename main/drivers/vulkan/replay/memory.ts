/** Places buffers and images in this device's memory, of the type most like the one that the program chose. */
import { roundUp } from '../../../../shared/ranges.ts';
import type { Device } from './device.ts';
import { VulkanError, type Handle } from './loader.ts';
import { Arena, hasFlag, viewOf } from './structs.ts';

export interface MemoryKind {
  readonly isDeviceLocal: boolean;
  readonly isHostVisible: boolean;
  readonly isHostCached: boolean;
}

export const DEVICE_MEMORY: MemoryKind = { isDeviceLocal: true, isHostVisible: false, isHostCached: false };
export const HOST_MEMORY: MemoryKind = { isDeviceLocal: false, isHostVisible: true, isHostCached: true };

export interface Requirements {
  readonly size: bigint;
  readonly alignment: bigint;
  readonly memoryTypeBits: number;
}

interface Block {
  readonly handle: Handle;
  readonly size: number;
  readonly mapped: Buffer | null;
  used: number;
  /** Its resources, and one more while new ones are placed in it. */
  holders: number;
}

export interface Placement {
  readonly block: Block;
  readonly offset: number;
  /** Where host-visible memory was asked for. */
  readonly mapped: Buffer | null;
}

/** Some programs make a buffer for every launch, and a driver may allow only 4,096 allocations. */
const BLOCK_BYTES = 4 * 2 ** 20;
/** Any other property has a price, or needs a feature. */
const PLAIN_PROPERTIES = 0b1111;

export function memoryKindOf(propertyFlags: unknown): MemoryKind {
  const has = (name: string): boolean => hasFlag(propertyFlags, `VK_MEMORY_PROPERTY_${name}_BIT`);
  return { isDeviceLocal: has('DEVICE_LOCAL'), isHostVisible: has('HOST_VISIBLE'), isHostCached: has('HOST_CACHED') };
}

/** The types that will do, the best first. */
export function rankTypes(types: readonly number[], allowed: number, wanted: MemoryKind): number[] {
  const distance = (index: number): number => {
    const { isDeviceLocal, isHostVisible, isHostCached } = memoryKindOf(types[index]);
    const differs = [
      isDeviceLocal !== wanted.isDeviceLocal,
      isHostVisible !== wanted.isHostVisible,
      isHostCached !== wanted.isHostCached,
    ];
    return differs.reduce((sum, each) => 2 * sum + Number(each), 0);
  };
  const fits = (flags: number, index: number): boolean =>
    ((allowed >>> index) & 1) === 1 &&
    (flags & ~PLAIN_PROPERTIES) === 0 &&
    (!wanted.isHostVisible || hasFlag(flags, 'VK_MEMORY_PROPERTY_HOST_COHERENT_BIT'));
  return types.flatMap((flags, index) => (fits(flags, index) ? [index] : [])).sort((a, b) => distance(a) - distance(b));
}

export class Memory {
  private readonly open = new Map<number, Block>();
  private readonly ranked = new Map<string, number[]>();
  private readonly mappedAt = new Arena().allocate(8);

  constructor(private readonly device: Device) {}

  /** An image takes a block alone, which spares keeping it apart from buffers. */
  place(needs: Requirements, kind: MemoryKind, isAlone = false): Placement {
    const key = JSON.stringify([needs.memoryTypeBits, kind]);
    const types = this.ranked.get(key) ?? rankTypes(this.device.adapter.memoryTypes, needs.memoryTypeBits, kind);
    this.ranked.set(key, types);
    const size = Number(needs.size);
    let failure = new VulkanError('vkAllocateMemory', 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
    for (const type of types) {
      try {
        const block =
          isAlone || size > BLOCK_BYTES / 4 ? this.allocate(type, size) : this.sharedBlock(type, size, needs.alignment);
        const offset = roundUp(block.used, Number(needs.alignment));
        block.used = offset + size;
        block.holders++;
        return { block, offset, mapped: (kind.isHostVisible && block.mapped?.subarray(offset, offset + size)) || null };
      } catch (error) {
        // This heap is smaller than the program's was, and another may have room.
        if (!(error instanceof VulkanError)) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  free({ block }: Pick<Placement, 'block'>): void {
    if (--block.holders === 0) this.device.call('vkFreeMemory', block.handle);
  }

  private sharedBlock(type: number, size: number, alignment: bigint): Block {
    const last = this.open.get(type);
    if (last && roundUp(last.used, Number(alignment)) + size <= last.size) return last;
    const block = this.allocate(type, BLOCK_BYTES);
    block.holders++;
    this.open.set(type, block);
    if (last) this.free({ block: last });
    return block;
  }

  private allocate(memoryTypeIndex: number, size: number): Block {
    const { device, mappedAt } = this;
    const flags = device.hasAddresses ? 'VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT' : 0;
    const pNext = [['VkMemoryAllocateFlagsInfo', { flags }]];
    const handle = device.create('vkAllocateMemory', { pNext, allocationSize: size, memoryTypeIndex });
    const block = { handle, size, mapped: null, used: 0, holders: 0 };
    if (!memoryKindOf(device.adapter.memoryTypes[memoryTypeIndex]).isHostVisible) return block;
    device.call('vkMapMemory', handle, 0, size, 0, mappedAt.address);
    return { ...block, mapped: viewOf(mappedAt.bytes.readBigUInt64LE(), size) };
  }
}
