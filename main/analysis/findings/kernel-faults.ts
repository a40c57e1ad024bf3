/** Runs launches on the CPU, and looks for what only that can show. kernel/ has a file for each kind of finding. */
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Command } from '../../trace/operations.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { undefinedMemories } from '../../simulator/leftovers.ts';
import { kernelName } from '../../trace/describe.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { findRaces } from '../execution/race-detector.ts';
import { CUT_SHORT, Sampler, type Omission } from '../execution/sampling.ts';
import type { Trial } from '../execution/trial.ts';
import type { Screened } from '../screen/screen.ts';
import { placeOf } from '../screen/screening.ts';
import { screenedSuspects } from '../screen/suspects.ts';
import { reportDivergentBarriers } from './kernel/divergent-barrier.ts';
import { Examined } from './kernel/examined.ts';
import { reportNanOrigins } from './kernel/nan-origin.ts';
import { reportOutOfBounds } from './kernel/out-of-bounds.ts';
import { reportRaces } from './kernel/races.ts';
import { reportRedundantAccesses } from './kernel/redundant-access.ts';
import { reportSkippedGrid } from './kernel/skipped-grid.ts';
import { raceFreeSubgroupSize, reportSubgroupSize } from './kernel/subgroup-size.ts';
import { reportUninitializedReads } from './kernel/uninitialized-read.ts';
import { UnwrittenOutputs } from './kernel/unwritten-output.ts';
import { MissingOrder } from './missing-order.ts';
import type { CheckContext, FindingSource } from './source.ts';

export class KernelFaults implements FindingSource {
  private readonly inputs: LaunchInputs;
  private readonly sampler: Sampler;
  private readonly unwritten: UnwrittenOutputs;
  private readonly lastUse: ReadonlyMap<number, number>;
  private order: MissingOrder | undefined;
  /** Launches to go until the next look at a kernel's loops, and then until the one after. Its first may be too short to tell. */
  private readonly loopChecks = new WeakMap<Program, { wait: number; interval: number }>();

  constructor(private readonly context: CheckContext) {
    const { catalog, run, ledger, effort, pace } = context;
    const lastUse = (this.lastUse = lastPositions(catalog, run.id));
    this.inputs = new LaunchInputs(catalog, run.id, lastUse);
    this.sampler = new Sampler(catalog, this.inputs, effort, () => pace.tick());
    this.unwritten = new UnwrittenOutputs(catalog, ledger, lastUse);
  }

  async visit(command: Command): Promise<void> {
    const { context, lastUse } = this;
    const { catalog, ledger, screening } = context;
    const order = (this.order ??= new MissingOrder(context, lastUse, await screenedSuspects(context, lastUse)));
    let whole = null as Examined | null;
    let screened: Screened | undefined;
    if (command.launch !== null) {
      const launch = command as LaunchCommand;
      const needs = { isUnordered: order.suspects.has(launch.position), stores: this.unwritten.follows(launch) };
      const route = await screening.route(launch, this.inputs, needs);
      screened = route.screened;
      const examine = (trial: Trial): Omission | undefined => {
        const examined = this.examine(launch, trial);
        order.observe(launch, trial);
        if (examined.run.isDone) whole = examined;
        return whole ? undefined : CUT_SHORT;
      };
      const omission = this.sampler.attempt(launch, examine, route.inputs);
      const kernel = kernelName(catalog, launch.operation.kernel);
      if (omission) ledger.skip(launch.launch, kernel, omission);
      else if (whole) ledger.cover(launch.launch, kernel, placeOf(route, whole.run));
    }
    if (command.status !== 'ran') return;
    this.inputs.pass(command, screened?.result ?? whole?.run.setup);
    this.unwritten.pass(command, whole, screened?.stores);
    order.pass(command);
  }

  private examine(command: LaunchCommand, trial: Trial): Examined {
    const run = trial.run({ flavour: { screens: true, tracked: undefinedMemories(trial.inputs) } });
    const examined = new Examined(this.context, command, trial, run);
    const races = findRaces(trial, run);
    const hasRace = races.some(({ isSameValue }) => !isSameValue);
    const raceFreeSize = hasRace ? raceFreeSubgroupSize(examined) : undefined;
    reportRaces(examined, races, raceFreeSize);
    reportDivergentBarriers(examined);
    reportUninitializedReads(examined, races);
    reportSkippedGrid(examined);
    reportOutOfBounds(examined);
    reportNanOrigins(examined);
    // A race makes the result change with any schedule, unless the size is what causes the race.
    if (!hasRace || raceFreeSize) reportSubgroupSize(examined);
    this.checkLoops(examined);
    return examined;
  }

  private checkLoops(examined: Examined): void {
    const due = this.loopChecks.get(examined.program) ?? { wait: 0, interval: 1 };
    this.loopChecks.set(examined.program, due);
    if (--due.wait > 0) return;
    due.wait = reportRedundantAccesses(examined) ? Infinity : due.interval;
    due.interval *= 2;
  }
}
