/** Ends the threads past a row's end, which stay in bounds and spoil the next row. */
import type { Span } from '../../../ir/source.ts';
import { GLSL_TERMS } from '../../../ir/terms.ts';
import { NO_WIDTH, rowIn, type Algebra } from '../../row-width.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import type { Module } from '../binary/module.ts';
import type { Reading } from '../reading.ts';
import { accessesAt, codeOf, functionOf, isSameValue, pathOf, refuseAt, touchesIn } from './code.ts';
import { addReturn } from './early-return.ts';
import type { Patcher } from './patcher.ts';
import { placeText } from './places.ts';

const OPERATIONS = { '+': 'IAdd', '*': 'IMul' };

function algebraOf(module: Module, code: readonly Instruction[]): Algebra<number> {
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

function factorText(reading: Reading, id: number, span: Span): string {
  const { module, names } = reading;
  const definition = module.definition(id);
  const [first = 0] = definition.operands;
  if (definition.op === 'Constant') return String(first);
  if (definition.op === 'SpecConstant') return names.of(id);
  if (definition.op === 'Bitcast') return factorText(reading, first, span);
  if (definition.op !== 'Load') refuseAt(reading, span, NO_WIDTH);
  if (module.storageOf(first) !== STORAGE.function) return placeText(reading, definition).text;
  const { root, indices } = pathOf(module, first);
  const [component, deeper] = indices.map((index) => module.definition(index));
  if (component && (deeper || component.op !== 'Constant' || module.pointeeOf(root.result)?.op !== 'TypeVector'))
    refuseAt(reading, span, NO_WIDTH);
  return names.of(root.result) + (component ? `.${'xyzw'[operand(component, 0)]}` : '');
}

export function addRowGuard(patcher: Patcher, span: Span, axis: number, ahead: Span): void {
  const { reading, module } = patcher;
  const [access = refuseAt(reading, span, 'is not a plain access')] = accessesAt(reading, span);
  const algebra = algebraOf(module, codeOf(functionOf(module, access)));
  const row = rowIn(algebra, pathOf(module, operand(access, 0)).indices, axis);
  if (!row || module.typeOf(row.coordinate)?.operands[0] !== 32) refuseAt(reading, span, NO_WIDTH);
  addReturn(patcher, access, ahead, {
    operands: [row.coordinate, ...row.width],
    build(cursor, [coordinate = 0, ...factors]) {
      const width = factors.reduce((product, factor) => cursor.value('IMul', patcher.uint(), [product, factor]));
      return cursor.value('UGreaterThanEqual', patcher.type('TypeBool'), [coordinate, width]);
    },
    text() {
      if (reading.dialect.terms !== GLSL_TERMS) refuseAt(reading, span, 'is not in GLSL');
      const factors = row.width.map((id) => factorText(reading, id, span));
      return `gl_GlobalInvocationID.${'xyz'[axis]} >= ${factors.join(' * ')}`;
    },
  });
}
