/** What `check` reports. docs/findings.md explains each kind. */
import type { Checked, ScreenUse } from './checked.ts';
import type { Changes, Coverage } from './coverage.ts';
import type { Scalar } from './data-type.ts';
import type { CallSite, Grid } from './model.ts';
import type { Range } from './ranges.ts';
import type { UnorderedPair } from './synchronization.ts';
import type { TestRef } from './tests.ts';

export const FINDING_KINDS = [
  'overwritten-upload',
  'missing-barrier',
  'missing-wait',
  'aliased-binding',
  'validation-error',
  'layout-mismatch',
  'workgroup-race',
  'storage-race',
  'divergent-barrier',
  'uninitialized-read',
  'out-of-bounds',
  'nan-origin',
  'infinity-origin',
  'precision-loss',
  'integer-overflow',
  'driver-mismatch',
  'subgroup-size-dependence',
  'unused-grid-axis',
  'portability',
  'stale-input',
  'unwritten-output',
  'redundant-access',
  'uncoalesced-access',
  'bank-conflict',
  'divergent-branch',
  'atomic-contention',
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];
export type Severity = 'error' | 'warning' | 'note';

export interface SourceLine {
  readonly line: number;
  readonly column: number;
  /** The whole line. */
  readonly text: string;
}

/** A place in the kernel's source. */
export interface FindingLocation extends SourceLine {
  /** Only for a pipeline test. `test` and a language's name are lines of its file, and `generated` of the WGSL made of it. */
  readonly source?: string;
  /** For a line in another language than the kernel's code. */
  readonly generated?: SourceLine;
}

/** The place in the code that ran, if it has one there. */
export function inKernel(location: FindingLocation): SourceLine | undefined {
  return location.source === 'test' ? undefined : (location.generated ?? location);
}

/** Says which text a line number counts in, where there are two. */
export function describeLine({ line, source }: FindingLocation): string {
  if (!source || source === 'test') return `Line ${line}`;
  return `${source === 'generated' ? 'WGSL' : source.toUpperCase()} line ${line}`;
}

/** Whether it is a line of a pipeline test's file, and not of the kernel's code. */
export function isInTestFile({ source }: Pick<FindingLocation, 'source'>): boolean {
  return source !== undefined && source !== 'generated';
}

/** A call of the program's that has a part in a finding. */
export interface FindingSite {
  /** Such as "uploaded at" or "overwritten at". */
  readonly role: string;
  readonly site: CallSite;
}

export interface LaidField extends Range {
  readonly name: string;
  /** Null for padding. */
  readonly scalar: Scalar | null;
  /** It is what the finding is about. */
  readonly faulty: boolean;
}

/** The same bytes as the host and as the kernel lay them out. Offsets count from the start of the buffer. */
export interface LayoutPicture {
  readonly range: Range;
  /** The buffer's bytes in `range` at the launch; null if they are not in the trace. */
  readonly bytes: readonly number[] | null;
  readonly host: { readonly title: string; readonly fields: readonly LaidField[] };
  readonly kernel: { readonly title: string; readonly fields: readonly LaidField[] };
}

/** One thread of a launch, by its `workgroup_id` and `local_invocation_id`. */
export interface ThreadRef {
  readonly workgroup: Grid;
  readonly local: Grid;
}

export interface RacingAccess extends ThreadRef {
  readonly line: number;
  readonly action: 'reads' | 'writes' | 'atomically reads' | 'atomically writes' | 'atomically updates';
}

/** Two racing threads, and the barriers around them. */
export interface RacePicture {
  /** Such as `slots[3]`. */
  readonly element: string;
  /** In the order of the code. */
  readonly accesses: readonly [RacingAccess, RacingAccess];
  /** How many there are along each axis. A report that an older version kept has none. */
  readonly extent?: { readonly workgroups: Grid; readonly threads: Grid };
  /** All of the kernel's. Even one that `ordersThis` memory in this workgroup did not come between these two accesses. */
  readonly barriers: readonly {
    readonly line: number;
    readonly name: string;
    readonly ordersThis: boolean;
    /** Why it does not. One is `skipped` if the workgroup never came to it. */
    readonly lack: 'other-workgroup' | 'other-memory' | 'subgroup-only' | 'skipped' | null;
  }[];
  /** Null when no barrier can help. `wraps`: `beforeLine` is in the loop's next iteration. */
  readonly missing: {
    readonly name: string;
    readonly afterLine: number;
    readonly beforeLine: number;
    readonly wraps: boolean;
  } | null;
  /** From this size on, the racing threads always share a subgroup. */
  readonly hiddenFromSubgroupSize: number | null;
}

/** The suppression that hides one finding and no other. Null matches anything, and an empty name only the lack of one. */
export interface FindingScope {
  readonly kind: FindingKind;
  readonly kernel: string | null;
  readonly buffer: string | null;
  readonly variable: string | null;
  /** Text in the message, with `*` for any. */
  readonly message: string | null;
}

export interface Finding {
  readonly kind: FindingKind;
  readonly severity: Severity;
  /** What happened, with one concrete example, and what to change. */
  readonly message: string;
  /** The launch of the example; null when no launch is involved. */
  readonly launch: number | null;
  readonly kernel: string | null;
  /** The buffer's label, or `#id` if it has none. */
  readonly buffer: string | null;
  /** The kernel's name for the memory. */
  readonly variable: string | null;
  /** How many times it happened. */
  readonly count: number;
  readonly locations: readonly FindingLocation[];
  /** The bytes of the example, and the slot that binds them in `launch`. */
  readonly element: (Range & { readonly buffer: number; readonly slot: Slot | null }) | null;
  readonly sites: readonly FindingSite[];
  /** Under a test runner, the first 100 tests in which it happened. The example's comes first. */
  readonly tests: readonly TestRef[];
  readonly picture: LayoutPicture | null;
  /** The values behind it, as the rows of a table. */
  readonly facts: readonly (readonly [name: string, value: string])[];
  /** The thread of the example, to debug. */
  readonly thread: ThreadRef | null;
  readonly race: RacePicture | null;
  /** The first pairs of commands that lack a barrier or a wait. */
  readonly unordered: readonly UnorderedPair[];
  readonly scope: FindingScope;
}

export interface Slot {
  readonly group: number;
  readonly binding: number;
}

export interface Unchecked {
  /** The first launch that it applies to. */
  readonly launch: number;
  readonly count: number;
  readonly kernel: string;
  readonly reason: string;
  /** A full check would go further. */
  readonly sampled: boolean;
  /** Where only some were run: how many workgroups these launches have, and how many of them that was. Otherwise 0. */
  readonly workgroups: number;
  readonly simulated: number;
}

export interface CheckReport extends Coverage, Changes<Finding> {
  /** It was asked to take as long as it needs. */
  readonly full: boolean;
  /** False with an error or a warning; null without one, if something was not examined. */
  readonly passed: boolean | null;
  /** Errors first, then by launch. */
  readonly findings: readonly Finding[];
  readonly suppressed: readonly (Finding & { readonly reason: string; readonly file: string })[];
  readonly checked: readonly Checked[];
  /** Null unless a launch was offered to a GPU. */
  readonly screen: ScreenUse | null;
  /** The suppressions file that takes new entries. It may not exist yet. */
  readonly suppressionsFile: string;
  /** Such as a suppression that matches nothing, or a layout for a label that no buffer has. */
  readonly remarks: readonly string[];
}

/** Findings are sent anew with each report, so one is known again by its scope. */
export function isSameScope(a: FindingScope, b: FindingScope | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
