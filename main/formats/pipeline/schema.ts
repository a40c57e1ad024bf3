/** The keys of a test's pipeline section. */
import { z } from 'zod';
import { FORMATS, parseFloatText, parseInteger, type Format } from './values.ts';

const whole = z
  .string()
  .refine((text) => (parseInteger(text) ?? -1n) >= 0n, 'must be a whole number')
  .transform((text) => Number(parseInteger(text)));
const tolerance = z
  .string()
  .refine((text) => (parseFloatText(text) ?? -1) >= 0, 'must be a number that is not negative')
  .transform((text) => parseFloatText(text) ?? 0);
const grid = z.tuple([whole, whole, whole], 'must be three numbers');
const ignored = z.unknown().optional();
/** A key with nothing after it. */
const listOf = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.preprocess((given) => (given === '' ? [] : given), z.array(item));

export const RESOURCE_KINDS = [
  'StructuredBuffer',
  'RWStructuredBuffer',
  'Buffer',
  'RWBuffer',
  'ByteAddressBuffer',
  'RWByteAddressBuffer',
  'ConstantBuffer',
] as const;

const buffer = z.strictObject({
  Name: z.string(),
  Format: z.enum(Object.keys(FORMATS) as Format[]),
  Channels: whole.optional(),
  Stride: whole.optional(),
  Data: z.array(z.string()).optional(),
  FillSize: whole.optional(),
  /** The older name of `FillSize`. */
  ZeroInitSize: whole.optional(),
  FillValue: z.string().optional(),
  ArraySize: ignored,
  OutputProps: ignored,
});

const resource = z.strictObject({
  Name: z.string(),
  Kind: z.enum(RESOURCE_KINDS),
  DirectXBinding: z.strictObject({ Register: whole, Space: whole }).optional(),
  VulkanBinding: z.strictObject({ Binding: whole, CounterBinding: ignored }).optional(),
  HasCounter: ignored,
  IsReserved: ignored,
});

const result = z.strictObject({
  Result: z.string(),
  Rule: z.enum(['BufferExact', 'BufferFloatULP', 'BufferFloatEpsilon']),
  Actual: z.string(),
  Expected: z.string(),
  ULPT: whole.optional(),
  Epsilon: tolerance.optional(),
  ZeroTolerance: tolerance.default(0),
  DenormMode: z.enum(['Any', 'FTZ', 'Preserve']).default('Any'),
});

export const pipelineSchema = z.strictObject({
  Shaders: z.tuple(
    [z.strictObject({ Stage: z.literal('Compute'), Entry: z.string(), DispatchSize: grid.optional() })],
    'must be one compute shader',
  ),
  DispatchParameters: z.strictObject({ DispatchGroupCount: grid.optional() }).optional(),
  Buffers: listOf(buffer),
  DescriptorSets: listOf(z.strictObject({ Resources: listOf(resource) })),
  Results: listOf(result).default([]),
  RuntimeSettings: ignored,
});

export type BufferEntry = z.output<typeof buffer>;
export type ResourceEntry = z.output<typeof resource>;
export type ResultEntry = z.output<typeof result>;

type Feature = (value: unknown) => string | false;

const named = (pattern: RegExp, value: unknown): boolean => typeof value === 'string' && pattern.test(value);

/** What the suite has beyond compute shaders on buffers, by the key that asks for it. */
const FEATURES: Readonly<Record<string, Feature>> = {
  Stage: (stage) =>
    named(
      /^(Vertex|Pixel|Hull|Domain|Geometry|Mesh|Amplification|RayGeneration|Miss|\w+Hit|Intersection|Callable)$/,
      stage,
    ) && `the ${stage} stage`,
  Kind: (kind) => named(/Texture|^Sampler|^AccelerationStructure$/, kind) && `resources of the kind ${kind}`,
  ArraySize: (size) => size !== '1' && 'arrays of resources',
  HasCounter: (flag) => !named(/^(false|0)$/i, flag) && 'buffers with a counter',
  TilesMapped: () => 'partly mapped resources',
  HeapIndex: () => 'descriptor heaps',
  PushConstants: () => 'push constants',
  SpecializationConstants: () => 'specialization constants',
  RootParameters: () => 'root parameters',
  AccelerationStructures: () => 'ray tracing',
  Samplers: () => 'samplers',
};

export function findUnsupported(value: unknown): { path: string[]; feature: string } | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const feature = Object.hasOwn(FEATURES, key) && FEATURES[key]?.(inner);
    const found = feature ? { path: [], feature } : key !== 'Data' && findUnsupported(inner);
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}
