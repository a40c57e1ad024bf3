// Packs operations into kernels: a thread for each row of operands, and a stretch of the output for each component.
import { times } from '../seeded.mjs';
import { intervalsOf, OPEN } from './intervals.mjs';
import { columnOf, COLUMNS, floatOf, OPERANDS, POOLS, ROWS } from './values.mjs';

const PER_KERNEL = 60;
const NAMES = ['a', 'b', 'c', 'd'];
const ROUNDING = { f32: intervalsOf('f32').rounded, f16: intervalsOf('f16').rounded };

const FROM_WORD = {
  u32: (word) => word,
  i32: (word) => `bitcast<i32>(${word})`,
  f32: (word) => `bitcast<f32>(${word})`,
  f16: (word) => `f16(bitcast<f32>(${word}))`,
  bool: (word) => `(${word} & 1u) == 1u`,
};
const toWord = (scalar, x) =>
  scalar === 'bool' ? `select(0u, 1u, ${x})` : `bitcast<u32>(${scalar === 'f16' ? `f32(${x})` : x})`;

const startOf = ({ scalar }, operand, component) =>
  ROWS * (COLUMNS * Math.max(0, POOLS.indexOf(scalar)) + columnOf(operand, component));

function operandsAt({ operands }, row) {
  const decode = { u32: Number, i32: (word) => word | 0, f32: floatOf, f16: floatOf, bool: (word) => word & 1 };
  return operands.map((T, i) => times(T.count, (c) => decode[T.scalar](OPERANDS[startOf(T, i, c) + row])));
}

/** What a case's `allowed` gives, for one component of one operation. */
export function allowedAt(operation, component, row) {
  try {
    const operands = operandsAt(operation, row).map((values, i) => {
      const rounded = ROUNDING[operation.operands[i].scalar];
      return rounded ? values.map((x) => rounded([x, x])) : values;
    });
    return operation.allowed?.(component, ...operands);
  } catch (error) {
    if (error === OPEN) return null;
    throw error;
  }
}

export const nameOf = ({ code, operands }) => `${code} of ${operands.map(({ name }) => name).join(', ')}`;

function kernelOf(operations, index) {
  const slots = [];
  const loads = new Map();
  const operand = (T, i) => {
    const name = `${NAMES[i]}_${T.name.replace(/\W/g, '')}`;
    const parts = times(T.count, (c) => `(${FROM_WORD[T.scalar](`operands[${startOf(T, i, c)}u + id.x]`)})`);
    loads.set(name, `let ${name} = ${T.name}(${parts.join(', ')});`);
    return `let ${NAMES[i]} = ${name};`;
  };
  const blocks = operations.map((operation) => {
    const { code, operands, result } = operation;
    const stores = times(result.count, (c) => {
      const part = result.rows ? `[${Math.floor(c / result.rows)}][${c % result.rows}]` : `[${c}]`;
      const start = ROWS * (slots.push([operation, c]) - 1);
      return `out[${start}u + id.x] = ${toWord(result.scalar, result.count > 1 ? `r${part}` : 'r')};`;
    });
    return `{ ${operands.map(operand).join(' ')} let r: ${result.name} = ${code}; ${stores.join(' ')} }`;
  });
  const body = [...loads.values(), ...blocks].join('\n  ');
  const slotAt = (word) => slots[Math.floor(word / ROWS)];
  return {
    label: `operations ${index}`,
    code: `${/f16\b/.test(body) ? 'enable f16;' : ''}
@group(0) @binding(0) var<storage, read_write> out: array<u32, ${slots.length * ROWS}>;
@group(0) @binding(1) var<storage> operands: array<u32, ${OPERANDS.length}>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  ${body}
}`,
    words: slots.length * ROWS,
    inputs: [OPERANDS],
    grid: [ROWS / 64],
    operations,
    allowed: (word) => allowedAt(...slotAt(word), word % ROWS),
    describe(word) {
      const [operation, component] = slotAt(word);
      return [nameOf(operation), `component ${component} for ${operandsAt(operation, word % ROWS).join(' and ')}`];
    },
  };
}

export function operationCases(operations) {
  return times(Math.ceil(operations.length / PER_KERNEL), (i) =>
    kernelOf(operations.slice(i * PER_KERNEL, (i + 1) * PER_KERNEL), i),
  );
}
