/** How an index is made of sums and products, and how the source may spell its parts. */
import type { Span } from '../../../ir/source.ts';
import { NO_WIDTH, type Algebra } from '../../row-width.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import type { Module } from '../binary/module.ts';
import type { Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { isSameValue, pathOf, refuseAt, touchesIn } from './code.ts';
import { placeText } from './places.ts';

const OPERATIONS = { '+': 'IAdd', '*': 'IMul' };
const SIGNS: Partial<Record<Op, string>> = {
  IAdd: '+',
  ISub: '-',
  IMul: '*',
  UDiv: '/',
  SDiv: '/',
  UMod: '%',
  SMod: '%',
};

export function algebraOf(module: Module, code: readonly Instruction[]): Algebra<number> {
  const writes = touchesIn(module, code).filter((touch) => touch.writes);
  /** What a local holds, if it is given a value just once. */
  const heldIn = (variable: number): number | undefined => {
    const [write, other] = writes.filter(({ pointer }) => pathOf(module, pointer).root.result === variable);
    const isSole = !other && write?.instruction.op === 'Store' && write.pointer === variable;
    return isSole && module.storageOf(variable) === STORAGE.function ? write.instruction.operands[1] : undefined;
  };
  const meaning = (id: number): Instruction => {
    const definition = module.definition(id);
    const [first = 0] = definition.operands;
    const same = definition.op === 'Load' ? heldIn(first) : definition.op === 'Bitcast' ? first : undefined;
    return same === undefined ? definition : meaning(same);
  };
  const axisAt = (variable: number, component: number | undefined): number | undefined => {
    if (module.builtIn(variable) === 'gl_GlobalInvocationID') return component;
    const held = heldIn(variable);
    return held === undefined ? undefined : axisIn(held, component);
  };
  const axisIn = (vector: number, component: number | undefined): number | undefined => {
    const { op, operands: [first = 0, second, ...chosen] = [] } = meaning(vector);
    if (op === 'VectorShuffle' && first === second) return axisIn(first, chosen[component ?? -1]);
    return op === 'Load' ? axisAt(first, component) : undefined;
  };
  return {
    axisOf(id) {
      const { op, operands: [first = 0, second] = [] } = meaning(id);
      if (op === 'CompositeExtract') return axisIn(first, second);
      const { root, indices: [index] = [] } = op === 'Load' ? pathOf(module, first) : {};
      const component = module.definitions.get(index ?? 0);
      return root && component?.op === 'Constant' ? axisAt(root.result, component.operands[0]) : undefined;
    },
    operandsOf(id, operator) {
      const definition = meaning(id);
      return definition.op === OPERATIONS[operator] ? [operand(definition, 0), operand(definition, 1)] : undefined;
    },
    areSame: (a, b) => isSameValue(module, meaning(a).result, meaning(b).result),
  };
}

/** As a factor, or else as a term of a sum or a side of a comparison. */
export function operandText(reading: Reading, id: number, span: Span, isFactor = true): string {
  const { module, names } = reading;
  const definition = module.definition(id);
  const [first = 0, second = 0] = definition.operands;
  const sign = SIGNS[definition.op];
  if (sign) {
    const text = `${operandText(reading, first, span, sign !== '+')} ${sign} ${operandText(reading, second, span, sign !== '+')}`;
    return isFactor ? `(${text})` : text;
  }
  if (definition.op === 'Constant') return String(first);
  if (definition.op === 'SpecConstant') return names.of(id);
  if (definition.op === 'Bitcast') return operandText(reading, first, span, isFactor);
  if (definition.op !== 'Load') refuseAt(reading, span, NO_WIDTH);
  if (module.storageOf(first) !== STORAGE.function) return placeText(reading, definition).text;
  const { root, indices } = pathOf(module, first);
  const [component, deeper] = indices.map((index) => module.definition(index));
  if (component && (deeper || component.op !== 'Constant' || module.pointeeOf(root.result)?.op !== 'TypeVector'))
    refuseAt(reading, span, NO_WIDTH);
  return names.of(root.result) + (component ? `.${'xyzw'[operand(component, 0)]}` : '');
}
