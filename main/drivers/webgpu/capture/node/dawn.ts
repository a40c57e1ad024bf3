/** Finds Dawn however the program loads it, and supplies it to programs that expect a browser's globals. */
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Interfaces } from '../install.ts';

export interface Dawn {
  create(flags: string[]): GPU;
  readonly globals: Interfaces;
}

const GLOBALS = `GPU GPUAdapter GPUAdapterInfo GPUBindGroup GPUBindGroupLayout GPUBuffer GPUBufferUsage GPUCanvasContext
  GPUColorWrite GPUCommandBuffer GPUCommandEncoder GPUCompilationInfo GPUCompilationMessage GPUComputePassEncoder
  GPUComputePipeline GPUDevice GPUDeviceLostInfo GPUError GPUExternalTexture GPUInternalError GPUMapMode
  GPUOutOfMemoryError GPUPipelineError GPUPipelineLayout GPUQuerySet GPUQueue GPURenderBundle GPURenderBundleEncoder
  GPURenderPassEncoder GPURenderPipeline GPUSampler GPUShaderModule GPUShaderStage GPUSupportedFeatures
  GPUSupportedLimits GPUTexture GPUTextureUsage GPUTextureView GPUUncapturedErrorEvent GPUValidationError
  WGSLLanguageFeatures`.split(/\s+/);

const DISABLE = 'disable-dawn-features=';

/** Dawn rounds timestamps to 66 µs unless told otherwise. Of two flags with one name it keeps the last. */
export function withExactTimestamps(flags: readonly string[]): string[] {
  const theirs = flags.findLast((flag) => String(flag).startsWith(DISABLE));
  return [...flags, `${theirs ? `${theirs},` : DISABLE}timestamp_quantization`];
}

/** Calls back for each copy of Dawn's addon, before the code that loaded it has seen its exports. */
export function onDawnLoaded(adopt: (dawn: Dawn) => void): void {
  const { dlopen } = process;
  process.dlopen = function (...args) {
    dlopen.apply(this, args);
    const { exports } = args[0] as { exports?: Partial<Dawn> };
    if (typeof exports?.create === 'function' && exports.globals?.GPUDevice) adopt(exports as Dawn);
  };
}

/** Becomes an ordinary property once read or assigned. */
function defineLazily(object: object, name: string, compute: () => unknown): void {
  const set = (value: unknown): void =>
    void Object.defineProperty(object, name, { value, writable: true, configurable: true });
  const get = (): unknown => {
    const value = compute();
    set(value);
    return value;
  };
  if (!(name in object)) Object.defineProperty(object, name, { get, set, configurable: true });
}

/** Nothing loads until it is used: `npm` and every other Node process in the command runs this too. */
export function supplyGlobals(webgpuEntry: string, programsDawn: () => Dawn | undefined): void {
  const dawn = (): Dawn => programsDawn() ?? (createRequire(webgpuEntry)(webgpuEntry) as Dawn);
  for (const name of GLOBALS) defineLazily(globalThis, name, () => dawn().globals[name]);

  // Node 20 has no navigator. Libraries that find one expect the members that later Nodes give it.
  defineLazily(globalThis, 'navigator', () => ({
    userAgent: `Node.js/${parseInt(process.versions.node)}`,
    platform: process.platform,
    language: 'en-US',
    hardwareConcurrency: availableParallelism(),
  }));
  defineLazily(globalThis.navigator, 'gpu', () => dawn().create([]));
}
