/** A launch's samplers, from their `VkSamplerCreateInfo`. */
import { idOf } from '../../../shared/json.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { Binding, Launch } from '../../trace/operations.ts';
import type { AddressMode, Comparison, SamplerDescriptor } from '../../trace/textures.ts';
import type { VulkanLaunch } from './native.ts';

interface SamplerInfo {
  readonly pNext?: readonly (readonly [type: string, members: { readonly reductionMode?: string }])[];
  readonly flags: number;
  readonly magFilter: string;
  readonly minFilter: string;
  readonly mipmapMode: string;
  readonly addressModeU: string;
  readonly addressModeV: string;
  readonly addressModeW: string;
  readonly mipLodBias: number;
  readonly compareEnable: number | boolean;
  readonly compareOp: string;
  readonly minLod: number;
  readonly maxLod: number;
  readonly borderColor: string;
  readonly unnormalizedCoordinates: number | boolean;
}

const REDUCTION = 'VkSamplerReductionModeCreateInfo';
const BORDERS: Readonly<Record<string, SamplerDescriptor['border']>> = {
  TRANSPARENT_BLACK: [0, 0, 0, 0],
  OPAQUE_BLACK: [0, 0, 0, 1],
  OPAQUE_WHITE: [1, 1, 1, 1],
};

/** `VK_COMPARE_OP_LESS_OR_EQUAL` is `less-equal`. */
function neutral(name: string): string {
  const own = String(name).replace(/^VK_\w*?(FILTER|MODE|OP)_|_(EXT|KHR)$|_OR(?=_)|(?<=MIRROR)ED/g, '');
  return own.toLowerCase().replaceAll('_', '-');
}

/** Also that of a combined image and sampler. A string says what about it is not supported. */
export function samplerAt(catalog: Catalog, launch: Launch, bound: Binding): SamplerDescriptor | string {
  const { sampler: combined } =
    (launch as VulkanLaunch).native?.slots?.find(
      ({ group, binding, element }) => group === bound.group && binding === bound.binding && element === bound.element,
    ) ?? {};
  const id = bound.kind === 'sampler' ? bound.resource : combined && idOf(combined);
  const info = catalog.object<SamplerInfo>(id ?? 0)?.descriptor;
  if (!info) return 'is not in the trace';
  const [magFilter, minFilter, mipmapFilter] = [info.magFilter, info.minFilter, info.mipmapMode].map(neutral);
  const [extension] = info.pNext?.find(([type]) => type !== REDUCTION) ?? [];
  if (extension) return `has a ${extension}, which is not supported`;
  if (info.flags) return 'has flags, which are not supported';
  if (magFilter === 'cubic' || minFilter === 'cubic') return 'is cubic, which is not supported';
  const reduction = neutral(info.pNext?.[0]?.[1].reductionMode ?? '');
  return {
    ...({ magFilter, minFilter, mipmapFilter } as SamplerDescriptor),
    addressModeU: neutral(info.addressModeU) as AddressMode,
    addressModeV: neutral(info.addressModeV) as AddressMode,
    addressModeW: neutral(info.addressModeW) as AddressMode,
    border: BORDERS[String(info.borderColor).replace(/^VK_BORDER_COLOR_(FLOAT|INT)_/, '')],
    lodBias: info.mipLodBias,
    lodMinClamp: info.minLod,
    lodMaxClamp: info.maxLod,
    compare: info.compareEnable ? (neutral(info.compareOp) as Comparison) : undefined,
    isInTexels: !!info.unnormalizedCoordinates,
    reduction: reduction === 'min' || reduction === 'max' ? reduction : undefined,
  };
}
