/** Chooses which launches an analysis runs, and which of their workgroups. */
import type { Unchecked } from '../../../shared/findings.ts';
import type { Grid } from '../../../shared/model.ts';
import { DEFAULT_WORK_LIMIT } from '../../../shared/replay.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { KernelFault, OutOfWork, type LaunchRun } from '../../simulator/launch-run.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { ShaderError } from '../../ir/error.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { Budget, LAUNCH_WEIGHT, type Series } from './budget.ts';
import { MissingInput, type LaunchInputs } from './launch-inputs.ts';
import { BYTE_WEIGHT, bytesBound, countChosen, Trial, type TrialInputs, type TrialLimits, type Work } from './trial.ts';
import { sampleWorkgroups } from './workgroup-sample.ts';

export const DEFAULT_SECONDS = 60;
const QUICK_WORK_LIMIT = 3e9;
/** A kernel that ran out of work gets a tenth as much each time that it does so again, down to this. */
const LEAST_WORK_LIMIT = 1e6;
/** With fewer workgroups, to try one first would cost too large a share. */
const LEAST_PROBED = 4;
/** The last workgroup and the first. */
const LEAST_SAMPLE = 2;
/** Of its allowance, for a launch that cannot run whole and is known to fail: more of it would mostly find the same again. */
const DECIDED_SHARE = 1 / 30;

export interface Effort {
  /** Runs every launch to its end, however long that takes. */
  readonly full: boolean;
  /** Otherwise, about how long it may take. */
  readonly seconds?: number;
  readonly workLimit?: number;
}

/** Why a launch was not examined, or not to its end. */
export type Omission = Pick<Unchecked, 'reason' | 'sampled'> & Partial<Pick<Unchecked, 'workgroups' | 'simulated'>>;

const SAMPLED: Omission = { reason: 'Left out to keep this quick; a full check (`--full`) runs it.', sampled: true };

export function cutShort({ workgroups, finished }: Pick<LaunchRun, 'workgroups' | 'finished'>): Omission {
  const reason = 'Only some workgroups were run, to keep this quick; a full check (`--full`) runs all.';
  return { reason, sampled: true, workgroups, simulated: finished };
}

export interface Method {
  /** Does to one workgroup what the analysis will do to all. */
  probe(trial: Trial): void;
  /** Whether what that showed decides the verdict. */
  isDecided?(): boolean;
  /** How many cores would share so much work, unless it stays in this thread. */
  cores?(inputs: TrialInputs, work: number): number | undefined;
  /** If they have been read, with the workgroups to run. If they choose none, the launch costs nothing of the budget. */
  readonly given?: TrialInputs;
  /** A sample of its workgroups would be of no use. */
  readonly needsAll?: boolean;
}

export interface Admitted {
  readonly inputs: TrialInputs;
  readonly limits: TrialLimits;
  /** In operations; 0 if it is not known. */
  readonly estimate: number;
  readonly cores: number | undefined;
  /** Says how many operations it has done so far. */
  advance(operations: number): void;
  /** Says what it took, and how many workgroups ran. */
  settle(work: Work, finished: number, milliseconds: number): void;
}

export class Sampler {
  private readonly budget: Budget;
  /** What is still to be done of each launch that has been charged for. */
  private readonly underWay = new Map<LaunchCommand, number>();
  private hasLeftOut = false;
  private readonly stalled = new WeakMap<Program, { readonly workLimit: number; readonly omission: Omission }>();
  private readonly subgroupSize: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly inputs: LaunchInputs,
    private readonly effort: Effort,
    private readonly tick: () => void,
    /** The launches that it will be given, if not all of the run's. */
    only?: readonly LaunchCommand[],
  ) {
    this.subgroupSize = subgroupSizeFor(catalog, inputs.run);
    const total = effort.full ? Infinity : 1e9 * (effort.seconds ?? DEFAULT_SECONDS);
    this.budget = new Budget(catalog, inputs.run, total, only);
  }

  /** An estimate of how much of the analysis is done. */
  get fraction(): number {
    return this.budget.fraction([...this.underWay.values()].reduce((sum, each) => sum + each, 0));
  }

  /** Admits a launch and runs it here. `examine` gives its first run. */
  attempt(command: LaunchCommand, method: Method, examine: (trial: Trial) => LaunchRun): Omission | undefined {
    const admitted = this.admit(command, method);
    return 'reason' in admitted ? admitted : this.run(command, admitted, examine);
  }

  run(command: LaunchCommand, admitted: Admitted, examine: (trial: Trial) => LaunchRun): Omission | undefined {
    const trial = new Trial(admitted.inputs, admitted.limits);
    const start = performance.now();
    let finished = 0;
    try {
      const run = examine(trial);
      ({ finished } = run);
      this.hasLeftOut ||= !run.isDone;
      return run.isDone ? undefined : cutShort(run);
    } catch (error) {
      return this.explain(command, error);
    } finally {
      admitted.settle(trial, finished, performance.now() - start);
    }
  }

  /** Takes every launch, in order. */
  admit(command: LaunchCommand, method: Method): Admitted | Omission {
    if (command.status !== 'ran') return { reason: `${this.catalog.api.title} did not run it.`, sampled: false };
    const { budget } = this;
    const series = budget.next(command);
    const isTaken = method.given?.chosen?.length === 0 || budget.takes(series);
    if (series.cost === undefined) budget.expect(series, LAUNCH_WEIGHT);
    const program = loweredProgram(this.catalog, command.operation.kernel);
    if (program instanceof ShaderError)
      return { reason: `Kernelscope cannot run the shader: ${program.message}.`, sampled: false };
    this.hasLeftOut ||= !isTaken;
    if (!isTaken) return SAMPLED;
    try {
      return this.plan(command, series, method.given ?? this.inputs.setUp(command, program), method);
    } catch (error) {
      budget.charge(LAUNCH_WEIGHT);
      return this.explain(command, error);
    }
  }

  /** @throws anything but a `KernelFault`. */
  explain(command: LaunchCommand, error: unknown): Omission {
    if (!(error instanceof KernelFault)) throw error;
    if (error instanceof OutOfWork) return this.stall(command, error);
    const sampled = error instanceof MissingInput && this.hasLeftOut;
    const more = sampled ? ' A full check (`--full`) may run that.' : '';
    return { reason: `It could not be run: ${error.message}.${more}`, sampled };
  }

  /** For a few workgroups, outside the budget. */
  limitsFor(command: LaunchCommand): TrialLimits {
    return { subgroupSize: this.subgroupSize, workLimit: this.workLimitOf(command), budget: Infinity, tick: this.tick };
  }

  private plan(command: LaunchCommand, series: Series, given: TrialInputs, method: Method): Admitted | Omission {
    const { budget, underWay } = this;
    const all = countChosen(given);
    const base = this.limitsFor(command);
    if (!series.rate && all >= LEAST_PROBED) {
      const trial = new Trial({ ...given, chosen: [probedIn(given)] }, base);
      const start = performance.now();
      try {
        method.probe(trial);
        series.isDecided = method.isDecided?.();
      } finally {
        budget.charge(trial.spent);
        budget.clock(performance.now() - start);
      }
      series.rate = rateOf(trial, 1);
    }
    const { each = 0, fixed = 0 } = series.rate ?? {};
    const sharing = method.cores?.(given, each * all);
    const cores = sharing ?? 1;
    const overhead = all === 0 ? 0 : LAUNCH_WEIGHT + BYTE_WEIGHT * bytesBound(given);
    const costOf = (operations: number): number => overhead + operations / cores;
    const whole = costOf(fixed + each * all);
    const allowed = cores * ((series.isDecided ? DECIDED_SHARE : 1) * budget.allowance(whole) - costOf(fixed));
    const count = whole <= budget.left || each === 0 ? all : Math.max(LEAST_SAMPLE, Math.floor(allowed / each));
    if (count < all && method.needsAll) {
      this.hasLeftOut = true;
      return SAMPLED;
    }
    const estimate = fixed + each * Math.min(all, count);
    // The estimate is from one workgroup or an earlier launch, and this one may do far more.
    const cap = Math.max(2 * estimate, cores * budget.allowance(Infinity));
    if (all > 0) budget.expect(series, whole);
    budget.charge(costOf(estimate));
    underWay.set(command, estimate / cores);

    const advance = (operations = 0): void => {
      underWay.set(command, Math.max(0, estimate - operations) / cores);
      this.tick();
    };
    return {
      inputs: count < all ? sampleOf(given, count, !!series.isDecided) : given,
      limits: { ...base, budget: cap, tick: advance },
      estimate,
      cores: sharing,
      advance,
      settle: (work, finished, milliseconds) => {
        underWay.delete(command);
        if (all === 0) return budget.charge(-costOf(estimate));
        budget.charge((work.spent - estimate) / cores);
        budget.clock(milliseconds / cores);
        if (finished > 0) series.rate = rateOf(work, finished);
        budget.expect(series, costOf(series.rate ? series.rate.fixed + series.rate.each * all : work.spent));
      },
    };
  }

  private workLimitOf({ operation }: LaunchCommand): number {
    const program = loweredProgram(this.catalog, operation.kernel) as Program;
    const { workLimit } = this.stalled.get(program) ?? this.effort;
    return workLimit ?? (this.effort.full ? DEFAULT_WORK_LIMIT : QUICK_WORK_LIMIT);
  }

  /** Its later launches are listed with the first, whose message has the whole limit. */
  private stall(command: LaunchCommand, { message }: OutOfWork): Omission {
    const program = loweredProgram(this.catalog, command.operation.kernel) as Program;
    const workLimit = this.workLimitOf(command);
    const sampled = !this.effort.full && this.effort.workLimit === undefined;
    const more = sampled ? 'A full check (`--full`)' : 'A higher `--work-limit`';
    const { omission = { reason: `It could not be run: ${message}. ${more} allows more.`, sampled } } =
      this.stalled.get(program) ?? {};
    this.stalled.set(program, { workLimit: Math.max(workLimit / 10, Math.min(workLimit, LEAST_WORK_LIMIT)), omission });
    this.hasLeftOut ||= sampled;
    return omission;
  }
}

function polls({ program }: TrialInputs): boolean {
  return atomicRoles(program).pollingLoops.size > 0;
}

function rateOf({ spent, copying }: Work, workgroups: number): Series['rate'] {
  return { each: (spent - copying) / workgroups, fixed: copying };
}

function probedIn(inputs: TrialInputs): number {
  const middle = Math.floor(countChosen(inputs) / 2);
  // One that polls may wait for those before it.
  return polls(inputs) ? 0 : (inputs.chosen?.[middle] ?? middle);
}

function sampleOf(inputs: TrialInputs, count: number, withProbed: boolean): TrialInputs {
  const { chosen, grid } = inputs;
  const extent: Grid = chosen ? [chosen.length, 1, 1] : grid;
  const places = polls(inputs) ? Array.from({ length: count }, (_, i) => i) : sampleWorkgroups(extent, count);
  const sample = new Set([
    ...places.map((place) => chosen?.[place] ?? place),
    ...(withProbed ? [probedIn(inputs)] : []),
  ]);
  return { ...inputs, chosen: [...sample], isSample: true };
}
