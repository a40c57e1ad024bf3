/** The one rule for how far an analysis of a recording can be believed. */
import type { Finding, Unchecked } from './findings.ts';
import { plural } from './format.ts';

export interface Coverage {
  readonly unchecked: readonly Unchecked[];
  /** Whether the recording is. */
  readonly complete: boolean;
  /** How many launches the recording has, and how many more were encoded and never submitted. */
  readonly launches: number;
  readonly unsubmitted: number;
}

/** What was not examined, as phrases; none if everything was. */
export function gapsIn({ unchecked, complete, launches, unsubmitted }: Coverage): string[] {
  const skipped = unchecked.reduce((sum, { count }) => sum + count, 0);
  return [
    skipped > 0 && `${plural(skipped, 'launch', 'launches')} unchecked`,
    unsubmitted > 0 && `${plural(unsubmitted, 'launch', 'launches')} never submitted`,
    launches === 0 && 'the recording has no launch',
    !complete && 'the recording is incomplete',
  ].filter((gap) => gap !== false);
}

/** Null when there is no error and no warning, but something was not examined. */
export function hasPassed(findings: readonly Finding[], coverage: Coverage): boolean | null {
  if (findings.some(({ severity }) => severity !== 'note')) return false;
  return gapsIn(coverage).length === 0 ? true : null;
}
