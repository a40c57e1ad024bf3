/** The changes that a fix or a watch can ask of a language. Spans are those of the IR that the code compiles to. */
import type { Kernel, SharedSpace } from '../ir/ir.ts';
import type { Span } from '../ir/source.ts';
import type { Entry } from './language.ts';

/** Its message says what stands in the way, as a clause. */
export class CannotRewrite extends Error {}

export function unlessRefused<T>(rewrite: () => T): T | undefined {
  try {
    return rewrite();
  } catch (error) {
    if (error instanceof CannotRewrite) return undefined;
    throw error;
  }
}

export const CANNOT_RETURN = 'is where a thread cannot simply return';
export const NOT_LOCAL = 'may move within its loop or be reached there in another way, or the loop may return';

/** Of statements with one span, the first list to hold any is meant. `after` is only for the last of its list. */
export interface StatementGap {
  readonly side: 'before' | 'after';
  readonly statement: Span;
}

export interface NewBarrier extends StatementGap {
  readonly space: SharedSpace;
}

export interface Guard {
  readonly access: Span;
  /** A statement that updates its place has a load and a store there. */
  readonly isLoad: boolean;
  /** The length of the array that it left. */
  readonly limit: number;
  /**
   * Ends the thread, skips the statements that need the access, or has a load give zero or the last element. `displace` is
   * for experiments: it adds `limit` to an index that fails a row's test, and may leave a binary's source as it is.
   */
  readonly way: 'return' | 'skip' | 'zero' | 'last' | 'displace';
  /** Which of the index's row tests it must pass too, for `skip`, `zero` and `displace`. */
  readonly rows?: readonly number[];
  /** An earlier access, ahead of which the thread is to end. */
  readonly ahead?: Span;
}

/** Whether two accesses are known to go to different parts of a variable, though its type does not show that. */
export type AreApart = (a: Span, b: Span) => boolean;

export interface Watch {
  readonly line: number;
  readonly expression: string;
  readonly condition?: string;
}

/** A kernel in which a name holds the watched value whenever the step at `stop` is reached. */
export interface WatchPoint {
  readonly kernel: Kernel;
  readonly name: string;
  readonly stop: Span;
  readonly side: StatementGap['side'];
  /** The code that is not the user's. */
  readonly added: Span;
}

/** Each method may throw CannotRewrite. `kernel` is compiled from `code`. A binary's source is changed along with it. */
export interface Rewriter<Code> {
  admitsBarrier(code: Code, gap: StatementGap): boolean;
  withBarriers(code: Code, kernel: Kernel, barriers: readonly NewBarrier[]): Code;
  /** `stores` each write what they made of the old value. */
  withAtomics(code: Code, kernel: Kernel, stores: readonly Span[]): Code;
  /** Has an atomic update give the value that is loaded before it, if that is how a thread claims a slot. */
  withClaim?(code: Code, kernel: Kernel, load: Span, update: Span): Code | undefined;
  /** Makes two statements of one, so that a barrier can come between two of its accesses. */
  withSplit(code: Code, kernel: Kernel, statement: Span, first: Span, second: Span): Code;
  withGuard(code: Code, kernel: Kernel, guard: Guard): Code;
  /** Ends the threads past a row's end along one of the grid's axes, ahead of an access. `access`'s index tells the width. */
  withRowGuard(code: Code, kernel: Kernel, access: Span, axis: number, ahead: Span): Code;
  /** Keeps what these accesses touch in local variables while their loops run. Leaves those for which that is unsafe. */
  withLocals(code: Code, kernel: Kernel, accesses: readonly Span[], areApart: AreApart): Code;
  withWatch(code: Code, kernel: Kernel, entry: Entry, watch: Watch): WatchPoint;
}
