/** What `profile` measures, and stores in the trace. Times are nanoseconds. */
import { z } from 'zod';
import type { Compiled, Diagnosis, Roofs } from './bounds.ts';
import type { Finding } from './findings.ts';
import type { AdapterInfo } from './model.ts';
import { DEFAULT_TOLERANCE, MATH_MODES, shaderEdit, type MathMode } from './replay.ts';

export const LAUNCH_STYLES = ['submit-each', 'batched', 'sync-each'] as const;

export type LaunchStyle = (typeof LAUNCH_STYLES)[number];

/** These name ways of issuing launches. On webgpu, none of them is a CUDA time. */
export const STYLE_TITLES: Readonly<Record<LaunchStyle, string>> = {
  'submit-each': 'CUDA-style: each launch submitted as it is issued',
  batched: 'Vulkan-style: batched in a command buffer',
  'sync-each': 'Sync each: a wait after every launch',
};

export const profileSettings = z.object({
  /** Null takes the recording's own API. */
  backends: z.array(z.string()).min(1).nullable().default(null),
  math: z.enum(MATH_MODES).default('fast'),
  /** Each backend is then timed with and without them. */
  edits: z.array(shaderEdit).default([]),
  /** Null repeats for about three seconds. */
  repeats: z.int().min(1).max(1000).nullable().default(null),
  /** Counted in place of its kernel's slowest. */
  launch: z.int().nonnegative().nullable().default(null),
  tolerance: z.number().nonnegative().default(DEFAULT_TOLERANCE),
  timeoutSeconds: z.number().positive().nullable().default(null),
});
export type ProfileSettings = z.infer<typeof profileSettings>;

/** Older profiles have no diagnosis. */
export interface KernelProfile extends Partial<Diagnosis> {
  readonly name: string;
  readonly backend: string;
  readonly edited: boolean;
  /** In one pass over the trace. */
  readonly launches: number;
  /** Over every launch of every repeat, as are the next four. */
  readonly medianNs: number;
  readonly minNs: number;
  readonly lowerQuartileNs: number;
  readonly upperQuartileNs: number;
  readonly maxNs: number;
  /** All its launches in one pass; the median of the repeats. */
  readonly totalNs: number;
  /** Of all kernels' time, from 0 to 1. */
  readonly share: number;
  /** At most 200 launch times, evenly spaced in rank, to draw the distribution. */
  readonly distribution: readonly number[];
  /** Its first launch. */
  readonly launch: number;
  /** Up to three, the slowest first, by the median of their repeats. Absent from older profiles. */
  readonly slowest?: readonly { readonly launch: number; readonly ns: number }[];
  /** The recording's median launch. Null for an edit, and unless the recording timed it on this adapter. */
  readonly recordedNs: number | null;
  /** Why these times support no ratio, as a clause. */
  readonly doubt: string | null;
  /** Null where the driver says nothing. */
  readonly compiled?: Compiled | null;
}

export interface StyleProfile {
  readonly style: LaunchStyle;
  /** One whole pass. */
  readonly totalNs: number;
  /** Derived: the pass, less kernels and transfers, for each launch. Null when that is lost in the noise. */
  readonly overheadPerLaunchNs: number | null;
}

/** Where one pass with the program's own batching spends its time. The host and the GPU overlap, so these do not add up. */
export interface Breakdown {
  readonly totalNs: number;
  /** On the GPU, by timestamps or events. Null without those. */
  readonly kernelsNs: number | null;
  /** On the host, encoding and submitting. */
  readonly encodingNs: number;
  /** On the host, waiting for the GPU. */
  readonly waitsNs: number;
  /** A pass with the uploads, copies and readbacks alone. Null, like the next, for a trace too slow to run that often. */
  readonly transfersNs: number | null;
  /** Derived: the total, less kernels and transfers. Also null when that is lost in the noise. */
  readonly launchOverheadNs: number | null;
  /** Before the first pass, and in none of the above. */
  readonly compileNs: number;
}

export interface BackendProfile {
  readonly backend: string;
  readonly edited: boolean;
  readonly adapter: AdapterInfo;
  /** Null for a backend without math modes. */
  readonly math: MathMode | null;
  /** The replay whose outputs were checked against the recording. It may since have been deleted. */
  readonly run: number;
  /** Null when no difference was found, but some outputs were not compared. False leaves it without ratios. */
  readonly matchesRecording: boolean | null;
  /** Whether that is true. */
  readonly verified: boolean;
  readonly verdict: string;
  readonly repeats: number;
  /** False when one pass took so long that it was timed alone. */
  readonly warmedUp: boolean;
  readonly breakdown: Breakdown;
  /** Empty for a trace too slow to run that often. */
  readonly styles: readonly StyleProfile[];
  /** Null on a software adapter, and where they could not be measured. Absent from older profiles. */
  readonly roofs?: Roofs | null;
}

type Variant = Pick<BackendProfile, 'backend' | 'edited'> & Pick<AdapterInfo, 'beneath'>;

export interface Ratio {
  /** Null for all kernels together. */
  readonly kernel: string | null;
  readonly of: Variant;
  readonly to: Variant;
  /** The total time of `of`, over that of `to`. */
  readonly ratio: number | null;
  /** Why it is null, as a clause. */
  readonly withheld: string | null;
  /** Then it is reported as no difference. */
  readonly withinNoise: boolean;
}

/** Counted on the CPU, not timed. A vector counts as one access. */
export interface LineCounts {
  readonly line: number;
  readonly text: string;
  /** Of storage and uniform buffers. */
  readonly loads: number;
  readonly stores: number;
  readonly atomics: number;
  readonly bytes: number;
  /** Loads, stores and atomics of workgroup memory. */
  readonly workgroupAccesses: number;
  /** The 32-byte sectors that 32 neighbouring threads' storage accesses would fit in, over those that they touch; 1 is best. */
  readonly coalescing: number | null;
  /** The rest are absent from older profiles. Scalar operations as written, before a driver merges or drops any. */
  readonly operations?: number;
  readonly flops?: number;
  /** These four are for warps of 32 threads. */
  readonly sectors?: number;
  /** The cycles of workgroup memory beyond those that its addresses need. */
  readonly bankConflicts?: number;
  /** The operations that lanes sat out because of a branch or a loop on this line. */
  readonly idleLanes?: number;
  /** Those that wait for another lane's at the same address. */
  readonly contendedAtomics?: number;
}

export interface KernelCounts {
  readonly kernel: string;
  readonly launch: number;
  /** The counts cover this many of the launch's workgroups, and are not scaled up. */
  readonly workgroupsCounted: number;
  readonly workgroups: number;
  readonly lines: readonly LineCounts[];
  /** Why there are no counts, or only part of one workgroup's. */
  readonly problem: string | null;
}

export interface Profile {
  readonly id: number;
  /** ISO 8601. */
  readonly madeAt: string;
  readonly backends: readonly BackendProfile[];
  /** By backend, and then the most time first. */
  readonly kernels: readonly KernelProfile[];
  readonly ratios: readonly Ratio[];
  /** With both backends: whether they ran on one physical GPU, in a sentence. */
  readonly hardware: { readonly sameGpu: boolean | null; readonly note: string } | null;
  readonly counts: readonly KernelCounts[];
  /** Those that bear on speed. */
  readonly findings: readonly Finding[];
  /** The same two for the edited code, from its own run's inputs. */
  readonly edit?: Pick<Profile, 'counts' | 'findings'> & { readonly run: number };
  /** Such as a backend that could not run. */
  readonly remarks: readonly string[];
}
