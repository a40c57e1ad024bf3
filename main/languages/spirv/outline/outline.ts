import type { Module, SpirvFunction } from '../binary/module.ts';
import type { Names } from '../names.ts';
import { structure } from './control-flow.ts';
import { declareVariables } from './declarations.ts';
import { Folding } from './folding.ts';
import type { Step } from './steps.ts';

export interface Outline {
  readonly steps: readonly Step[];
  readonly folding: Folding;
  /** The variables that keep the value that they are declared with. */
  readonly unchanging: ReadonlySet<number>;
}

export function outlineOf(module: Module, names: Names, whole: SpirvFunction, keepsLines: boolean): Outline {
  const folding = new Folding(module, names, whole, keepsLines);
  const steps = structure(module, whole, folding);
  const last = steps.at(-1);
  if (last?.kind === 'return' && last.value === null) steps.pop();
  return { steps, folding, unchanging: declareVariables(steps, whole, folding) };
}
