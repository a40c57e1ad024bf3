/** What `fix` reports. docs/fixing.md explains it. */
import type { Coverage } from './coverage.ts';
import type { Finding, FindingKind } from './findings.ts';
import { formatFrame } from './format.ts';
import type { CallSite, ObjectRef } from './model.ts';

/** In the order in which they are mended, since the proof of each needs those before it gone. */
export const FIX_FAMILIES = {
  race: ['workgroup-race', 'storage-race'],
  bounds: ['out-of-bounds'],
  upload: ['overwritten-upload'],
  wait: ['missing-wait'],
  barrier: ['missing-barrier'],
  speed: ['redundant-access'],
} as const satisfies Record<string, readonly FindingKind[]>;

export type FixFamily = keyof typeof FIX_FAMILIES;

/** Undefined for a finding that no fix is sought for. Correct code can have the other notes. */
export function familyOf({ kind, severity }: Pick<Finding, 'kind' | 'severity'>): FixFamily | undefined {
  const families = Object.keys(FIX_FAMILIES) as FixFamily[];
  const family = families.find((each) => (FIX_FAMILIES[each] as readonly FindingKind[]).includes(kind));
  return severity !== 'note' || family === 'speed' ? family : undefined;
}

export interface CallToAdd {
  readonly code: string;
  /** Such as "launch" or "upload". */
  readonly before: string;
  readonly site: CallSite | null;
}

export interface Fix {
  /** Those of the first of `findings`. */
  readonly kind: FindingKind;
  readonly kernel: string | null;
  /** The recording's that it is for. */
  readonly findings: readonly Finding[];
  readonly proven: boolean;
  /** What it changes, or else why there is none and what must change. */
  readonly change: string;
  /** What was tried, and what came of it. */
  readonly proof: string;
  /** A unified diff from the shader as the fixes before this one left it. */
  readonly patch: string | null;
  /** The whole shader after it. Null for a change to the host, and for a binary module that carries no source. */
  readonly code: string | null;
  /** The recording's, if the fix changes a shader. */
  readonly module: ObjectRef | null;
  readonly calls: readonly CallToAdd[];
  /** Of the kernel's median launch, for a fix that is for speed. */
  readonly speedup: number | null;
  /** The replay with this fix and the proven ones before it, which is kept if it is proven. */
  readonly run: number | null;
}

export interface FixReport extends Coverage {
  readonly fixes: readonly Fix[];
  /** False if an error or a warning has no proven fix; else null if something was not examined. */
  readonly mended: boolean | null;
}

export interface AppliedFix {
  readonly shader: string;
  /** Null if none was changed, and then `problem` says why. */
  readonly file: string | null;
  readonly problem: string | null;
}

export function headlineOfFix({ proven, patch, calls }: Fix): string {
  return proven ? 'Proven fix' : patch !== null || calls.length > 0 ? 'A candidate, not proven' : 'No fix';
}

export function describeCallPlace({ before, site }: CallToAdd): string {
  return site
    ? `Before each ${before} at ${site.stack.slice(0, 3).map(formatFrame).join(', from ')}, add:`
    : `Before each ${before}, add:`;
}
