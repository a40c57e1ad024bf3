/** Images and their views, as textures. */
import type { TextureDescriptor, ViewDescriptor } from '../../../trace/textures.ts';
import { atMost, type Call, type Handlers, type Session } from './call.ts';
import type { Buffers } from './buffers.ts';
import type { Handle, Handles } from './handles.ts';
import { storeObject } from './objects.ts';

const CHANNELS: Readonly<Record<string, string>> = {
  UNORM: 'unorm',
  SNORM: 'snorm',
  UINT: 'uint',
  SINT: 'sint',
  SFLOAT: 'float',
  SRGB: 'unorm-srgb',
};

const UNEVEN_FORMATS: Readonly<Record<string, string>> = {
  VK_FORMAT_D16_UNORM: 'depth16unorm',
  VK_FORMAT_D32_SFLOAT: 'depth32float',
  VK_FORMAT_A2B10G10R10_UNORM_PACK32: 'rgb10a2unorm',
  VK_FORMAT_A2B10G10R10_UINT_PACK32: 'rgb10a2uint',
  VK_FORMAT_B10G11R11_UFLOAT_PACK32: 'rg11b10ufloat',
};

export interface Extent3D {
  readonly width: number;
  readonly height: number;
  readonly depth: number;
}

export interface ImageInfo {
  readonly imageType: string;
  readonly format: string;
  readonly extent: Extent3D;
  readonly mipLevels: number;
  readonly arrayLayers: number;
  readonly samples: number;
  readonly tiling?: string;
}

export interface Subresources {
  readonly aspectMask: number;
  readonly baseMipLevel: number;
  readonly levelCount: number;
  readonly baseArrayLayer: number;
  readonly layerCount: number;
}

interface ViewInfo {
  readonly image: Handle | null;
  readonly viewType: string;
  readonly format: string;
  readonly components: Readonly<Record<string, string>>;
  readonly subresourceRange: Subresources;
}

interface SwapchainInfo {
  readonly imageFormat: string;
  readonly imageExtent: Omit<Extent3D, 'depth'>;
  readonly imageArrayLayers: number;
}

/** One that has no neutral name keeps Vulkan's. */
export function neutralFormat(format: string): string {
  const [, channels = '', kind = ''] = /^VK_FORMAT_((?:[RGBA]\d+)+)_([A-Z]+)$/.exec(format) ?? [];
  const [bits, ...others] = new Set(channels.match(/\d+/g));
  return CHANNELS[kind] && others.length === 0
    ? `${channels.replace(/\d/g, '').toLowerCase()}${bits}${CHANNELS[kind]}`
    : (UNEVEN_FORMATS[format] ?? format);
}

function swizzleOf(components: ViewInfo['components']): string {
  const letters: Readonly<Record<string, string>> = { ZERO: '0', ONE: '1', R: 'r', G: 'g', B: 'b', A: 'a' };
  return Array.from('rgba', (own) => letters[String(components[own]).replace('VK_COMPONENT_SWIZZLE_', '')] ?? own).join(
    '',
  );
}

export class Images {
  private readonly infos = new WeakMap<Handle, ImageInfo>();
  private readonly views = new WeakMap<Handle, Handle>();
  private readonly swapchains = new WeakMap<Handle, SwapchainInfo>();
  /** The host can write these through a mapping. */
  private readonly linear = new WeakMap<Handle, Handle>();

  constructor(
    private readonly session: Session,
    private readonly handles: Handles,
    private readonly buffers: Buffers,
  ) {}

  handlers(): Handlers {
    type Binding = { image: Handle | null; memory: Handle | null };
    const bind = ({ image, memory }: Binding): void => {
      if (image && memory && this.infos.get(image)?.tiling === 'VK_IMAGE_TILING_LINEAR') this.linear.set(image, memory);
    };
    return {
      vkCreateImage: ({ pCreateInfo, pImage }: { pCreateInfo: ImageInfo; pImage: Handle }, call) =>
        this.add(pImage, pCreateInfo, call),
      vkCreateImageView: ({ pCreateInfo, pView }: { pCreateInfo: ViewInfo; pView: Handle }, call) =>
        this.addView(pView, pCreateInfo, call),
      vkBindImageMemory: bind,
      vkBindImageMemory2: ({ pBindInfos = [] }: { pBindInfos?: Binding[] }) => pBindInfos.forEach(bind),
      vkCreateSwapchainKHR: ({ pCreateInfo, pSwapchain }: { pCreateInfo: SwapchainInfo; pSwapchain: Handle }) =>
        void this.swapchains.set(pSwapchain, pCreateInfo),
      vkGetSwapchainImagesKHR: (
        { swapchain, pSwapchainImages = [] }: { swapchain: Handle | null; pSwapchainImages?: Handle[] },
        call,
      ) => {
        const info = swapchain && this.swapchains.get(swapchain);
        if (!info) return;
        const { imageFormat: format, imageExtent, imageArrayLayers: arrayLayers } = info;
        const flat = { imageType: 'VK_IMAGE_TYPE_2D', extent: { ...imageExtent, depth: 1 }, mipLevels: 1, samples: 1 };
        for (const image of pSwapchainImages.filter((each) => !this.infos.has(each))) {
          this.handles.adopt(swapchain, image);
          this.add(image, { ...flat, format, arrayLayers }, call, 'swapchain');
        }
      },
    };
  }

  /** For a command that uses it. */
  use(image: Handle | null | undefined): ImageInfo | undefined {
    const memory = image && this.linear.get(image);
    if (memory && this.buffers.allocations.get(memory)?.wasMapped)
      this.session.gaps.add('what the host wrote to a mapped image is not in the trace');
    return image ? this.infos.get(image) : undefined;
  }

  /** Its image's id. */
  ofView(view: Handle | null | undefined, isUsed = true): number | undefined {
    const image = view ? this.views.get(view) : undefined;
    if (isUsed) this.use(image);
    return image?.$;
  }

  private add(image: Handle, native: ImageInfo, call: Call, label = ''): void {
    const { imageType, format, extent, mipLevels, arrayLayers, samples } = native;
    const dimension = imageType.slice(-2).toLowerCase() as TextureDescriptor['dimension'];
    const size = [extent.width, extent.height, dimension === '3d' ? extent.depth : arrayLayers];
    const neutral: TextureDescriptor = {
      size,
      format: neutralFormat(format),
      dimension,
      mipLevelCount: mipLevels,
      sampleCount: samples,
    };
    storeObject(this.session, call, { id: image.$, kind: 'texture', descriptor: { ...neutral, native }, label });
    this.infos.set(image, native);
  }

  private addView(view: Handle, native: ViewInfo, call: Call): void {
    const { image, viewType, format, components, subresourceRange } = native;
    const info = image && this.infos.get(image);
    if (!image || !info) return;
    const { baseMipLevel, levelCount, baseArrayLayer, layerCount } = subresourceRange;
    const neutral: ViewDescriptor = {
      format: neutralFormat(format),
      dimension: viewType
        .replace('VK_IMAGE_VIEW_TYPE_', '')
        .replace('_', '-')
        .toLowerCase() as ViewDescriptor['dimension'],
      swizzle: swizzleOf(components),
      baseMipLevel,
      mipLevelCount: atMost(levelCount, info.mipLevels - baseMipLevel),
      baseArrayLayer,
      arrayLayerCount: atMost(layerCount, Math.max(info.arrayLayers, info.extent.depth) - baseArrayLayer),
    };
    storeObject(this.session, call, {
      id: view.$,
      kind: 'texture-view',
      descriptor: { ...neutral, native },
      parent: image.$,
    });
    this.views.set(view, image);
  }
}
