/** The one rule for how far an analysis of a run can be believed. */
import type { Finding, Unchecked } from './findings.ts';
import { formatCount, plural } from './format.ts';

export interface Coverage {
  /** The one that was analysed: 1 is the recording. */
  readonly run: number;
  readonly unchecked: readonly Unchecked[];
  /** Whether the run and its recording are. */
  readonly complete: boolean;
  /** How many launches the run has, and how many more were encoded and never submitted. */
  readonly launches: number;
  readonly unsubmitted: number;
  /** Those whose shaders may write buffers, as kernels do. Only a check has a use for them, and it cannot run them. */
  readonly uncheckedRenderPasses?: number;
}

/** Against the same analysis of the recording, so all are empty for that. */
export interface Changes<Item> {
  /** The recording has these, and the run has not. Their lines are those of the recording's code. */
  readonly gone: readonly Item[];
  readonly appeared: readonly Item[];
  /** The recording has these, and too little of the run was examined to call them gone. */
  readonly undecided: readonly Item[];
}

/** A line for each. */
export function describeChanges<Item>(changes: Changes<Item>, describe: (item: Item) => string): string[] {
  const lines = [
    ...changes.gone.map((item) => `Gone: ${describe(item)}`),
    ...changes.undecided.map((item) => `Not seen, but not fully examined: ${describe(item)}`),
    ...changes.appeared.map((item) => `Appeared: ${describe(item)}`),
  ];
  return lines.length > 0 ? lines : ['Nothing is gone, and nothing appeared.'];
}

/** Its reason, with how much was run. */
export function describeOmission({ reason, workgroups, simulated }: Unchecked): string {
  return workgroups > 0 ? `${reason} It ran ${formatCount(simulated)} of ${plural(workgroups, 'workgroup')}.` : reason;
}

export function describeIncomplete(run: number): string {
  return `${run === 1 ? 'the' : `run ${run} or its`} recording is incomplete`;
}

/** What was not examined, as phrases; none if everything was. */
export function gapsIn({
  run,
  unchecked,
  complete,
  launches,
  unsubmitted,
  uncheckedRenderPasses = 0,
}: Coverage): string[] {
  const skipped = unchecked.reduce((sum, { count }) => sum + count, 0);
  return [
    skipped > 0 && `${plural(skipped, 'launch', 'launches')} unchecked`,
    uncheckedRenderPasses > 0 &&
      `${plural(uncheckedRenderPasses, 'render pass', 'render passes')} that may write buffers unchecked`,
    unsubmitted > 0 && `${plural(unsubmitted, 'launch', 'launches')} never submitted`,
    launches === 0 && `${run === 1 ? 'the recording' : `run ${run}`} has no launch`,
    !complete && describeIncomplete(run),
  ].filter((gap) => gap !== false);
}

/** Null when there is no error and no warning, but something was not examined. */
export function hasPassed(findings: readonly Finding[], coverage: Coverage): boolean | null {
  if (findings.some(({ severity }) => severity !== 'note')) return false;
  return gapsIn(coverage).length === 0 ? true : null;
}
