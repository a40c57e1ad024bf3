/**
 * Every thread of a workgroup has to reach the same barrier, even one that has nothing left to do. Most GPUs stop waiting
 * for a thread that has ended, so that case is a warning.
 */
import { formatCount } from '../../../../shared/format.ts';
import type { Span } from '../../../ir/source.ts';
import type { Observer } from '../../../simulator/flavour.ts';
import { KernelFault } from '../../../simulator/launch-run.ts';
import type { Divergence } from '../../../simulator/workgroup.ts';
import { capitalized, listed, type Examined } from './examined.ts';

const MOST_LISTED = 3;
/** Of one thread, between two barriers. */
const MOST_STEPS = 100_000;

/** Such as "threads 0 to 15 and 32". */
function describeThreads(examined: Examined, threads: readonly number[]): string {
  const name = (thread: number): string => examined.describeLocal(thread);
  const firsts = threads.filter((thread, i) => threads[i - 1] !== thread - 1);
  const lasts = threads.filter((thread, i) => threads[i + 1] !== thread + 1);
  const runs = firsts
    .slice(0, MOST_LISTED)
    .map((first, i) => (first === lasts[i] ? name(first) : `${name(first)} to ${name(lasts[i] ?? first)}`));
  const others = threads.length - 1 - threads.indexOf(lasts[runs.length - 1] ?? 0);
  return `${threads.length > 1 ? 'threads' : 'thread'} ${listed(others > 0 ? [...runs, `${formatCount(others)} more`] : runs)}`;
}

/** The last statement that a thread of each side ran alike. */
function branchOf({ trial }: Examined, { workgroup, waiting, absent }: Divergence): Span | undefined {
  const paths = new Map([waiting[0], absent[0]].map((thread) => [thread, [] as number[]]));
  const observer: Observer = {
    wantsValues(step, thread) {
      const path = paths.get(thread);
      if (path && path.length < MOST_STEPS) path.push(step);
      return false;
    },
    barrier() {
      if (run.divergences.size === 0) for (const path of paths.values()) path.length = 0;
    },
  };
  const run = trial.start({ firstWorkgroup: workgroup, observer, flavour: { observesSteps: true } });
  try {
    run.step();
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
  }
  const [own = [], other = []] = paths.values();
  const barrier = [...run.divergences.values()][0]?.barrier.span;
  const end = own.findIndex((step) => run.compiled.steps[step]?.span.start === barrier?.start);
  // Threads may part and meet again before the branch that counts, so this looks back from the barrier.
  const shared = new Set(other);
  return run.compiled.steps[own.slice(0, end < 0 ? undefined : end).findLast((step) => shared.has(step)) ?? -1]?.span;
}

function describe(examined: Examined, divergence: Divergence): string {
  const { workgroup, barrier, waiting, absent, elsewhere } = divergence;
  const line = (span: Span): number => examined.locate(span).line;
  const verb = (threads: readonly number[], stem: string): string => (threads.length > 1 ? stem : `${stem}s`);
  const where = examined.run.workgroups > 1 ? `In ${examined.describeWorkgroup(workgroup)}, ` : '';
  const instead = !elsewhere
    ? `${verb(absent, 'end')} without reaching it`
    : elsewhere.span.start === barrier.span.start
      ? `${verb(absent, 'get')} there through another call`
      : `${verb(absent, 'wait')} at the one at line ${line(elsewhere.span)}`;
  const branch = branchOf(examined, divergence);
  const sentences = [
    `${where}${describeThreads(examined, waiting)} ${verb(waiting, 'wait')} at the barrier at line ${line(barrier.span)}, and ${describeThreads(examined, absent)} ${instead}.`,
    branch && `They part at line ${line(branch)}.`,
    elsewhere
      ? 'That is undefined: a GPU may hang, or take the two barriers for one.'
      : 'That is undefined: most GPUs stop waiting for a thread that has ended, but some hang or let the others through early.',
    'Let every thread reach the barrier, and put only the work under the condition.',
  ];
  return capitalized(sentences.filter(Boolean).join(' '));
}

/** Once threads are out of step, they are at every later barrier too, so a launch gives one finding. */
export function reportDivergentBarriers(examined: Examined): void {
  const all = [...examined.run.divergences.values()];
  const worst = all.find(({ elsewhere }) => elsewhere) ?? all[0];
  if (!worst) return;
  examined.report({
    kind: 'divergent-barrier',
    severity: worst.elsewhere ? 'error' : 'warning',
    memory: null,
    variable: null,
    count: all.reduce((sum, { count }) => sum + count, 0),
    spans: all.flatMap(({ barrier, elsewhere }) => (elsewhere ? [barrier.span, elsewhere.span] : barrier.span)),
    example: () => ({
      message: describe(examined, worst),
      thread: examined.threadRef({ workgroup: worst.workgroup, thread: worst.absent[0] ?? 0 }),
    }),
  });
}
