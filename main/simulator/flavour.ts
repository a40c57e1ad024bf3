/** What a kernel is compiled to do besides running, and who hears of it. */
import type { ScalarValue } from '../ir/scalars.ts';
import type { Barrier, Instruction } from '../ir/lowered/program.ts';
import type { Workgroup } from './workgroup.ts';

/** Each combination is compiled apart, so nothing costs time unless it is asked for. */
export interface Flavour {
  /** Flags the memories that may have a race, at a small cost, and keeps which cells were written. */
  readonly screens?: boolean;
  /** The memories, by id, whose every access the observer hears of. */
  readonly observed?: readonly number[];
  /** The memories, by id, whose words get `TOUCH_MARKS` in the run's `marks`, which is far quicker than observing them. */
  readonly marked?: readonly number[];
  readonly observesLoops?: boolean;
  readonly observesStretches?: boolean;
  readonly observesFences?: boolean;
  readonly observesSteps?: boolean;
  readonly observesPrints?: boolean;
  /** Marks each NaN with the operation that made it. */
  readonly tagsNans?: boolean;
  /** With `tagsNans`, an infinity that is made from finite operands becomes such a NaN too. */
  readonly tagsInfinities?: boolean;
  /** Each operation that gives a number goes through a `Hook`. */
  readonly hooks?: boolean;
  /** Every other compare-exchange of a thread fails though its values match. */
  readonly failsExchanges?: boolean;
  /** Threads take their seats in subgroups from the last to the first. */
  readonly reversesSeats?: boolean;
  /** The memories, by id, whose unwritten bytes are followed. With this, so are variables in registers. */
  readonly tracked?: readonly number[];
  /** The memories, by id, that read zero and drop writes. */
  readonly nulled?: readonly number[];
}

export const TOUCH_MARKS = { load: 1, store: 2, update: 3 } as const;

/** By memory id, `shadowShift` of each memory that is screened. */
export type ShadowShifts = readonly (number | null)[];

/** Hears of an operation's result and operands, and gives the value to go on with. 64-bit integers are bigints. */
export type Hook = (thread: number, result: number, a: number, b: number, c: number) => number;

export type SourceStep = Extract<Instruction, { op: 'step' }>;
export type Print = Extract<Instruction, { op: 'print' }>;

/** Threads are counted within the workgroup that was last entered. */
export interface Observer {
  /** A workgroup starts, or goes on after others have run. */
  enter?(workgroup: Workgroup): void;
  /** All of the workgroup's threads have reached it, or never will. */
  barrier?(barrier: Barrier): void;
  /** These threads of one subgroup have reached a barrier of its own. */
  subgroupBarrier?(barrier: Barrier, threads: readonly number[]): void;
  /** By its index in the program's. */
  fence?(fence: number, thread: number): void;
  /**
   * Called after the access. Offsets are bytes into the binding, and for a texture count texels.
   *
   * @param cell Where the site's `cellBytes` start.
   * @param isSame A store wrote what was already there, or a comparison failed and wrote nothing.
   */
  access?(site: number, thread: number, cell: number, offset: number, isSame: boolean): void;
  /** Called as a loop is reached, and then at the start of each iteration. */
  loop?(loop: number, thread: number, isIteration: boolean): void;
  /** By its id among the program's straight stretches. */
  stretch?(stretch: number, thread: number): void;
  /** By its index in the compiled kernel's. */
  print?(print: number, thread: number, values: readonly ScalarValue[]): void;
  /** Whether to call `step` for this thread, now. */
  wantsValues?(step: number, thread: number): boolean;
  /** `values` are those of the registers in the step's scope, innermost name first. Null is unwritten. */
  step?(step: number, thread: number, values: readonly (ScalarValue | null)[]): void;
}
