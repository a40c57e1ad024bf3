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
  /** What lets a lock or a flag hand memory to another workgroup: a qualifier for it, and a fence. Null if nothing can. */
  readonly handOver: { readonly coherent: string; readonly fence: string } | null;
}

export const WGSL_TERMS: Terms = {
  barrierFor: { workgroup: 'workgroupBarrier', storage: 'storageBarrier', texture: 'textureBarrier' },
  subgroupSize: 'subgroup_size',
  lane: 'subgroup_invocation_id',
  atomicAdd: 'atomicAdd',
  atomicMax: 'atomicMax',
  compareExchange: 'atomicCompareExchangeWeak',
  declaresAtomics: true,
  handOver: null,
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
  handOver: { coherent: 'coherent', fence: 'memoryBarrier' },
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
  handOver: { coherent: 'globallycoherent', fence: 'AllMemoryBarrier' },
};
