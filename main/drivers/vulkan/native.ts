/**
 * What a Vulkan trace holds beyond the neutral model. Structs have vk.xml's member names, in the form that
 * import/decode.ts gives them. Any object not listed here has its create info as its descriptor.
 */
import type { Ref } from '../../../shared/json.ts';
import type { Launch, RecordedBarrier, TextureTransfer } from '../../trace/operations.ts';
import type { TexelCopy } from '../../trace/textures.ts';

type Fields = Readonly<Record<string, unknown>>;

export interface DeviceDescriptor {
  /** A `VkInstanceCreateInfo` and a `VkDeviceCreateInfo`, with their extensions and features. */
  readonly instance: Fields | undefined;
  readonly info: Fields;
  /** A `VkPhysicalDeviceProperties2` and a `VkPhysicalDeviceMemoryProperties`. */
  readonly properties: Fields;
  readonly memory: Fields;
  readonly queueFamilies: readonly Fields[];
}

export interface AllocationDescriptor extends Fields {
  /** Those of its memory type. */
  readonly propertyFlags: number;
}

export interface BufferDescriptor {
  readonly size: number;
  readonly usage: number;
  readonly memory?: { readonly allocation: Ref; readonly offset: number };
  /** In decimal, once the program has asked for it. */
  readonly address?: string;
  /** The host never had its memory mapped, so it holds nothing but what commands wrote. */
  readonly isUndefined?: boolean;
  /** Its `VkBufferCreateInfo`. One that only covers the program's overlapping buffers has none. */
  readonly native?: Fields;
}

/** What the binding set cannot say of a descriptor. Plain uniform and storage buffers have none. */
export interface SlotDetails {
  readonly group: number;
  readonly binding: number;
  readonly element: number;
  /** A `VkDescriptorType`. */
  readonly descriptorType: string;
  readonly sampler?: Ref | null;
  readonly imageLayout?: string;
  /** Of a texel buffer. */
  readonly format?: string;
}

export interface VulkanLaunch extends Launch {
  readonly native?: { readonly slots?: readonly SlotDetails[]; readonly baseGroup?: readonly number[] };
}

export interface VulkanBarrier extends RecordedBarrier {
  /** The command's arguments. */
  readonly native: Fields;
}

/** Its call's one argument has the members of the command's `2` form. An image's descriptor has its info in `native`. */
export interface VulkanTransfer extends TextureTransfer {
  /** The call in neutral terms; null where it has none. */
  readonly copies: readonly TexelCopy[] | null;
}
