import type { Json } from '../../../../shared/json.ts';
import { trackedOf } from './tracked.ts';

/**
 * The members of WebGPU's dictionaries. Libraries pass their own objects as descriptors, and whatever else those
 * hold stays out of the trace.
 */
const MEMBERS = new Set(
  `a access addressModeU addressModeV addressModeW alpha alphaToCoverageEnabled arrayLayerCount arrayStride aspect
  attributes b baseArrayLayer baseMipLevel beginningOfPassWriteIndex bindGroupLayouts binding blend buffer buffers
  bytesPerRow clearValue code color colorAttachments colorFormats compare compute constants count cullMode depthBias
  depthBiasClamp depthBiasSlopeScale depthClearValue depthCompare depthFailOp depthLoadOp depthOrArrayLayers
  depthReadOnly depthSlice depthStencil depthStencilAttachment depthStencilFormat depthStoreOp depthWriteEnabled
  dimension dstFactor endOfPassWriteIndex entries entryPoint externalTexture failOp featureLevel forceFallbackAdapter
  format fragment frontFace g hasDynamicOffset height immediateSize label layout loadOp lodMaxClamp lodMinClamp
  magFilter mappedAtCreation mask maxAnisotropy maxDrawCount minBindingSize minFilter mipLevel mipLevelCount
  mipmapFilter module multisample multisampled occlusionQuerySet offset operation origin passOp powerPreference
  primitive querySet r requiredFeatures requiredLimits resolveTarget resource rowsPerImage sampleCount sampleType
  sampler shaderLocation size srcFactor stencilBack stencilClearValue stencilFront stencilLoadOp stencilReadMask
  stencilReadOnly stencilStoreOp stencilWriteMask stepMode storageTexture storeOp stripIndexFormat swizzle targets
  texture textureBindingViewDimension timestampWrites topology type unclippedDepth usage vertex view viewDimension
  viewFormats visibility width writeMask x y z`.split(/\s+/),
);

/** Their keys are the program's to choose. */
const RECORDS = new Set(['constants', 'requiredLimits']);
/** WebGPU makes text of whatever these are given, such as a file's Buffer. */
const TEXTS = new Set(['code', 'entryPoint', 'label']);
/** It drops a fraction from these, as from half of an odd width. */
const INTEGERS = new Set(
  'binding bytesPerRow depthOrArrayLayers height mipLevel offset origin rowsPerImage size width x y z'.split(' '),
);

/** A render pipeline's blend state is the deepest, at 7. */
const MOST_DEPTH = 8;

function plainRecord(record: Readonly<Record<string, unknown>>): Json {
  const copy: [string, number][] = [];
  // Dawn takes inherited keys too.
  for (const key in record) if (record[key] !== undefined) copy.push([key, Number(record[key])]);
  return Object.fromEntries(copy);
}

function truncated(value: Json): Json {
  return Array.isArray(value) ? value.map(truncated) : typeof value === 'number' ? Math.trunc(value) : value;
}

function plainMember(key: string, member: unknown, depth: number): Json {
  if (member === null) return null;
  if (RECORDS.has(key)) return plainRecord(member as Record<string, unknown>);
  if (TEXTS.has(key)) return String(member);
  return INTEGERS.has(key) ? truncated(plain(member, depth)) : plain(member, depth);
}

/** A call's argument as it stands now, with WebGPU objects as references. */
export function plain(value: unknown, depth = 0): Json {
  if (typeof value !== 'object') {
    if (typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean') return value;
    return typeof value === 'bigint' ? Number(value) : null;
  }
  if (value === null || depth > MOST_DEPTH) return null;
  const tracked = trackedOf(value);
  if (tracked) return { $: tracked.id };
  if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));

  // An instance of a class may have its members as getters, which cannot be listed.
  const isLiteral = Object.getPrototypeOf(value) === Object.prototype;
  if (!isLiteral && Symbol.iterator in value) return plain([...(value as Iterable<unknown>)], depth);
  const copy: Record<string, Json> = {};
  for (const key of isLiteral ? Object.keys(value) : MEMBERS) {
    const member = MEMBERS.has(key) ? (value as Record<string, unknown>)[key] : undefined;
    if (member !== undefined) copy[key] = plainMember(key, member, depth + 1);
  }
  return copy;
}

/** The bytes that `writeBuffer` and `setImmediates` take: offset and size count elements of a typed array. */
export function bytesOf(data: AllowSharedBufferSource, offset = 0, size?: number | null): Uint8Array {
  const unit = 'BYTES_PER_ELEMENT' in data ? Number(data.BYTES_PER_ELEMENT) : 1;
  const start = Math.trunc(offset) * unit;
  // Dawn takes null for an omitted size.
  const length = size === undefined || size === null ? data.byteLength - start : Math.trunc(size) * unit;
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset + start, length)
    : new Uint8Array(data, start, length);
}
