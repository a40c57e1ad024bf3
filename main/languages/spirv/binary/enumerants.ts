/** The numbers of SPIR-V's enumerations, as far as compute shaders for Vulkan use them. */

export const STORAGE = {
  uniformConstant: 0,
  input: 1,
  uniform: 2,
  workgroup: 4,
  private: 6,
  function: 7,
  pushConstant: 9,
  storageBuffer: 12,
  physical: 5349,
} as const;

export const DECORATION = {
  specId: 1,
  block: 2,
  bufferBlock: 3,
  rowMajor: 4,
  arrayStride: 6,
  matrixStride: 7,
  builtIn: 11,
  volatile: 21,
  coherent: 23,
  nonWritable: 24,
  binding: 33,
  descriptorSet: 34,
  offset: 35,
  roundingMode: 39,
} as const;

export const MODE = { localSize: 17, localSizeId: 38, roundTowardZero: 4463 } as const;
export const GL_COMPUTE = 5;
/** As an image's dimension. */
export const TEXEL_BUFFER = 5;
export const VULKAN_MEMORY_MODEL = 3;

/** As GLSL names them. */
export const BUILT_INS = {
  24: 'gl_NumWorkGroups',
  25: 'gl_WorkGroupSize',
  26: 'gl_WorkGroupID',
  27: 'gl_LocalInvocationID',
  28: 'gl_GlobalInvocationID',
  29: 'gl_LocalInvocationIndex',
  36: 'gl_SubgroupSize',
  38: 'gl_NumSubgroups',
  40: 'gl_SubgroupID',
  41: 'gl_SubgroupInvocationID',
  4416: 'gl_SubgroupEqMask',
  4417: 'gl_SubgroupGeMask',
  4418: 'gl_SubgroupGtMask',
  4419: 'gl_SubgroupLeMask',
  4420: 'gl_SubgroupLtMask',
  4438: 'gl_DeviceIndex',
} as const;

export type BuiltIn = (typeof BUILT_INS)[keyof typeof BUILT_INS];

export const SOURCE_LANGUAGES: Readonly<Record<number, string>> = {
  1: 'GLSL',
  2: 'GLSL',
  5: 'HLSL',
  10: 'WGSL',
  11: 'Slang',
};

/** By number, in the words that traces have for formats. */
export const IMAGE_FORMATS: readonly (string | null)[] = [
  null,
  ...`rgba32float rgba16float r32float rgba8unorm rgba8snorm rg32float rg16float rg11b10ufloat r16float rgba16unorm
  rgb10a2unorm rg16unorm rg8unorm r16unorm r8unorm rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32sint rgba16sint
  rgba8sint r32sint rg32sint rg16sint rg8sint r16sint r8sint rgba32uint rgba16uint rgba8uint r32uint rgb10a2uint rg32uint
  rg16uint rg8uint r16uint r8uint r64uint r64sint`.split(/\s+/),
];

/** Each row has consecutive numbers. */
const CAPABILITY_ROWS: readonly (readonly [first: number, names: string])[] = [
  [0, 'Matrix Shader Geometry Tessellation'],
  [9, 'Float16 Float64 Int64 Int64Atomics'],
  [22, 'Int16'],
  [25, 'ImageGatherExtended'],
  [27, 'StorageImageMultisample UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing'],
  [30, 'StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing ClipDistance CullDistance ImageCubeArray'],
  [39, 'Int8 InputAttachment SparseResidency MinLod Sampled1D Image1D SampledCubeArray SampledBuffer ImageBuffer'],
  [48, 'ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl'],
  [55, 'StorageImageReadWithoutFormat StorageImageWriteWithoutFormat'],
  [61, 'GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle'],
  [66, 'GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad'],
  [4165, 'CoreBuiltinsARM'],
  [4174, 'TensorsARM'],
  [4212, 'Float8EXT Float8CooperativeMatrixEXT'],
  [4423, 'SubgroupBallotKHR'],
  [4428, 'WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR'],
  [4430, 'WorkgroupMemoryExplicitLayout16BitAccessKHR SubgroupVoteKHR'],
  [4433, 'StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16'],
  [4437, 'DeviceGroup'],
  [4441, 'VariablePointersStorageBuffer VariablePointers'],
  [4448, 'StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8'],
  [4464, 'DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ'],
  [4472, 'RayQueryKHR UntypedPointersKHR'],
  [5015, 'ImageReadWriteLodAMD Int64ImageEXT'],
  [5055, 'ShaderClockKHR'],
  [5087, 'QuadControlKHR'],
  [5116, 'BFloat16TypeKHR BFloat16DotProductKHR BFloat16CooperativeMatrixKHR'],
  [5128, 'DescriptorHeapEXT'],
  [5288, 'ComputeDerivativeGroupQuadsKHR'],
  [5297, 'GroupNonUniformPartitionedEXT'],
  [5301, 'ShaderNonUniform RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing'],
  [5304, 'UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing'],
  [5306, 'UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing'],
  [5308, 'StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing'],
  [5311, 'UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing'],
  [5345, 'VulkanMemoryModel VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses'],
  [5350, 'ComputeDerivativeGroupLinearKHR'],
  [5357, 'CooperativeMatrixNV'],
  [5373, 'ShaderSMBuiltinsNV'],
  [5394, 'CooperativeVectorNV'],
  [5404, 'AtomicFloat16VectorNV'],
  [5414, 'RawAccessChainsNV'],
  [5425, 'LongVectorEXT Shader64BitIndexingEXT'],
  [5430, 'CooperativeMatrixReductionsNV CooperativeMatrixConversionsNV CooperativeMatrixPerElementOperationsNV'],
  [5433, 'CooperativeMatrixTensorAddressingNV CooperativeMatrixBlockLoadsNV CooperativeVectorTrainingNV'],
  [5439, 'TensorAddressingNV'],
  [5584, 'IntegerFunctions2INTEL'],
  [5612, 'AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT'],
  [5616, 'AtomicFloat16MinMaxEXT'],
  [5629, 'ExpectAssumeKHR'],
  [6016, 'DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct'],
  [6022, 'CooperativeMatrixKHR'],
  [6024, 'ReplicatedCompositesEXT'],
  [6026, 'GroupNonUniformRotateKHR'],
  [6029, 'FloatControls2 FMAKHR'],
  [6033, 'AtomicFloat32AddEXT AtomicFloat64AddEXT'],
  [6095, 'AtomicFloat16AddEXT'],
];

const CAPABILITIES = new Map(
  CAPABILITY_ROWS.flatMap(([first, names]) => names.split(' ').map((name, i) => [first + i, name] as const)),
);

/** As Vulkan's registry spells it. */
export function capabilityName(capability: number): string {
  return CAPABILITIES.get(capability) ?? `Capability${capability}`;
}
