/**
 * SPIR-V declares every variable at the top of its function. This moves each to where its author most likely had it: the
 * store that comes before all its other uses. It is then in scope only where it has a value, and one that is never
 * assigned again is as plain to the static passes as a `let`.
 */
import { idOperands, type Instruction } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import type { Folding } from './folding.ts';
import { bodiesOf, type Step } from './steps.ts';

interface Position {
  readonly step: Step;
  readonly sequence: Sequence;
}

interface Sequence {
  readonly steps: Step[];
  /** The step that holds it. */
  readonly outer: Position | null;
  readonly isInLoop: boolean;
  isOpen: boolean;
}

interface Mentions {
  /** The first step that holds one, in the innermost sequence that holds all. */
  first: Position;
  /** How many are in that step, and how many of all may change the variable. */
  inFirst: number;
  writes: number;
}

function ownIds(step: Step): number[] {
  if (step.kind === 'run') return idOperands(step.at);
  if (step.kind === 'switch') return [step.selector];
  const value = 'test' in step ? step.test?.value : 'value' in step ? step.value : null;
  return [...('phi' in step ? [step.phi.result] : []), ...(value ? [value] : [])];
}

/** The value that a step gives to the whole of a variable. */
function assigned(step: Step, { result }: Instruction): number | null {
  if (step.kind === 'assign') return step.phi.result === result ? step.value : null;
  return step.kind === 'run' && step.at.op === 'Store' && step.at.operands[0] === result
    ? (step.at.operands[1] ?? null)
    : null;
}

function findMentions(steps: Step[], variables: ReadonlySet<number>, folding: Folding): Map<number, Mentions> {
  const found = new Map<number, Mentions>();
  const mention = (id: number, user: Instruction, here: Position): void => {
    if (!variables.has(id)) return;
    const mentions = found.get(id) ?? { first: here, inFirst: 0, writes: 0 };
    found.set(id, mentions);
    while (!mentions.first.sequence.isOpen) mentions.first = mentions.first.sequence.outer as Position;
    if (mentions.first === here) mentions.inFirst++;
    if (user.op !== 'Load') mentions.writes++;
  };
  const visit = (sequence: Sequence): void => {
    for (const step of sequence.steps) {
      const here = { step, sequence };
      folding.eachLeaf(ownIds(step), step.at, (id, user) => mention(id, user, here));
      for (const body of bodiesOf(step))
        visit({ steps: body, outer: here, isInLoop: sequence.isInLoop || step.kind === 'loop', isOpen: true });
    }
    sequence.isOpen = false;
  };
  visit({ steps, outer: null, isInLoop: false, isOpen: true });
  return found;
}

/** Changes `steps` in place. Gives the variables that keep the value that they are declared with. */
export function declareVariables(steps: Step[], { variables, blocks }: SpirvFunction, folding: Folding): Set<number> {
  const all = [...variables, ...[...blocks.values()].flatMap(({ phis }) => phis)];
  const found = findMentions(steps, new Set(all.map(({ result }) => result)), folding);
  const unchanging = new Set<number>();
  const [before, replaced] = [new Map<Step, Step[]>(), new Map<Step, Step>()];
  const changed = new Set<Step[]>();
  for (const variable of all) {
    const mentions = found.get(variable.result);
    if (!mentions) continue;
    let { first } = mentions;
    const isPhi = variable.op === 'Phi';
    const value = mentions.inFirst === 1 ? assigned(first.step, variable) : null;
    if (!isPhi && mentions.writes === (value === null ? 0 : 1)) unchanging.add(variable.result);
    if (value !== null) replaced.set(first.step, { kind: 'declare', at: first.step.at, variable, value });
    else {
      // It may carry a value from one iteration to the next. A phi that does is assigned before the loop.
      while (first.sequence.isInLoop && !isPhi) first = first.sequence.outer as Position;
      const initial = isPhi ? null : (variable.operands[1] ?? null);
      const declaration = { kind: 'declare', at: first.step.at, variable, value: initial } as const;
      if (!before.get(first.step)?.push(declaration)) before.set(first.step, [declaration]);
    }
    changed.add(first.sequence.steps);
  }
  for (const sequence of changed) {
    for (const step of sequence.splice(0)) {
      for (const declaration of before.get(step) ?? []) sequence.push(declaration);
      sequence.push(replaced.get(step) ?? step);
    }
  }
  return unchanging;
}
