import type { Source, Span } from '../../../ir/source.ts';
import type { Instruction } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import type { Step, Test } from '../outline/steps.ts';

/** The text that users read for a module, and where each part of the module is in it. */
export interface ModuleText {
  readonly source: Source;
  /** Of a function, or of a variable at module scope. */
  declaration(id: number): Span;
  /** Up to its closing brace. */
  extent(whole: SpirvFunction): Span;
  statement(step: Step | Test): Span;
  /** For a load or a store, that of what it touches. Undefined where there is none closer than its statement's. */
  spanOf(instruction: Instruction): Span | undefined;
}

export const START: Span = { start: 0, end: 0 };
