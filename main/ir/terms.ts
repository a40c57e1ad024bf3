/** How the languages that users write spell what advice tells them to use. */
import type { SharedSpace } from './ir.ts';

export interface Terms {
  /** The call that makes a workgroup wait and orders a space. */
  readonly barrierFor: Readonly<Record<SharedSpace, string>>;
  readonly subgroupSize: string;
  /** A thread's index in its subgroup. */
  readonly lane: string;
  readonly atomicAdd: string;
  readonly atomicMax: string;
  readonly compareExchange: string;
  /** Only a variable that is declared atomic can be updated so. */
  readonly declaresAtomics: boolean;
}

export const WGSL_TERMS: Terms = {
  barrierFor: { workgroup: 'workgroupBarrier', storage: 'storageBarrier', texture: 'textureBarrier' },
  subgroupSize: 'subgroup_size',
  lane: 'subgroup_invocation_id',
  atomicAdd: 'atomicAdd',
  atomicMax: 'atomicMax',
  compareExchange: 'atomicCompareExchangeWeak',
  declaresAtomics: true,
};

export const GLSL_TERMS: Terms = {
  barrierFor: {
    workgroup: 'barrier',
    storage: 'memoryBarrierBuffer(); barrier',
    texture: 'memoryBarrierImage(); barrier',
  },
  subgroupSize: 'gl_SubgroupSize',
  lane: 'gl_SubgroupInvocationID',
  atomicAdd: 'atomicAdd',
  atomicMax: 'atomicMax',
  compareExchange: 'atomicCompSwap',
  declaresAtomics: false,
};

export const HLSL_TERMS: Terms = {
  barrierFor: {
    workgroup: 'GroupMemoryBarrierWithGroupSync',
    storage: 'DeviceMemoryBarrierWithGroupSync',
    texture: 'DeviceMemoryBarrierWithGroupSync',
  },
  subgroupSize: 'WaveGetLaneCount()',
  lane: 'WaveGetLaneIndex()',
  atomicAdd: 'InterlockedAdd',
  atomicMax: 'InterlockedMax',
  compareExchange: 'InterlockedCompareExchange',
  declaresAtomics: false,
};
