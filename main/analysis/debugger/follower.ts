/** Runs a launch until one workgroup ends, and tells a listener what one of its threads does. */
import { MOST_STEPS, type DebugRequest, type Effect } from '../../../shared/debugger.ts';
import { formatCount } from '../../../shared/format.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { Observer, Print, SourceStep } from '../../simulator/flavour.ts';
import type { ThreadId } from '../../simulator/host.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import { undefinedMemories } from '../../simulator/leftovers.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Barrier, Memory, AccessSite } from '../../ir/lowered/program.ts';
import { locate, type Span } from '../../ir/source.ts';
import type { Trial } from '../execution/trial.ts';
import { describeAccess } from './effects.ts';
import { printedText } from './printf.ts';

export interface ThreadListener {
  /** The thread is about to run a statement. Gives whether to call `values`, or `stop` to end the run. */
  step(number: number, step: SourceStep): boolean | 'stop';
  values?(step: SourceStep, registers: readonly (ScalarValue | null)[], workgroup: Workgroup): void;
  /**
   * Describing an effect costs time, so it is left to the listener.
   *
   * @param depth That of its statement, which is less than the last step's once a call has returned.
   */
  effect(line: number, depth: number, describe: () => Effect): void;
  /** By any thread of the workgroup. */
  workgroupWrite?(memory: number, offset: number, thread: number, line: number): void;
}

export interface Followed {
  readonly run: LaunchRun;
  /** For each step, its index in `run.compiled.steps`. */
  readonly steps: number[];
  readonly cutShort: string | null;
}

/** Unwinds the generated code. */
class Stop extends Error {}

export function follow(
  trial: Trial,
  followed: ThreadId,
  { seed, inTurn }: Pick<DebugRequest, 'seed' | 'inTurn'>,
  listener: ThreadListener,
): Followed {
  const { sites, memories, kernel } = trial.program;
  const lineOf = ({ start }: Span): number => locate(kernel.source, start).line;
  const siteLines = sites.map(({ span }) => lineOf(span));
  const steps: number[] = [];
  let cutShort: string | null = null;
  let workgroup: Workgroup | null = null;
  /** -1 while another workgroup runs. */
  let own = -1;

  const observer: Observer = {
    enter(entered) {
      workgroup = entered.index === followed.workgroup ? entered : null;
      own = workgroup ? followed.thread : -1;
    },
    wantsValues(step, thread) {
      if (thread !== own) return false;
      if (steps.length === MOST_STEPS) {
        cutShort = `Only the first ${formatCount(MOST_STEPS)} steps are shown. The thread was still running, and may be in an endless loop.`;
        throw new Stop();
      }
      const answer = listener.step(steps.push(step) - 1, run.compiled.steps[step] as SourceStep);
      if (answer === 'stop') throw new Stop();
      return answer;
    },
    step: (step, _, registers) =>
      listener.values?.(run.compiled.steps[step] as SourceStep, registers, workgroup as Workgroup),
    access(id, thread, cell, offset) {
      if (!workgroup) return;
      const [site, line] = [sites[id] as AccessSite, siteLines[id] as number];
      const memory = site.memory as Memory;
      if (site.kind !== 'load' && memory.space === 'workgroup')
        listener.workgroupWrite?.(memory.id, cell, thread, line);
      if (thread === own) hearAccess(site, offset, line);
    },
    print(id, thread, values) {
      if (thread === own) hearPrint(run.compiled.prints[id] as Print, values);
    },
    barrier(barrier) {
      if (workgroup) hearBarrier(barrier);
    },
    subgroupBarrier(barrier, threads) {
      if (threads.includes(own)) hearBarrier(barrier);
    },
  };
  const hearBarrier = ({ span, name }: Barrier): void => {
    const line = lineOf(span);
    listener.effect(line, run.compiled.steps[steps.at(-1) ?? 0]?.depth ?? 0, () => ({ kind: 'barrier', line, name }));
  };
  const hearPrint = (print: Print, values: readonly ScalarValue[]): void => {
    const line = lineOf(print.span);
    listener.effect(line, print.depth, () => ({ kind: 'prints', line, text: printedText(print, values) }));
  };
  // Apart from `access`, which would otherwise make a closure's scope for every thread's every access.
  const hearAccess = (site: AccessSite, offset: number, line: number): void =>
    listener.effect(line, site.callers.length, () => describeAccess(run, site, offset, line));

  const observed = memories.filter(({ space }) => space !== 'local' && space !== 'constant').map(({ id }) => id);
  const firstWorkgroup = inTurn ? undefined : followed.workgroup;
  const flavour = { observesSteps: true, observesPrints: true, observed, tracked: undefinedMemories(trial.inputs) };
  const run = trial.start({ seed, firstWorkgroup, observer, flavour });

  // Only the host hears the thread and the index of an access out of bounds.
  const stray = run.host.stray.bind(run.host);
  run.host.stray = (id, thread, index, limit) => {
    const [{ kind, name: variable, callers }, line] = [sites[id] as AccessSite, siteLines[id] as number];
    if (thread === own)
      listener.effect(line, callers.length, () => ({
        kind: 'out-of-bounds',
        line,
        isRead: kind === 'load',
        variable,
        index,
        limit,
      }));
    return stray(id, thread, index, limit);
  };

  try {
    for (let hasEnded = false; !hasEnded; trial.limits.tick()) {
      const { finished } = run;
      run.step();
      hasEnded = own >= 0 && run.finished > finished;
    }
  } catch (error) {
    if (error instanceof KernelFault && steps.length > 0) cutShort = `The workgroup stopped here: ${error.message}.`;
    else if (!(error instanceof Stop)) throw error;
  }
  return { run, steps, cutShort };
}
