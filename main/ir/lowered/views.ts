/** Untyped buffers. To the backends each is an array of words, and an access through a view is one at a computed word. */
import { runtimeArray, scalarType, type DataType, type Scalar } from '../../../shared/data-type.ts';
import type { Kernel, Variable } from '../ir.ts';
import { bytesOf } from '../scalars.ts';
import { runtimeArrayOf, type Type } from '../types.ts';
import { nodesOf, rootOf } from '../walk.ts';
import { literal } from './arithmetic.ts';
import type { Builder } from './builder.ts';
import { addScalars } from './descriptors.ts';
import type { AccessSite, Address, Atom, Index, MemoryPlace, Register } from './program.ts';

const WORD = 4;

const word = (value: number): Atom => literal('u32', value);

function arrayOf(element: DataType, count: number): DataType {
  const { name, size } = element;
  return { ...runtimeArray(element), name: `array<${name}, ${count}>`, count, size: size * count };
}

/** With the type of its words: the scalar that it is viewed as if there is just one, and two halves if one is that short. */
export function inWords({ functions }: Kernel, variable: Variable): Variable {
  if (variable.type.kind !== 'buffer') return variable;
  const [scalars, seen] = [new Set<Scalar>(), new Set<DataType>()];
  for (const node of nodesOf(functions.flatMap(({ body }) => body))) {
    if (node.kind !== 'view' || node.type.kind === 'buffer') continue;
    const root = node.buffer.kind === 'address' ? rootOf(node.buffer.reference) : undefined;
    if (root?.kind !== 'variable' || root.variable === variable) addScalars(node.type as DataType, scalars, seen);
  }
  const [only = 'u32', other] = scalars;
  const hasHalves = [...scalars].some((scalar) => bytesOf(scalar) < WORD);
  const scalar = scalarType(!other ? only : hasHalves ? 'u16' : 'u32');
  const [element, { bytes }] = [hasHalves ? arrayOf(scalar, 2) : scalar, variable.type];
  return { ...variable, type: bytes ? arrayOf(element, Math.ceil(bytes / WORD)) : runtimeArray(element) };
}

/** Of a place whose type is a buffer. */
export function bufferLength(b: Builder, { memory, type, view }: MemoryPlace): Atom {
  const { bytes } = type as Type & { bytes?: number };
  if (view) return view.bytes;
  if (bytes) return word(bytes);
  const target = b.register('u32');
  b.emit({ op: 'length', target, memory });
  return b.op('*', target, WORD);
}

/** An offset is rounded down to the type's alignment. */
export function viewOf(b: Builder, buffer: MemoryPlace, type: Type, offset: Atom, size: Atom | null): MemoryPlace {
  const bytes = bufferLength(b, buffer);
  if (type.kind === 'buffer') {
    const view = { start: word(0), bytes: b.op('min', bytes, type.bytes ?? 0), length: word(0), fits: word(0) };
    return { ...buffer, view };
  }
  const { align, size: fixed } = type as DataType;
  const array = runtimeArrayOf(type);
  const start = b.op('&', b.cast('bitcast', offset, 'u32'), 2 ** 32 - align);
  const room = b.op('-', bytes, start);
  const own = size ? b.cast('bitcast', size, 'u32') : room;
  const length = array ? b.op('/', b.op('-', own, array.offset), array.stride) : word(0);
  const used = array ? b.op('+', b.op('*', length, array.stride), array.offset) : word(fixed);
  const tests = [b.op('<=', used, room), b.op('>=', own, array ? array.offset + array.stride : fixed)];
  const fits = tests.reduce((all, test) => b.op('&', all, test), b.op('<=', start, bytes));
  return {
    ...buffer,
    type: type as DataType,
    view: { start, bytes, length: b.op('select', word(0), length, fits), fits },
  };
}

/** Calls `access` with the same bytes as a place among the words, if the view fits and each index is within it. */
export function throughView(
  b: Builder,
  { view, ...place }: MemoryPlace,
  targets: readonly Register[],
  site: AccessSite,
  access: (place: MemoryPlace) => void,
): void {
  if (!view) return access(place);
  const { count } = place.memory.type as DataType & { count: number | null };
  const inBuffer = ({ offset, indices }: Address): Address => {
    const terms = indices.map(({ value, stride }) => b.op('*', b.cast('bitcast', value, 'u32'), stride));
    const byte = terms.reduce((sum, term) => b.op('+', sum, term), b.op('+', view.start, offset));
    const whole = { value: b.op('>>', byte, 2), stride: WORD, count };
    const isHalf = place.type.align < WORD;
    const half = (): Index => ({ value: b.op('&', b.op('>>', byte, 1), 1), stride: 2, count: 2 });
    return { offset: 0, indices: isHalf ? [whole, half()] : [whole] };
  };
  const within = ([index, ...rest]: readonly Index[]): void => {
    if (!index) {
      const vector = place.vector && { ...inBuffer(place.vector), bytes: place.vector.bytes };
      return access({ ...place, ...inBuffer(place), vector });
    }
    const limit = index.count ?? view.length;
    b.branch(
      b.op('<', b.cast('bitcast', index.value, 'u32'), limit),
      () => within(rest),
      () => b.emit({ op: 'stray', targets, index: index.value, count: limit, site }),
    );
  };
  b.branch(
    view.fits,
    () => within(place.indices),
    () => b.emit({ op: 'stray', targets, index: view.start, count: view.bytes, site, isOfView: true }),
  );
}
