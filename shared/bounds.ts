/** What limits a kernel: its counted work, held against the rates that built-in kernels reach on the same GPU. */
import type { FindingLocation } from './findings.ts';

export type Bound = 'memory' | 'arithmetic' | 'workgroup-memory' | 'atomics' | 'launch-overhead' | 'small-grid';

interface RoofTraits {
  readonly bound: Bound;
  readonly title: string;
  /** What is counted. */
  readonly unit: string;
}

/** The parts of a GPU that work side by side, each at a rate of its own. */
export const ROOFS = {
  deviceMemory: { bound: 'memory', title: 'device memory', unit: 'B' },
  sharedCache: { bound: 'memory', title: 'the shared cache', unit: 'B' },
  loads: { bound: 'memory', title: 'loads', unit: 'lines' },
  stores: { bound: 'memory', title: 'stores', unit: 'lines' },
  operations: { bound: 'arithmetic', title: 'operations', unit: 'op' },
  specialFunctions: { bound: 'arithmetic', title: 'special functions', unit: 'op' },
  workgroupMemory: { bound: 'workgroup-memory', title: 'workgroup memory', unit: 'cycles' },
  atomics: { bound: 'atomics', title: 'atomics', unit: 'sectors' },
  atomicQueue: { bound: 'atomics', title: 'atomics at one address', unit: 'updates' },
} as const satisfies Record<string, RoofTraits>;

export type Roof = keyof typeof ROOFS;
export const ROOF_NAMES = Object.keys(ROOFS) as Roof[];

/** Measured. */
export interface Roofs {
  /** The backend that ran the built-in kernels. */
  readonly backend: string;
  readonly perSecond: Readonly<Record<Roof, number>>;
  /** The time of an empty launch, on the backend that was profiled. */
  readonly launchNs: number;
  /** Derived: the threads that keep the arithmetic units busy, if each waits for its last result. */
  readonly fullThreads: number;
}

export interface BlamedLine extends FindingLocation {
  /** Of what the launch asks of that roof, from 0 to 1. */
  readonly share: number;
}

export interface RoofUse {
  readonly roof: Roof;
  /** Counted, and scaled up to the whole launch. In the roof's unit. */
  readonly asked: number;
  /** Derived: the time that this takes at the roof's rate, over the launch's. Null without roofs. */
  readonly share: number | null;
}

/** Of the launch that was counted. */
export interface Evidence {
  readonly launch: number;
  /** Measured: the median of its repeats. */
  readonly ns: number;
  /** The bound and how near it is, or why none is named, in sentences. */
  readonly summary: string;
  /** Derived: the share of the launch's time that its bound accounts for. Null for too small a grid. */
  readonly nearness: number | null;
  /** The roof that bounds it, or else the nearest; `lines` ask the most of it, in order. */
  readonly roof: Roof | null;
  readonly lines: readonly BlamedLine[];
  /** The nearest first. */
  readonly uses: readonly RoofUse[];
  /** Counted, and scaled up. `bytes` are those of device memory, each once for loading and once for storing. */
  readonly threads: number;
  readonly operations: number;
  readonly flops: number;
  readonly bytes: number;
  /** Derived. The first is FLOPs for each byte. */
  readonly intensity: number | null;
  readonly bytesPerSecond: number;
  readonly flopsPerSecond: number;
}

export interface Diagnosis {
  /** Null where the evidence fits none. */
  readonly bound: Bound | null;
  readonly advice: string | null;
  /** Null for a kernel that was not counted. */
  readonly evidence: Evidence | null;
}

/** What the driver says of a kernel that it compiled. Null is what it does not say. */
export interface Compiled {
  /** For each thread. */
  readonly registers: number | null;
  /** A thread's spills and arrays, which lie in device memory. */
  readonly localBytes: number | null;
  /** The share of a multiprocessor's threads that it can have at once, from 0 to 1. */
  readonly occupancy: number | null;
}
