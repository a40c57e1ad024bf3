/** What the engine asks of the process that runs kernels, and what it hears back. */
import type { DebugRequest, ElementWriters, ThreadRun, WriterRequest } from '../../../shared/debugger.ts';
import type { CheckReport } from '../../../shared/findings.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import type { Profile } from '../../../shared/profile.ts';
import type { CompileMessage, ReplaySettings } from '../../../shared/replay.ts';
import type { BarrierSettings, JudgedBarriers } from '../../analysis/barriers/barriers.ts';
import type { CheckSettings } from '../../analysis/findings/gather.ts';
import type { Translation } from '../../languages/translation.ts';
import type { Plan } from '../../replay/schedule.ts';
import type { TextureContents } from '../../trace/textures.ts';
import type { TestFile, TestRun } from '../pipeline/run-test.ts';

export interface TraceFile {
  /** As the user knows it, and the file to open. */
  readonly path: string;
  readonly file: string;
}

interface OnTrace extends TraceFile {
  readonly settings: ReplaySettings;
}

export interface Variant {
  readonly plan: Plan;
  readonly timestamps: boolean;
  /** Left out when passes are slow, and repeated for no longer than by default. */
  readonly isOptional?: boolean;
}

/** One pass over a plan. */
export interface Sample {
  readonly phaseNs: number;
  /** By launch; NaN for one that was not timed. */
  readonly launchNs: Float64Array;
  /** The host's time in submits, and waiting. */
  readonly encodingNs: number;
  readonly waitsNs: number;
}

export interface Measured {
  /** By variant, as is `compileNs`. */
  readonly samples: readonly Sample[][];
  readonly compileNs: readonly number[];
  readonly warmedUp: boolean;
}

export interface Tasks {
  /** Fills in a run. `around` is the position whose contents matter most, should they not all fit the budget. */
  replay: { request: OnTrace & { run: number; plan: Plan; around: number }; result: null };
  /** Runs the variants in turn, keeping nothing. */
  measure: { request: OnTrace & { variants: readonly Variant[]; repeats: number | null }; result: Measured };
  countKernels: {
    request: TraceFile & { run: number; launches: readonly number[] };
    result: Pick<Profile, 'counts' | 'findings'>;
  };
  /** Just before the launch at which the plan ends. */
  readTextures: {
    request: OnTrace & { plan: Plan & { end: number }; textures: readonly number[] };
    result: TextureContents[];
  };
  check: { request: TraceFile & CheckSettings; result: Omit<CheckReport, 'suppressionsFile'> };
  barriers: { request: TraceFile & BarrierSettings; result: JudgedBarriers };
  debugThread: { request: TraceFile & DebugRequest; result: ThreadRun };
  findWriters: { request: TraceFile & WriterRequest; result: ElementWriters };
  compileTest: { request: TestFile; result: Translation | null };
  runTest: { request: TestRun; result: TestReport };
  compile: { request: { api: string; code: string }; result: CompileMessage[] };
}

export type TaskName = keyof Tasks;

export type ToWorker = { readonly task: TaskName; readonly request: unknown } | 'stop';

export interface Status {
  readonly message: string;
  readonly fraction?: number;
  /** Changes whenever work is known to have moved on. */
  readonly ticks: number;
  /** Such as "launch 3 (reduce)"; empty when none is running. */
  readonly running: string;
}

export type FromWorker =
  | ({ readonly type: 'status' } & Status)
  /** Everything has compiled, and commands are about to run. */
  | { readonly type: 'started'; readonly timeoutSeconds: number }
  | { readonly type: 'done'; readonly result: unknown }
  | { readonly type: 'failed'; readonly message: string };
