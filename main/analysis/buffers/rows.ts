/** Lays a typed range out as table rows, without listing them: a buffer may have tens of millions. */
import { SCALAR_SIZES, type DataType, type Scalar } from '../../../shared/data-type.ts';
import type { LayoutType } from '../../../shared/layout.ts';
import { endOf, type Range } from '../../../shared/ranges.ts';
import { coordinatesIn, type Shape } from '../../../shared/shape.ts';

const HEX_ROW_BYTES = 16;

/** One row: a scalar, a vector, or raw bytes. */
export interface Leaf {
  readonly shape: 'leaf';
  readonly rows: 1;
  readonly size: number;
  readonly typeName: string;
  readonly scalar: Scalar | 'hex';
  readonly components: number;
  readonly padding: boolean;
}

interface Repeat {
  readonly shape: 'repeat';
  readonly rows: number;
  readonly size: number;
  readonly count: number;
  readonly stride: number;
  readonly element: Rows;
  /** Rows of hex have no index in their path. */
  readonly isArray: boolean;
  /** The first element's index, when this is one stretch of a longer array. */
  readonly first?: number;
  readonly axes?: Shape;
}

interface Part {
  readonly offset: number;
  readonly path: string;
  readonly node: Rows;
}

interface Sequence {
  readonly shape: 'sequence';
  readonly rows: number;
  readonly size: number;
  readonly parts: readonly Part[];
}

export type Rows = Leaf | Repeat | Sequence;

function sequence(parts: readonly Part[], size: number): Rows {
  const filled = parts.filter(({ node }) => node.rows > 0);
  const [only] = filled;
  if (only && filled.length === 1 && only.offset === 0 && only.path === '') return only.node;
  return { shape: 'sequence', size, parts: filled, rows: filled.reduce((sum, { node }) => sum + node.rows, 0) };
}

function repeat(element: Rows, count: number, stride: number, isArray: boolean): Repeat {
  return { shape: 'repeat', element, count, stride, isArray, rows: count * element.rows, size: count * stride };
}

function rawBytes(size: number, typeName: string, padding: boolean): Rows {
  const leaf = (bytes: number): Leaf => ({
    shape: 'leaf',
    rows: 1,
    size: bytes,
    typeName,
    scalar: 'hex',
    components: bytes,
    padding,
  });
  const whole = Math.floor(size / HEX_ROW_BYTES);
  const rest = size % HEX_ROW_BYTES;
  const parts: Part[] = [{ offset: 0, path: '', node: repeat(leaf(HEX_ROW_BYTES), whole, HEX_ROW_BYTES, false) }];
  if (rest > 0) parts.push({ offset: size - rest, path: '', node: leaf(rest) });
  return sequence(parts, size);
}

export function hexRows(size: number): Rows {
  return rawBytes(size, 'bytes', false);
}

/** Fills the gaps between parts, and after them up to `size`. */
function withGaps(parts: readonly Part[], size: number, lastGap: string): Part[] {
  const all: Part[] = [];
  let reached = 0;
  for (const part of parts.toSorted((a, b) => a.offset - b.offset)) {
    if (part.offset > reached)
      all.push({ offset: reached, path: '', node: rawBytes(part.offset - reached, 'padding', true) });
    all.push(part);
    reached = Math.max(reached, part.offset + part.node.size);
  }
  if (size > reached) all.push({ offset: reached, path: '', node: rawBytes(size - reached, lastGap, true) });
  return all;
}

function padded(parts: readonly Part[], size: number, lastGap = 'padding'): Rows {
  return sequence(withGaps(parts, size, lastGap), size);
}

/** As much of `type` as fits in `room` bytes. */
function fit(type: DataType, room: number): Rows {
  if (type.kind === 'struct') {
    const parts = type.members.map(({ name, offset, type: member }) => ({
      offset,
      path: `.${name}`,
      node: fit(member, room - offset),
    }));
    const present = parts.filter(({ node }) => node.rows > 0);
    return padded(
      present,
      Math.max(0, Math.min(type.size, room), ...present.map(({ offset, node }) => offset + node.size)),
    );
  }
  if (type.kind === 'array') {
    const count = Math.max(0, Math.min(type.count ?? Infinity, Math.floor(room / type.stride)));
    const element = padded([{ offset: 0, path: '', node: fit(type.element, type.stride) }], type.stride);
    return repeat(element, count, type.stride, true);
  }
  if (type.size > room) return sequence([], 0);
  const { scalar } = type.kind === 'vector' ? type.element : type;
  const components = type.kind === 'vector' ? type.count : 1;
  const size = components * SCALAR_SIZES[scalar];
  return { shape: 'leaf', rows: 1, size, typeName: type.name, scalar, components, padding: false };
}

export function typedRows(type: DataType, size: number): Rows {
  return padded([{ offset: 0, path: '', node: fit(type, size) }], size, 'unused');
}

/**
 * The declared fields that lie wholly within a range of the buffer. Fields may overlap or run past the stride, and the
 * range may start and end within an element, so each stretch of elements with the same fields is a part of its own.
 */
export function declaredRows({ stride, element: { members } }: LayoutType, range: Range): Rows {
  const declared = members.map(({ name, type, offset }) => ({ offset, path: `.${name}`, node: fit(type, Infinity) }));
  const parts = withGaps(declared, stride, 'padding').map((part) => ({
    ...part,
    from: Math.max(0, Math.ceil((range.offset - part.offset) / stride)),
    to: Math.max(0, Math.floor((endOf(range) - part.offset - part.node.size) / stride) + 1),
  }));
  const cuts = [...new Set(parts.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const stretches = cuts.slice(1).flatMap((end, i): Part[] => {
    const first = cuts[i] ?? 0;
    const present = parts.filter(({ from, to }) => from <= first && end <= to);
    const start = present[0]?.offset;
    if (start === undefined) return [];
    const extent = Math.max(...present.map(({ offset, node }) => offset + node.size)) - start;
    const element = sequence(
      present.map(({ offset, path, node }) => ({ offset: offset - start, path, node })),
      extent,
    );
    const size = (end - first - 1) * stride + extent;
    const node = { ...repeat(element, end - first, stride, true), first, size };
    return [{ offset: first * stride + start - range.offset, path: '', node }];
  });
  const head = { offset: 0, path: '', node: rawBytes(stretches[0]?.offset ?? 0, 'unused', true) };
  return padded([head, ...stretches], range.size, 'unused');
}

export interface PlacedRow {
  readonly offset: number;
  readonly path: string;
  readonly leaf: Leaf;
}

export function rowAt(root: Rows, row: number): PlacedRow {
  let [node, rest, offset, path] = [root, row, 0, ''];
  while (node.shape !== 'leaf') {
    if (node.shape === 'repeat') {
      const index = Math.floor(rest / node.element.rows);
      rest -= index * node.element.rows;
      offset += index * node.stride;
      const at = (node.first ?? 0) + index;
      if (node.isArray) path += `[${node.axes ? coordinatesIn(node.axes, at).join('][') : at}]`;
      node = node.element;
    } else {
      const part = node.parts.find(({ node: { rows } }) => (rest -= rows) < 0);
      if (!part) throw new RangeError(`There is no row ${row}.`);
      rest += part.node.rows;
      offset += part.offset;
      path += part.path;
      node = part.node;
    }
  }
  return { offset, path: path.replace(/^\./, ''), leaf: node };
}

/** Visits, in order, the rows that start within `range`. */
export function forEachRow(root: Rows, range: Range, visit: (row: number, offset: number, leaf: Leaf) => void): void {
  const [from, to] = [range.offset, endOf(range)];
  const walk = (node: Rows, row: number, offset: number): void => {
    if (node.shape === 'leaf') {
      if (offset >= from && offset < to) visit(row, offset, node);
    } else if (node.shape === 'repeat') {
      const last = Math.min(node.count, Math.ceil((to - offset) / node.stride));
      const overrun = Math.max(0, node.element.size - node.stride);
      for (let i = Math.max(0, Math.floor((from - offset - overrun) / node.stride)); i < last; i++) {
        walk(node.element, row + i * node.element.rows, offset + i * node.stride);
      }
    } else {
      let next = row;
      for (const part of node.parts) {
        walk(part.node, next, offset + part.offset);
        next += part.node.rows;
      }
    }
  };
  walk(root, 0, 0);
}

/** The last row that starts at or before this byte. */
export function rowOfByte(root: Rows, byte: number): number | null {
  if (root.rows === 0 || byte < 0 || byte >= root.size) return null;
  let low = 0;
  for (let high = root.rows - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if (rowAt(root, middle).offset <= byte) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Components, padding aside. */
export function countValues(node: Rows): number {
  if (node.shape === 'leaf') return node.padding ? 0 : node.components;
  if (node.shape === 'repeat') return node.count * countValues(node.element);
  return node.parts.reduce((sum, part) => sum + countValues(part.node), 0);
}

/** The outermost arrays, each with its first row. */
function arraysOf(node: Rows, row: number): { readonly array: Repeat; readonly row: number }[] {
  if (node.shape !== 'sequence') return node.shape === 'repeat' && node.isArray ? [{ array: node, row }] : [];
  let next = row;
  return node.parts.flatMap((part) => {
    next += part.node.rows;
    return arraysOf(part.node, next - part.node.rows);
  });
}

/** Of several arrays in a struct, the largest; or the stretches of one. */
function mainArrays(root: Rows): ReturnType<typeof arraysOf> {
  const arrays = arraysOf(root, 0).sort((a, b) => b.array.size - a.array.size);
  return arrays.filter(({ array: { first } }, i) => i === 0 || first !== undefined);
}

export function withShape(root: Rows, axes: Shape): Rows {
  const arrays = new Set<Rows>(mainArrays(root).map(({ array }) => array));
  const shaped = (node: Rows): Rows => {
    if (node.shape === 'sequence')
      return { ...node, parts: node.parts.map((part) => ({ ...part, node: shaped(part.node) })) };
    return node.shape === 'repeat' && arrays.has(node) ? { ...node, axes } : node;
  };
  return shaped(root);
}

/** Where there is no array, the index counts rows. */
export function rowOfElement(root: Rows, index: number): number | null {
  const arrays = mainArrays(root);
  if (arrays.length === 0) return index < root.rows ? index : null;
  for (const { array, row } of arrays) {
    const within = index - (array.first ?? 0);
    if (within >= 0 && within < array.count) return row + within * array.element.rows;
  }
  return null;
}
