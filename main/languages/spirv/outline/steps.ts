/** A function as nested statements, which both the listing and the IR are made from. Values are ids. */
import type { Instruction } from '../binary/instruction.ts';

export interface Test {
  /** The branch that tests it. */
  readonly at: Instruction;
  readonly value: number;
  readonly isNegated: boolean;
}

export interface Arm {
  readonly values: readonly bigint[];
  readonly isDefault: boolean;
  readonly body: Step[];
}

/** `at` is the instruction that it comes from. */
export type Step = { readonly at: Instruction } & Readonly<
  /** Runs that instruction, with the values that are folded into it. */
  | { kind: 'run' }
  /** An OpVariable, or the variable that stands for an OpPhi. */
  | { kind: 'declare'; variable: Instruction; value: number | null }
  /** `hold` computes a phi's next value while others still need its last, and a null value assigns what was held. */
  | { kind: 'hold'; phi: Instruction; value: number }
  | { kind: 'assign'; phi: Instruction; value: number | null }
  | { kind: 'if'; test: Test; accept: Step[]; reject: Step[] }
  | { kind: 'switch'; label: number; selector: number; arms: readonly Arm[] }
  | { kind: 'loop'; label: number; test: Test | null; body: Step[]; continuing: Step[] }
  | { kind: 'block'; label: number; body: Step[] }
  | { kind: 'break' | 'continue'; label: number }
  | { kind: 'return'; value: number | null }
>;

export function bodiesOf(step: Step): Step[][] {
  if (step.kind === 'if') return [step.accept, step.reject];
  if (step.kind === 'switch') return step.arms.map(({ body }) => body);
  if (step.kind === 'loop') return [step.body, step.continuing];
  return step.kind === 'block' ? [step.body] : [];
}

export function endsInJump(steps: readonly Step[]): boolean {
  return ['break', 'continue', 'return'].includes(steps.at(-1)?.kind ?? '');
}
