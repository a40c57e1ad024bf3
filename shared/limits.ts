/** What Kernelscope refuses. docs/limits.md lists these for users, and a test holds the two together. */
const MIB = 2 ** 20;

export const LIMITS = {
  shaderCharacters: 4 * MIB,
  /** Of SPIR-V, and of its listing. */
  moduleBytes: 16 * MIB,
  /** Dawn's limit, 512, with room for counting differently. */
  expressionDepth: 600,
  /** Statements, expressions and calls together. It keeps every walk that follows calls within the stack. */
  inlinedDepth: 1000,
  /** Inlining can double the code with every function. Large real kernels come to a few tens of thousands. */
  operations: 400_000,
  /** Of a thread's arrays, counting each call, and of a workgroup's. CUDA gives a thread a quarter of it. */
  ownMemoryBytes: 2 * MIB,
  /** Generated code holds addresses in signed 32-bit integers. */
  bindingBytes: 2048 * MIB,
  textFileBytes: 16 * MIB,
} as const;
