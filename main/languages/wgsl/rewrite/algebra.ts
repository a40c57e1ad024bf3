/** How an index is made of sums and products. */
import type { Expression, Kernel } from '../../../ir/ir.ts';
import { nodesOf } from '../../../ir/walk.ts';
import type { Algebra } from '../../row-width.ts';
import { spellingOf, textOf } from './reading.ts';

export function algebraOf(kernel: Kernel): Algebra<Expression> {
  const lets = nodesOf(kernel.functions.flatMap(({ body }) => body)).filter((node) => node.kind === 'let');
  const meaning = (node: Expression): Expression => {
    const held = lets.find(({ value }) => node.kind === 'value' && value === node.value);
    return held ? meaning(held.initializer) : node.kind === 'convert' ? meaning(node.operand) : node;
  };
  const axisIn = (vector: Expression, component: number | undefined): number | undefined => {
    const node = meaning(vector);
    if (node.kind === 'swizzle') return axisIn(node.base, node.components[component ?? -1]);
    return node.kind === 'input' && node.input === 'global_invocation_id' ? component : undefined;
  };
  return {
    axisOf(value) {
      const node = meaning(value);
      if (node.kind !== 'index' || node.index.kind !== 'constant') return undefined;
      return axisIn(node.base, Number(node.index.value));
    },
    operandsOf(value, operator) {
      const node = meaning(value);
      return node.kind === 'binary' && node.operator === operator ? [node.left, node.right] : undefined;
    },
    areSame: (a, b) => spellingOf(kernel, a) === spellingOf(kernel, b),
  };
}

/** As a factor, or else as a term of a sum or a side of a comparison. */
export function operandText(kernel: Kernel, { kind, span }: Expression, isFactor: boolean): string {
  const text = textOf(kernel, span);
  return kind === 'binary' && (isFactor || /[&|^<>]/.test(text)) ? `(${text})` : text;
}
