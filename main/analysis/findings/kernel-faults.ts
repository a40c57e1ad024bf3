/** Runs launches on the CPU, and looks for what only that can show. kernel/ has a file for each kind of finding. */
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Command } from '../../trace/operations.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { LaunchSetup } from '../../simulator/launch-run.ts';
import { kernelName } from '../../trace/describe.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { cutShort, Sampler, type Admitted, type Omission } from '../execution/sampling.ts';
import { bytesBound, Trial, type TrialInputs } from '../execution/trial.ts';
import { placeOf, type Route } from '../screen/screening.ts';
import { screenedSuspects } from './screened-suspects.ts';
import { Backlog, type Step } from './backlog.ts';
import { storesOf } from './crew/footprint.ts';
import { Foreman, type Needs, type Outcome } from './crew/foreman.ts';
import { examine } from './kernel/examine.ts';
import type { Examined } from './kernel/examined.ts';
import { reportUnusedAxes } from './kernel/grid-axes.ts';
import { reportRedundantAccesses } from './kernel/redundant-access.ts';
import { reportSkippedGrid } from './kernel/skipped-grid.ts';
import { UnwrittenOutputs, type Stores } from './kernel/unwritten-output.ts';
import type { Occurrence } from './ledger.ts';
import { MissingOrder } from './missing-order.ts';
import { withBeginning } from './numbers/beginning.ts';
import { Experiments } from './numbers/experiments.ts';
import type { CheckContext, FindingSource } from './source.ts';

/** A launch that has been started. */
interface Started extends Step {
  /** What it left, if later launches start from that. */
  readonly result?: LaunchSetup;
}

/** How a launch ended: run to its end, or with the reason why not. */
type Ending = { readonly whole: Examined; readonly simulated: number; readonly stores?: Stores } | Omission;

export class KernelFaults implements FindingSource {
  private readonly inputs: LaunchInputs;
  private readonly sampler: Sampler;
  private readonly unwritten: UnwrittenOutputs;
  private readonly lastUse: ReadonlyMap<number, number>;
  private readonly foreman: Foreman | undefined;
  private readonly backlog: Backlog;
  private readonly experiments: Experiments;
  private order: MissingOrder | undefined;
  /** Launches to go until the next look at a kernel's loops, and then until the one after. Its first may be too short to tell. */
  private readonly loopChecks = new WeakMap<Program, { wait: number; interval: number }>();

  constructor(private readonly context: CheckContext) {
    const { catalog, run, ledger, effort, pace, crew } = context;
    const lastUse = (this.lastUse = lastPositions(catalog, run.id));
    this.inputs = new LaunchInputs(catalog, run.id, lastUse);
    this.sampler = new Sampler(catalog, this.inputs, effort, () => pace.tick());
    this.unwritten = new UnwrittenOutputs(catalog, ledger, lastUse);
    this.experiments = new Experiments(context);
    this.foreman = crew && new Foreman(crew);
    this.backlog = new Backlog(crew?.size ?? 1);
    pace.follow(() => this.sampler.fraction);
  }

  async visit(command: Command): Promise<void> {
    const { context, lastUse } = this;
    this.order ??= new MissingOrder(context, lastUse, await screenedSuspects(context, lastUse));
    const started: Started =
      command.launch === null
        ? { bytes: 0, isAway: false, finish: () => this.pass(command) }
        : await this.start(command as LaunchCommand, this.order);
    if (command.status === 'ran') this.inputs.pass(command, started.result);
    await this.backlog.add(started);
  }

  finish(): Promise<void> {
    return this.backlog.drain();
  }

  private async start(launch: LaunchCommand, order: MissingOrder): Promise<Started> {
    const { context, foreman } = this;
    const isUnordered = order.suspects.has(launch.position);
    const stores = this.unwritten.follows(launch);
    const route = await context.screening.route(launch, this.inputs, { isUnordered, stores });
    const needsOf = (inputs: TrialInputs): Needs =>
      route.screened ? { stores: false, result: false } : { stores, result: this.inputs.needsResultOf(inputs) };
    const probed: Occurrence[] = [];
    const admitted = this.sampler.admit(launch, {
      given: route.inputs,
      probe: (trial) => examine({ ...context, ledger: { add: (found) => probed.push(found) } }, launch, trial),
      isDecided: () => probed.some(({ kind, severity }) => severity === 'error' && !context.ledger.maySuppress(kind)),
      cores: (inputs, work) => (foreman && !isUnordered ? foreman.coresFor(inputs, work, needsOf(inputs)) : undefined),
    });
    if ('reason' in admitted) return { bytes: 0, isAway: false, finish: () => this.end(launch, route, admitted) };

    const bytes = bytesBound(admitted.inputs);
    if (!foreman || admitted.cores === undefined) {
      // The order is told of one launch at a time, and a texture changes in place.
      const usesTextures = admitted.inputs.program.memories.some(({ space }) => space === 'texture');
      if (isUnordered || usesTextures) await this.backlog.drain();
      return { bytes, isAway: false, ...this.runHere(launch, route, admitted, order) };
    }
    const needs = needsOf(admitted.inputs);
    const { outcome } = await foreman.start(launch, admitted, needs);
    const { result, isDone } = needs.result ? await outcome : {};
    return {
      bytes,
      isAway: true,
      result: route.screened?.result ?? (isDone && !admitted.inputs.isSample ? result : undefined),
      finish: async () => this.end(launch, route, this.takeOver(launch, route, admitted, await outcome)),
    };
  }

  private runHere(
    launch: LaunchCommand,
    route: Route,
    admitted: Admitted,
    order: MissingOrder,
  ): Pick<Started, 'result' | 'finish'> {
    const found: Occurrence[] = [];
    let examined: Examined | undefined;
    const omission = this.sampler.run(launch, admitted, (trial) => {
      examined = this.examineHere(launch, trial, (occurrence) => found.push(occurrence));
      order.observe(launch, trial);
      this.experiment(examined, found, route, Math.max(examined.run.spent, admitted.estimate));
      return examined.run;
    });
    const whole = examined as Examined;
    return {
      result: route.screened?.result ?? (omission ? undefined : whole.run.setup),
      finish: () => {
        for (const occurrence of found) this.add(launch, occurrence);
        this.end(launch, route, omission ?? { whole, simulated: whole.run.finished });
      },
    };
  }

  private examineHere(launch: LaunchCommand, trial: Trial, add: (occurrence: Occurrence) => void): Examined {
    const examined = examine({ ...this.context, ledger: { add } }, launch, trial);
    reportSkippedGrid(examined);
    reportUnusedAxes(examined);
    const due = this.loopChecks.get(examined.program) ?? { wait: 0, interval: 1 };
    this.loopChecks.set(examined.program, due);
    if (--due.wait <= 0) {
      due.wait = reportRedundantAccesses(examined) ? Infinity : due.interval;
      due.interval *= 2;
    }
    return examined;
  }

  /** With a race, the numbers of one schedule say nothing. */
  private experiment(
    examined: Examined,
    found: readonly Pick<Occurrence, 'kind' | 'severity'>[],
    route: Route,
    work: number,
  ): void {
    if (!found.some(({ kind, severity }) => kind.endsWith('-race') && severity !== 'note'))
      this.experiments.add(examined, work, !!route.screened);
  }

  private takeOver(launch: LaunchCommand, route: Route, admitted: Admitted, outcome: Outcome): Ending {
    const { catalog, ledger } = this.context;
    const { occurrences, finished, footprints } = outcome;
    admitted.settle(outcome, outcome.fault ? 0 : finished, outcome.milliseconds);
    const kernel = catalog.kernel(launch.operation.kernel);
    for (const { example, ...occurrence } of occurrences)
      this.add(launch, { ...occurrence, kernel, example: () => example });
    if (outcome.fault) return this.sampler.explain(launch, outcome.fault);
    const idle = new Trial({ ...admitted.inputs, chosen: [] }, { ...admitted.limits, tick: () => {} });
    const whole = this.examineHere(launch, idle, (occurrence) => ledger.add(occurrence));
    this.experiment(whole, occurrences, route, admitted.estimate);
    if (!outcome.isDone || admitted.inputs.isSample) return cutShort({ workgroups: whole.run.workgroups, finished });
    return { whole, simulated: finished, stores: storesOf(footprints, whole.run) };
  }

  private add({ position }: LaunchCommand, occurrence: Occurrence): void {
    const { catalog, run, ledger } = this.context;
    ledger.add({ ...occurrence, example: () => withBeginning(catalog, run.id, position, occurrence.example()) });
  }

  private end(launch: LaunchCommand, route: Route, ending: Ending): void {
    const { catalog, ledger } = this.context;
    const kernel = kernelName(catalog, launch.operation.kernel);
    if ('reason' in ending) {
      if (launch.status === 'ran') ledger.skip(launch.launch, kernel, ending);
      else ledger.skipRefused(launch, kernel, ending);
      return this.pass(launch);
    }
    const run = { workgroups: ending.whole.run.workgroups, finished: ending.simulated };
    ledger.cover(launch.launch, kernel, placeOf(route, run));
    this.pass(launch, ending.whole, route.screened?.stores ?? ending.stores);
  }

  private pass(command: Command, whole: Examined | null = null, stores?: Stores): void {
    if (command.status !== 'ran') return;
    this.unwritten.pass(command, whole, stores);
    this.order?.pass(command);
  }
}
