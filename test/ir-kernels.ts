// Kernels written in the IR itself, for what no single language can say.
import { runtimeArray, SCALAR_SIZES, scalarType } from '../shared/data-type.ts';
import { indexSource } from '../main/ir/source.ts';
import { GLSL_TERMS } from '../main/ir/terms.ts';
import { VOID } from '../main/ir/types.ts';

export const SCALARS = Object.keys(SCALAR_SIZES);
export const U32 = scalarType('u32');
export const BOOL = { ...U32, name: 'bool', isBool: true };
export const LOOSE_RULES = {
  name: 'Test',
  zeroed: [],
  outOfBounds: 'undefined',
  componentTouchesVector: false,
  terms: GLSL_TERMS,
};

let ids = 0;
const node = (fields) => ({ span: { start: ++ids, end: ids }, ...fields });

export const constant = (value, type = U32) => node({ kind: 'constant', type, value, usesOverride: false });
export const thread = () => node({ kind: 'input', input: 'local_invocation_index', type: U32 });
export const binary = (operator, left, right, type = left.type) =>
  node({ kind: 'binary', operator, left, right, type });
export const convert = (operand, type) => node({ kind: 'convert', operand, type });
export const load = (reference) => node({ kind: 'load', reference, type: reference.type });
export const store = (reference, value) => node({ kind: 'store', reference, value });
export const evaluate = (expression) => node({ kind: 'evaluate', expression });
export const block = (label, ...body) => node({ kind: 'block', label, body });
export const leave = (label) => node({ kind: 'break', label });
export const when = (condition, ...accept) => node({ kind: 'if', condition, accept, reject: [] });
export const atomic = (operation, reference, ...args) =>
  node({ kind: 'atomic', operation, reference, args, type: reference.type });
export const barrier = (waitsFor, releases = [], acquires = releases) =>
  evaluate(
    node({
      kind: 'barrier',
      type: VOID,
      semantics: { name: 'barrier', waitsFor, scope: waitsFor ?? 'workgroup', releases, acquires },
    }),
  );

export function variable(name, type, space = 'storage') {
  const slot = space === 'storage' ? { group: 0, binding: ids } : null;
  return node({ id: ids, name, type, space, access: 'read-write', slot, initializer: null });
}

export const buffer = (name, element, stride?) => variable(name, runtimeArray(element, stride));

export function at(whole, ...indices) {
  const { type, space, access } = whole;
  return indices.reduce(
    (base, index) => node({ kind: 'index-reference', base, index, type: base.type.element, space, access }),
    node({ kind: 'variable', variable: whole, type, space, access }),
  );
}

export function kernelOf(globals, threads, body, rules = {}) {
  const entryPoint = node({ id: ++ids, name: 'main', parameters: [], returnType: VOID, body });
  return {
    source: indexSource(''),
    rules: { ...LOOSE_RULES, ...rules },
    entryPoint,
    functions: [entryPoint],
    globals,
    workgroupSize: [threads, 1, 1],
    subgroupSize: null,
  };
}

export const PAIRS = 64;

/** Thread `t` applies each operation to `a[t]` and `b[t]`, and stores it in a buffer of its own. */
export function everyOperation(scalar) {
  const type = scalarType(scalar);
  const [a, b] = [buffer('a', type), buffer('b', type)];
  const [x, y] = [a, b].map((input) => () => load(at(input, thread())));
  const isFloat = scalar.startsWith('f');
  const values = Object.fromEntries([
    ...['+', '-', '*', '/', ...(isFloat ? [] : ['%', '&', '|', '^'])].map((sign) => [sign, binary(sign, x(), y())]),
    ...(isFloat ? [] : ['<<', '>>']).map((sign) => [sign, binary(sign, x(), convert(y(), U32))]),
    ['<', convert(binary('<', x(), y(), BOOL), type)],
    ...SCALARS.map((to) => [`to ${to}`, convert(x(), scalarType(to))]),
  ]);
  const outputs = Object.entries(values).map(([name, value]) => buffer(name, value.type));
  const body = outputs.map((output) => store(at(output, thread()), values[output.name]));
  const updates = type.size < 4 ? [] : ['+', 'max'].map((operation) => buffer(`atomic ${operation}`, type));
  for (const output of updates) {
    const place = () => at(output, thread());
    body.push(store(place(), x()), evaluate(atomic(output.name.slice('atomic '.length), place(), y())));
  }
  return { kernel: kernelOf([a, b, ...outputs, ...updates], PAIRS, body) };
}
