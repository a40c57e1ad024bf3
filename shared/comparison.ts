/** What comparing two runs gives. Launch numbers are the left run's, unless they say otherwise. */
import type { Diff } from './api.ts';
import type { CommandRef, ObjectRef } from './model.ts';
import type { KernelTimes, ReplayResult, SyncCost } from './replay.ts';
import type { ComparedTexture } from './textures.ts';
import type { Tuning } from './tuning.ts';

export interface RunAddress {
  readonly trace: string;
  readonly run: number;
}

export interface ComparedRun extends RunAddress {
  /** Some of its contents were not recorded, and come from a replay. */
  readonly rebuilt: boolean;
}

export interface DifferingValue {
  /** Such as `[3].position.x`. */
  readonly path: string;
  /** Bytes from the start of the left buffer. */
  readonly offset: number;
  readonly left: string;
  readonly right: string;
}

export interface BufferDifference {
  readonly buffer: ObjectRef;
  /** The kernel's name for it; null for a readback or the arguments of an indirect launch. */
  readonly variable: string | null;
  readonly differingValues: number;
  readonly totalValues: number;
  /** The first few. */
  readonly examples: readonly DifferingValue[];
  /** The request that shows the two sides. */
  readonly diff: Diff;
}

export interface InputDifference extends BufferDifference {
  /** The upload or launch that last wrote the first differing value, in each run. Null when nothing had. */
  readonly leftWriter: CommandRef | null;
  readonly rightWriter: CommandRef | null;
}

export type CauseKind =
  /** An input differed. */
  | 'input'
  /** The kernel uses the order of its atomics, and left the same values but for order or rounding. Not a fault by itself. */
  | 'atomic-order'
  /** The code, the overrides or the grid differ. */
  | 'kernel'
  /** It ran in one run only. */
  | 'missing-launch'
  /** It differs under `--sync none`, and agrees when run again with its barriers. */
  | 'barriers'
  /** Its inputs differed within the tolerance, and from those of each run the CPU gives that run's output. */
  | 'rounding'
  /** The cause is not known. */
  | 'unexplained';

export interface Divergence {
  /** Null when it is in the right run only, or when no launch differs but a readback does. */
  readonly launch: number | null;
  readonly rightLaunch: number | null;
  readonly kernel: string | null;
  /** The name of the output that differs. */
  readonly buffer: string | null;
  readonly output: BufferDifference | null;
  /** In place of `output`, where that is a texture. */
  readonly texture?: ComparedTexture;
  readonly inputs: readonly InputDifference[];
  readonly cause: CauseKind;
  /** What happened, in a sentence or two. */
  readonly explanation: string;
}

/** `count` launches in a row that correspond. A side is null for launches that only the other run has. */
export interface AlignedSpan {
  readonly left: number | null;
  readonly right: number | null;
  readonly count: number;
}

/** How far the difference had spread after a launch. */
export interface SpreadPoint {
  readonly launch: number;
  readonly rightLaunch: number;
  /** In the buffers that this launch may write. */
  readonly differingValues: number;
  readonly totalValues: number;
}

export interface ReachedBuffer {
  readonly buffer: ObjectRef;
  readonly firstLaunch: number;
  readonly lastLaunch: number;
  /** After the last launch that may write it; 0 when the difference went away. */
  readonly differingValues: number;
  readonly totalValues: number;
  /** The request that shows what the two runs left in it, as its last launch reads it. */
  readonly final: Diff;
}

export interface Comparison {
  readonly left: ComparedRun;
  readonly right: ComparedRun;
  /** Null when no difference was found, but something was not compared. */
  readonly equal: boolean | null;
  /** What was not compared, in sentences. */
  readonly unchecked: readonly string[];
  /** Null when floats were compared exactly. */
  readonly tolerance: number | null;
  /** Some floats that differed had gone through f16, and got its tolerance. */
  readonly hasHalves: boolean;
  readonly launches: {
    readonly paired: number;
    readonly differing: number;
    /** Paired, but some of what they wrote could not be compared. */
    readonly uncompared: number;
    /** Paired, and refused or dropped in both. */
    readonly notRun: number;
    readonly onlyLeft: number;
    readonly onlyRight: number;
  };
  readonly readbacks: { readonly compared: number; readonly differing: number; readonly uncompared: number };
  readonly firstDivergence: Divergence | null;
  /** When the first is down to the order of atomics: the first that does not follow from that. */
  readonly laterDivergence: Divergence | null;
  readonly alignment: readonly AlignedSpan[];
  /** From the first divergence on; at most 1,000 points, each the worst of the launches that it stands for. */
  readonly spread: readonly SpreadPoint[];
  /** In the order in which the difference reached them; at most 200. */
  readonly reached: readonly ReachedBuffer[];
  /** Present when the right run was made by `compare --sync`. */
  readonly syncCost: SyncCost | null;
  /** The verdict in a sentence. */
  readonly summary: string;
}

export interface RepeatResult {
  readonly repeats: number;
  /** How many different results they gave. Null when they kept nothing to tell them apart by. */
  readonly distinct: number | null;
  /** Whether they all gave one result. Null when no difference was found, but something was not compared. */
  readonly equal: boolean | null;
  readonly unchecked: readonly string[];
  /** False if any differs from what the program read back, and else null if any could not be checked. */
  readonly matchesRecording: boolean | null;
  /** The verdict in a sentence, with what was not compared. */
  readonly summary: string;
  /** One run is kept for each distinct result. The most frequent is first. */
  readonly results: readonly (ReplayResult & { readonly count: number })[];
  /** Of the two results that part earliest; null when all agree. */
  readonly comparison: Comparison | null;
}

export interface EditResult extends ReplayResult {
  /** The run that its output is compared with: the recording, or else an unedited replay like it. */
  readonly baseline: number;
  /** Of the baseline, on the left, with the edited run. */
  readonly comparison: Comparison;
  /** The edited kernels' median launch. */
  readonly times: readonly KernelTimes[];
}

export interface SweepRow {
  readonly tunings: readonly Tuning[];
  /** Null if it could not run. */
  readonly run: number | null;
  readonly equal: boolean | null;
  /** Of the tuned kernels' median launches, against the original's in the same passes. */
  readonly speedup: number | null;
  readonly withinNoise: boolean;
  /** Why it cannot be the one. */
  readonly problem: string | null;
}

export interface Sweep {
  readonly rows: readonly SweepRow[];
  /** Its index. Null if none is right and measurably faster than the original. */
  readonly fastest: number | null;
  /** Whether `check` could cover all of that one. */
  readonly isFastestChecked: boolean | null;
}

export interface HistoryEntry {
  readonly command: CommandRef;
  /** One text for each component; null where the bytes are not in the trace. */
  readonly value: readonly (string | null)[];
}

export interface HistoryPage {
  /** In queue order. */
  readonly entries: readonly HistoryEntry[];
  /** How many of them come before the moment that was asked for. */
  readonly place: number;
  /** The positions to ask from for more; null at that end of the run. */
  readonly earlier: number | null;
  readonly later: number | null;
  /** The launch to ask who wrote the value at that moment, and where it put it. Only when asked toward both sides. */
  readonly writer: { readonly launch: number; readonly buffer: number; readonly offset: number } | null;
}

/** A half has eleven bits, so one step in its last place is already 0.1%. */
export function toleranceForHalves(tolerance: number): number {
  return tolerance > 0 ? Math.max(tolerance, 0.01) : 0;
}

export function describeTolerance({ tolerance, hasHalves }: Pick<Comparison, 'tolerance' | 'hasHalves'>): string {
  const forHalves = toleranceForHalves(tolerance ?? 0);
  return `${tolerance}${hasHalves && forHalves !== tolerance ? ` (${forHalves} for what went through f16)` : ''}`;
}
