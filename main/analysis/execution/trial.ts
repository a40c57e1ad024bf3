/** One launch, to run on the CPU as often as an analysis needs, each time from the same inputs. */
import { UserError } from '../../../shared/errors.ts';
import type { Grid } from '../../../shared/model.ts';
import { KernelFault, LaunchRun, type LaunchSetup, type RunOptions } from '../../simulator/launch-run.ts';
import { copyRegions } from '../../simulator/regions.ts';
import { TextureView } from '../../simulator/texture.ts';
import type { Memory, Program } from '../../ir/lowered/program.ts';

export interface TrialInputs extends LaunchSetup {
  /** The memories, by id, that the run's alias rule unbinds. */
  readonly nulled?: readonly number[];
  /** The workgroups to run, by index and in order, if not all. */
  readonly chosen?: readonly number[];
  /** They stand for others that will not be run. */
  readonly isSample?: boolean;
}

export interface TrialLimits {
  readonly subgroupSize: number;
  /** In operations, for one workgroup and for one whole run. */
  readonly workLimit: number;
  readonly budget: number;
  /** Called between workgroups, with the operations of all runs so far. */
  tick(spent?: number): void;
}

/** In operations. */
export interface Work {
  readonly spent: number;
  /** The part that went into copying buffers. */
  readonly copying: number;
}

/** Copying a byte takes about this many operations' time. */
export const BYTE_WEIGHT = 0.5;

/** A varied run may do this many times a workgroup's work: the smallest subgroups are a 32nd of the largest. */
const VARIED_WORK = 64;
const LEAST_VARIED_WORK = 2e7;

export function writtenMemories({ memories, sites }: Program): Memory[] {
  const isWritten = (memory: Memory): boolean => sites.some((site) => site.memory === memory && site.kind !== 'load');
  return memories.filter((memory) => (memory.space === 'storage' || memory.space === 'texture') && isWritten(memory));
}

/** What a run left in a buffer or a texture. */
export function bytesIn({ setup }: LaunchRun, { id }: Memory): Uint8Array {
  const bound = setup.bound.get(id) as Uint8Array | TextureView;
  return bound instanceof TextureView ? Buffer.concat(bound.texture.levels) : bound;
}

/** For coordinates that a user gave. `what` is a workgroup or a local thread. */
export function requireIndex(extent: Grid, at: Grid, what: string): number {
  if (at.some((coordinate, axis) => coordinate >= (extent[axis] as number)))
    throw new UserError(`There is no ${what} (${at.join(', ')}): this launch has ${extent.join(' × ')}.`);
  return at[0] + extent[0] * (at[1] + extent[1] * at[2]);
}

export function countChosen({ chosen, grid }: TrialInputs): number {
  return chosen?.length ?? grid[0] * grid[1] * grid[2];
}

/** Of buffers. */
export function bytesBound({ bound }: LaunchSetup): number {
  return [...bound.values()].reduce((sum, bytes) => sum + (bytes instanceof Uint8Array ? bytes.length : 0), 0);
}

export class Trial implements Work {
  readonly program: Program;
  readonly written: readonly Memory[];
  /** The operations of all its runs. */
  spent = 0;
  copying = 0;
  /** Set when the first run did not fit the budget; later ones stop at the same place. */
  private workgroups: number | undefined;

  constructor(
    readonly inputs: TrialInputs,
    readonly limits: TrialLimits,
  ) {
    this.program = inputs.program;
    this.written = writtenMemories(inputs.program);
  }

  /** Not yet run. */
  start(options: Partial<RunOptions> = {}): LaunchRun {
    const { chosen, isSample } = this.inputs;
    const isIdle = chosen?.length === 0 && options.firstWorkgroup === undefined;
    const [bound, copied] = copyRegions(this.program, this.inputs.bound, isIdle ? [] : this.written);
    this.spent += BYTE_WEIGHT * copied;
    this.copying += BYTE_WEIGHT * copied;
    const { subgroupSize, workLimit } = this.limits;
    const flavour = { ...options.flavour, nulled: this.inputs.nulled };
    const masks = flavour.tracked && this.inputs.unwritten;
    const unwritten = masks?.size ? (copyRegions(this.program, masks, this.written)[0] as typeof masks) : undefined;
    return new LaunchRun(
      { ...this.inputs, bound, unwritten },
      { subgroupSize, workLimit, chosen, isSample, ...options, flavour },
    );
  }

  /** @throws KernelFault */
  run(options: Partial<RunOptions> = {}): LaunchRun {
    const { budget, tick } = this.limits;
    const run = this.start(options);
    try {
      run.run(({ finished, spent }) => {
        tick(this.spent + spent);
        return this.workgroups === undefined ? spent < budget : finished < this.workgroups;
      });
      this.workgroups ??= run.finished;
      return run;
    } finally {
      this.spent += run.spent;
    }
  }

  /** Repeats a run with something changed. Null if it then cannot end, which is told without waiting for the work limit. */
  vary(original: LaunchRun, changes: Partial<RunOptions>): LaunchRun | null {
    const { spent, finished, options } = original;
    const ample = Math.min((VARIED_WORK * spent) / Math.max(1, finished), this.limits.workLimit);
    const workLimit = Math.max(ample, 4 * spent, LEAST_VARIED_WORK);
    try {
      return this.run({ flavour: options.flavour, subgroupSize: options.subgroupSize, workLimit, ...changes });
    } catch (error) {
      if (error instanceof KernelFault) return null;
      throw error;
    }
  }

  /** Some of its workgroups, for an experiment whose work is not reported as the launch's progress. */
  aside(inputs: Partial<TrialInputs>, limits: Partial<TrialLimits> = {}): Trial {
    return new Trial({ ...this.inputs, ...inputs }, { ...this.limits, ...limits, tick: () => this.limits.tick() });
  }

  /** The first buffer or texture that two runs left different. */
  firstDifference(a: LaunchRun, b: LaunchRun): Memory | undefined {
    return this.written.find((memory) => Buffer.compare(bytesIn(a, memory), bytesIn(b, memory)) !== 0);
  }
}
