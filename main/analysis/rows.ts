/** Lays a typed range out as table rows, without listing them: a buffer may have tens of millions. */
import { SCALAR_SIZES, type DataType, type Scalar } from '../../shared/data-type.ts';
import { endOf, type Range } from '../../shared/ranges.ts';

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
function padded(parts: readonly Part[], size: number, lastGap = 'padding'): Rows {
  const all: Part[] = [];
  let reached = 0;
  for (const part of parts.toSorted((a, b) => a.offset - b.offset)) {
    if (part.offset > reached)
      all.push({ offset: reached, path: '', node: rawBytes(part.offset - reached, 'padding', true) });
    all.push(part);
    reached = Math.max(reached, part.offset + part.node.size);
  }
  if (size > reached) all.push({ offset: reached, path: '', node: rawBytes(size - reached, lastGap, true) });
  return sequence(all, size);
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
      if (node.isArray) path += `[${index}]`;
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
      for (let i = Math.max(0, Math.floor((from - offset) / node.stride)); i < last; i++) {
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

/** Components, padding aside. */
export function countValues(node: Rows): number {
  if (node.shape === 'leaf') return node.padding ? 0 : node.components;
  if (node.shape === 'repeat') return node.count * countValues(node.element);
  return node.parts.reduce((sum, part) => sum + countValues(part.node), 0);
}

/** The array that an index refers to: the outermost, and of several in a struct the largest. */
function mainArray(node: Rows, row: number): { readonly array: Repeat; readonly row: number } | undefined {
  if (node.shape !== 'sequence') return node.shape === 'repeat' && node.isArray ? { array: node, row } : undefined;
  let next = row;
  const candidates = node.parts.flatMap((part) => {
    next += part.node.rows;
    return mainArray(part.node, next - part.node.rows) ?? [];
  });
  return candidates.toSorted((a, b) => b.array.size - a.array.size)[0];
}

/** Where there is no array, the index counts rows. */
export function rowOfElement(root: Rows, index: number): number | null {
  const found = mainArray(root, 0);
  if (!found) return index < root.rows ? index : null;
  return index < found.array.count ? found.row + index * found.array.element.rows : null;
}
