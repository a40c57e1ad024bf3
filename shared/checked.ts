/** Where a check ran each launch, and for what. */
import type { FindingKind } from './findings.ts';
import { formatCount, plural } from './format.ts';

/** `auto` screens on a hardware GPU what the simulator would not finish at once. `always` takes a software driver too. */
export const SCREEN_MODES = ['auto', 'always', 'never'] as const;
export type ScreenMode = (typeof SCREEN_MODES)[number];

/** `code`: the kernel is written so that it cannot have the fault. `sample`: in a few of its workgroups and launches. */
type Means = 'gpu' | 'cpu' | 'code' | 'sample';

/** The kinds that take running a launch, and what looks for each in one that is screened. */
const WHEN_SCREENED = {
  'workgroup-race': 'gpu',
  'storage-race': 'gpu',
  'out-of-bounds': 'gpu',
  'nan-origin': 'gpu',
  'uninitialized-read': 'gpu',
  'unwritten-output': 'gpu',
  'redundant-access': 'cpu',
  'unused-grid-axis': 'cpu',
  'infinity-origin': 'gpu',
  'divergent-barrier': 'code',
  'subgroup-size-dependence': 'code',
} as const satisfies Partial<Record<FindingKind, Means>>;

const SAMPLED: readonly FindingKind[] = [
  'precision-loss',
  'integer-overflow',
  'driver-mismatch',
  'portability',
  'stale-input',
];

/** Nothing, where no launch was tried for these kinds. */
export function describeSampling(checked: readonly Checked[]): string[] {
  if (!checked.some(({ checks }) => Object.values(checks).includes('sample'))) return [];
  return [`Sought only in a sample of each kernel's workgroups and launches: ${SAMPLED.join(', ')}.`];
}

export function describeUnsampled(kernels: readonly string[]): string {
  const kinds = SAMPLED.filter((kind) => kind !== 'driver-mismatch').join(', ');
  return `Not tried for ${kinds}, since a workgroup takes too long or cannot run alone: ${kernels.join(', ')}.`;
}

/** Launches of one kernel that were checked to their end, in one way. */
export interface Checked {
  readonly kernel: string;
  readonly launches: readonly number[];
  readonly where: 'gpu' | 'cpu';
  /** Why the GPU was not used, if there was one. A clause. */
  readonly reason: string | null;
  /** Of all these launches, and how many of them the simulator ran. */
  readonly workgroups: number;
  readonly simulated: number;
  readonly checks: Readonly<Record<string, Means>>;
}

export interface ScreenUse {
  readonly adapter: string;
  /** In the screen's kernels; null if the adapter has no clock. */
  readonly gpuNs: number | null;
}

export function checksFor(where: Checked['where'], isSampled: boolean): Checked['checks'] {
  const whole = Object.entries(WHEN_SCREENED).map(([kind, means]) => [kind, where === 'gpu' ? means : 'cpu']);
  return Object.fromEntries([...whole, ...(isSampled ? SAMPLED : []).map((kind) => [kind, 'sample'])]);
}

/** A sentence, to follow the kernel and its launches. */
export function describePlace({ where, reason, workgroups, simulated }: Checked): string {
  if (where === 'cpu') return `On the CPU${reason ? `: ${reason}` : ''}.`;
  const all = plural(workgroups, 'workgroup');
  return simulated > 0
    ? `On the GPU, and ${formatCount(simulated)} of ${all} again on the CPU.`
    : `On the GPU: ${all}.`;
}

export function describeScreen({ adapter }: ScreenUse): string {
  const kinds = (means: Means): string =>
    Object.entries(WHEN_SCREENED)
      .flatMap(([kind, by]) => (by === means ? kind : []))
      .join(', ');
  return (
    `The GPU is ${adapter}. It screens for ${kinds('gpu')}. In those launches the CPU looks for ${kinds('cpu')},` +
    ` and the code rules out ${kinds('code')}.`
  );
}
