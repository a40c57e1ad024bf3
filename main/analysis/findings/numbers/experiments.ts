/** Runs a few workgroups of a few launches of each kernel again, to see what their numbers depend on and what they waste. */
import { atomicRoles } from '../../../ir/lowered/atomic-roles.ts';
import type { Program } from '../../../ir/lowered/program.ts';
import { KernelFault } from '../../../simulator/launch-run.ts';
import { kernelName } from '../../../trace/describe.ts';
import { RunContents } from '../../buffers/moments.ts';
import { countChosen, type Trial } from '../../execution/trial.ts';
import { WarpCounter } from '../../execution/warp-counts.ts';
import type { Examined } from '../kernel/examined.ts';
import { LEAST_THREADS, reportWaste } from '../kernel/waste.ts';
import type { CheckContext } from '../source.ts';
import { reportDriverMismatch } from './driver-mismatch.ts';
import { reportLaneOrder, reportSubnormals, reportWaits, reportWeakExchanges, Subnormals } from './portability.ts';
import { Precision, reportPrecision } from './precision.ts';
import { Sample } from './sample.ts';
import { FirstReads, reportStaleInputs } from './stale-inputs.ts';
import { reportWraps, Wraps } from './wraps.ts';

/** In operations, each of which takes some fifty times as long when it is watched. */
const GRANT = { first: 3e6, eachKernel: 1e5, ofWork: 1 / 300 };
/** The work of screened launches earns a grant too, up to this much, since it took next to no time. */
const SCREENED_WORK = { eachLaunch: 3e9, inAll: 6e9 };
/** Only a kernel's first workgroup may draw on this part of the allowance. */
const RESERVE = 2e6;
/** One that is longer gives no more news than that of a shorter one. */
const MOST_WORK = 5e7;
/** A launch whose recorded output has fresh NaNs runs again whole, if it is no longer than this. */
const MOST_RERUN = 1e9;

/** Infinity for one that is too long for any experiment. */
function workOfFirst(whole: Trial): number {
  try {
    return whole.aside({ chosen: [0] }, { budget: Infinity, workLimit: MOST_WORK }).run().spent;
  } catch (error) {
    if (error instanceof KernelFault) return Infinity;
    throw error;
  }
}

export class Experiments {
  private allowance = GRANT.first;
  private screenedWork = SCREENED_WORK.inAll;
  /** How many launches of each have been seen, and how often its output has been looked into. */
  private readonly kernels = new WeakMap<
    Program,
    { launches: number; reruns: number; isCounted: boolean; isSampled: boolean; firstWork?: number }
  >();
  private readonly contents: RunContents;

  constructor(private readonly context: CheckContext) {
    this.contents = new RunContents(context.catalog.trace, context.run.id);
  }

  /** Takes each launch that ran to its end and has no race. `simulated` is what it took, in operations. */
  add(examined: Examined, simulated: number, isScreened: boolean): void {
    const { program, trial: whole } = examined;
    const seen = this.kernels.get(program) ?? { launches: 0, reruns: 0, isCounted: false, isSampled: false };
    this.kernels.set(program, seen);
    const count = countChosen({ ...whole.inputs, chosen: undefined });
    // What earlier kernels overdrew is not held against a new one.
    if (seen.launches === 0) this.allowance = Math.max(0, this.allowance) + GRANT.eachKernel;
    this.allowance += GRANT.ofWork * simulated;
    // The first, the second, the fourth and so on.
    if (count === 0 || whole.written.length === 0 || !Number.isInteger(Math.log2(++seen.launches))) return;

    const work = isScreened ? count * (seen.firstWork ??= workOfFirst(whole)) : simulated;
    if (isScreened && work <= count * MOST_WORK) {
      const earning = Math.min(work, SCREENED_WORK.eachLaunch, this.screenedWork);
      this.screenedWork -= earning;
      this.allowance += GRANT.ofWork * earning;
    }
    const { catalog, ledger, effort } = this.context;
    try {
      const afford = (): boolean => (effort.full || work < MOST_RERUN) && seen.reruns++ < 2;
      reportDriverMismatch(examined, catalog, this.contents, afford);
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
    }
    if (seen.launches === 1) reportWaits(examined, work / count);
    seen.isCounted ||= this.tryCounting(examined, count, work / count);

    const each = Math.max(1, work / count);
    const spare = Math.min(effort.full ? Infinity : this.allowance - RESERVE, MOST_WORK);
    const isOwed = !seen.isSampled && each <= Math.min(this.allowance, MOST_WORK);
    if (this.trySample(examined, count, each, Math.max(Math.floor(spare / each), Number(isOwed))))
      seen.isSampled = true;
    ledger.sample(kernelName(catalog, examined.command.operation.kernel), seen.isSampled);
  }

  /** In a workgroup from the middle, since those at the edges have idle threads. Gives whether it was tried. */
  private tryCounting(examined: Examined, count: number, each: number): boolean {
    const { program, trial: whole, run } = examined;
    if (count * run.size < LEAST_THREADS || each > MOST_WORK || atomicRoles(program).pollingLoops.size > 0)
      return false;
    const [x, y, z] = whole.inputs.grid;
    const chosen = [((x - 1) >> 1) + x * (((y - 1) >> 1) + y * ((z - 1) >> 1))];
    const trial = whole.aside({ chosen }, { workLimit: MOST_WORK });
    const observer = new WarpCounter(program);
    try {
      trial.run({ flavour: observer.flavour, observer });
      observer.settle();
      reportWaste(examined, observer);
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
    }
    return true;
  }

  /** `each` is a workgroup's work. Gives whether any ran. */
  private trySample(examined: Examined, count: number, each: number, affordable: number): boolean {
    const { catalog, run } = this.context;
    const { program, trial: whole } = examined;
    const strayed = Array.from(examined.run.host.strays.values(), ({ workgroup }) => workgroup);
    const flagged = whole.inputs.isSample ? [] : (whole.inputs.chosen ?? []);
    const polls = atomicRoles(program).pollingLoops.size > 0;
    // One that polls may wait for those before it, or for all.
    const wanted = polls ? [0] : [count - 1, 0, ...strayed.slice(0, 1), ...flagged.slice(0, 1)];
    const chosen = [...new Set(wanted)].slice(0, affordable).sort((a, b) => a - b);
    if (chosen.length === 0) return false;
    const workLimit = Math.min(MOST_WORK, GRANT.eachKernel + 4 * (polls ? 1 : count) * each);
    const trial = whole.aside({ chosen, isSample: false }, { budget: Infinity, workLimit });
    const sample = new Sample(examined, trial);
    const watchers = [
      new Wraps(sample),
      new Precision(sample),
      new Subnormals(sample),
      new FirstReads(sample),
    ] as const;
    const didRun = !!sample.run(...watchers);
    if (didRun) {
      reportWraps(sample, watchers[0]);
      reportPrecision(sample, watchers[1]);
      reportSubnormals(sample, watchers[2]);
      reportStaleInputs(sample, watchers[3], catalog, run.id);
      reportWeakExchanges(sample);
      reportLaneOrder(sample);
    }
    this.allowance -= trial.spent - trial.copying;
    return didRun;
  }
}
