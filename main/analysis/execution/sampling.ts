/** Chooses which launches a quick analysis runs. It counts operations and not time, so it chooses alike on every machine. */
import type { Unchecked } from '../../../shared/findings.ts';
import { DEFAULT_WORK_LIMIT } from '../../../shared/replay.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { KernelFault, OutOfWork } from '../../simulator/launch-run.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { MissingInput, type LaunchInputs } from './launch-inputs.ts';
import { BYTE_WEIGHT, Trial, type TrialInputs } from './trial.ts';

/** An operation takes about a nanosecond. */
const QUICK = { launch: 3e9, trace: 1e10 };
/** What reading a launch from the trace and starting it costs. */
export const LAUNCH_WEIGHT = 3e5;
/** A kernel that ran out of work gets a tenth as much each time that it does so again, down to this. */
const LEAST_WORK_LIMIT = 1e6;

export interface Effort {
  /** Runs every launch to its end, however long that takes. */
  readonly full: boolean;
  readonly workLimit?: number;
}

/** Why a launch was not examined, or not to its end. */
export type Omission = Pick<Unchecked, 'reason' | 'sampled'>;

const SAMPLED: Omission = { reason: 'Left out to keep this quick; a full check (`--full`) runs it.', sampled: true };
export const CUT_SHORT: Omission = {
  reason: 'Only its first workgroups were run, to keep this quick; a full check (`--full`) runs all.',
  sampled: true,
};

type Examine = (trial: Trial) => Omission | undefined;

export class Sampler {
  private spent = 0;
  private hasLeftOut = false;
  private readonly seen = new WeakMap<Program, number>();
  private readonly stalled = new WeakMap<Program, { readonly workLimit: number; readonly omission: Omission }>();
  private readonly subgroupSize: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly inputs: LaunchInputs,
    private readonly effort: Effort,
    private readonly tick: () => void,
  ) {
    this.subgroupSize = subgroupSizeFor(catalog, inputs.run);
  }

  /** `given` spares reading the inputs again. If they choose no workgroup, the launch costs nothing of the budget. */
  attempt(command: LaunchCommand, examine: Examine, given?: TrialInputs): Omission | undefined {
    const { spent } = this;
    const omission = this.run(command, examine, given);
    if (given?.chosen?.length === 0) this.spent = spent;
    this.hasLeftOut ||= omission?.sampled === true;
    return omission;
  }

  private run(command: LaunchCommand, examine: Examine, given?: TrialInputs): Omission | undefined {
    if (command.status !== 'ran') return { reason: `${this.catalog.api.title} did not run it.`, sampled: false };
    const program = loweredProgram(this.catalog, command.operation.kernel);
    if (program instanceof ShaderError) {
      return { reason: `Kernelscope cannot run the shader: ${program.message}.`, sampled: false };
    }
    if (given?.chosen?.length !== 0 && !this.takes(program)) return SAMPLED;

    const { full } = this.effort;
    const { workLimit = full ? DEFAULT_WORK_LIMIT : QUICK.launch } = this.stalled.get(program) ?? this.effort;
    let trial: Trial | undefined;
    try {
      const setup = given ?? this.inputs.setUp(command, program);
      for (const bytes of setup.bound.values())
        if (bytes instanceof Uint8Array) this.spent += BYTE_WEIGHT * bytes.length;
      trial = new Trial(setup, {
        subgroupSize: this.subgroupSize,
        workLimit,
        budget: full ? Infinity : QUICK.launch,
        tick: this.tick,
      });
      return examine(trial);
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      if (error instanceof OutOfWork) return this.stall(program, workLimit, error);
      const sampled = error instanceof MissingInput && this.hasLeftOut;
      const more = sampled ? ' A full check (`--full`) may run that.' : '';
      return { reason: `It could not be run: ${error.message}.${more}`, sampled };
    } finally {
      this.spent += LAUNCH_WEIGHT + (trial?.spent ?? 0);
    }
  }

  /** Its later launches are listed with the first, whose message has the whole limit. */
  private stall(program: Program, workLimit: number, { message }: OutOfWork): Omission {
    const sampled = !this.effort.full && this.effort.workLimit === undefined;
    const more = sampled ? 'A full check (`--full`)' : 'A higher `--work-limit`';
    const { omission = { reason: `It could not be run: ${message}. ${more} allows more.`, sampled } } =
      this.stalled.get(program) ?? {};
    this.stalled.set(program, { workLimit: Math.max(workLimit / 10, Math.min(workLimit, LEAST_WORK_LIMIT)), omission });
    return omission;
  }

  /** All, until the budget is spent; then ever fewer of each kernel's, and always its first. */
  private takes(program: Program): boolean {
    const nth = (this.seen.get(program) ?? 0) + 1;
    this.seen.set(program, nth);
    const isPowerOfTwo = (nth & (nth - 1)) === 0;
    return this.effort.full || nth === 1 || this.spent < (isPowerOfTwo ? 1.5 : 1) * QUICK.trace;
  }
}
