/** What a replay is asked to do, and what it reports. */
import { z } from 'zod';
import { tuning, type Tuning } from './tuning.ts';

export const MATH_MODES = ['fast', 'precise'] as const;
export const ALIAS_RULES = ['vulkan', 'd3d11'] as const;
export const SUBGROUP_SIZES = [4, 8, 16, 32, 64, 128] as const;
/** NVIDIA's and Apple's, and one of the choices on the rest. */
export const USUAL_SUBGROUP_SIZE = 32;
export const SYNC_MODES = ['recorded', 'each', 'batched', 'none'] as const;

export type MathMode = (typeof MATH_MODES)[number];
export type SyncMode = (typeof SYNC_MODES)[number];

/** Floats from two backends, adapters or edits agree when they differ by at most this share of their size. */
export const DEFAULT_TOLERANCE = 1e-3;

/** The operations that the cpu backend runs with no workgroup finishing before it calls a loop endless: about ten seconds. */
export const DEFAULT_WORK_LIMIT = 1e10;

export const shaderEdit = z.object({
  module: z.int().nonnegative(),
  code: z.string(),
  /** For a module that is not text. */
  isBase64: z.boolean().optional(),
});
export type ShaderEdit = z.infer<typeof shaderEdit>;

const scopeNames = z.object({ stages: z.array(z.string()).readonly(), accesses: z.array(z.string()).readonly() });

/** A call to put before each command of one kind that the program makes at one call site. */
export const addedCall = z.object({
  site: z.int().nullable(),
  before: z.string(),
  /** `submit` sends off what has been encoded so far, and waits for it where the API would not. */
  call: z.union([z.enum(['submit', 'wait']), z.object({ source: scopeNames, destination: scopeNames })]),
});
export type AddedCall = z.infer<typeof addedCall>;

export const replaySettings = z.object({
  /** Null takes the recording's own API, unless only another backend takes the settings. */
  backend: z.string().nullable().default(null),
  sync: z.enum(SYNC_MODES).default('recorded'),
  /** For backends that choose a schedule. */
  seed: z.int().nonnegative().default(1),
  /** Runs launches with aliased bindings by this API's rule, those that were refused for them too. */
  alias: z.enum(ALIAS_RULES).nullable().default(null),
  /** Which of two aliased slots the d3d11 model unbinds. */
  nulledSlot: z.enum(['higher', 'lower']).default('higher'),
  /** Null takes the recording's. */
  subgroupSize: z.literal(SUBGROUP_SIZES).nullable().default(null),
  workLimit: z.number().positive().default(DEFAULT_WORK_LIMIT),
  /** `fast` is the closer to what Vulkan's drivers do. */
  math: z.enum(MATH_MODES).default('fast'),
  /** Of several GPUs, a backend that can choose takes the one with this name, and by default the recording's. */
  gpuName: z.string().nullable().default(null),
  /** New code for shader modules of the recording. */
  edits: z.array(shaderEdit).default([]),
  tunings: z.array(tuning).default([]),
  addedCalls: z.array(addedCall).default([]),
  /** Takes no timestamps and keeps no launch outputs. */
  light: z.boolean().default(false),
  tolerance: z.number().nonnegative().default(DEFAULT_TOLERANCE),
  /** How long the GPU may go without finishing anything. Null scales it to the recording. */
  timeoutSeconds: z.number().positive().nullable().default(null),
});
export type ReplaySettings = z.infer<typeof replaySettings>;

export interface EditedShader {
  readonly original: number;
  /** The module that holds the new code. */
  readonly module: number;
  readonly name: string;
  /** Those made for its launches. */
  readonly bindingSets: readonly number[];
}

/** The same work replayed without timestamps or copies, with the program's batching and with the run's. Medians. */
export interface SyncCost {
  readonly recordedNs: number;
  readonly changedNs: number;
  readonly repeats: number;
  /** The ranges of the two sets of times overlap, so the difference may be noise. */
  readonly withinNoise: boolean;
}

/** What is stored with a replay's run. */
export interface ReplayInfo extends Pick<ReplaySettings, 'sync' | 'seed' | 'alias' | 'nulledSlot'> {
  readonly edits: readonly EditedShader[];
  /** These two are absent where there are none. A tuned kernel's module is among the edits. */
  readonly tunings?: readonly Tuning[];
  readonly addedCalls?: readonly AddedCall[];
  /** Whether it gave what the program read back. Null when it read nothing, or not all could be compared. */
  readonly matchesRecording: boolean | null;
  /** The same in a sentence, with the first difference. */
  readonly verdict: string;
  readonly syncCost: SyncCost | null;
}

export interface ReplayResult extends Pick<ReplayInfo, 'matchesRecording' | 'verdict'> {
  readonly run: number;
}

export interface CompileMessage {
  readonly severity: 'error' | 'warning' | 'info';
  readonly message: string;
  /** From 1; 0 for a message about the whole module. */
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

/** One kernel's GPU time in two runs that were instrumented alike. Null where it has no timed launch. */
export interface KernelTimes {
  readonly kernel: string;
  readonly launches: number;
  readonly originalNs: number | null;
  readonly editedNs: number | null;
  readonly withinNoise: boolean;
}
