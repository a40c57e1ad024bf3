/** Compares one range of a buffer at two moments, a block at a time. */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Scalar } from '../../../shared/data-type.ts';
import type { DiffPage, DiffRow, DiffSummary, Provenance } from '../../../shared/model.ts';
import { between, cutAt, endOf, intersect, merge, totalSize, type Range } from '../../../shared/ranges.ts';
import { formatByte, formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { Contents, Extent } from '../../trace/contents.ts';
import type { Trace } from '../../trace/trace.ts';
import { countValues, forEachRow, rowAt, type Leaf, type Rows } from './rows.ts';
import { SharedChunks } from './shared-chunks.ts';

/** The engine answers others after comparing this much, or after looking up where that much is stored. */
const BLOCK_BYTES = 256 * 1024;
const LOOKUP_BYTES = 4 * 1024 * 1024;
/** A row that starts in a block may end this far into the next. */
const LONGEST_ROW = 32;

/** A buffer at one moment. */
export interface Side {
  read(range: Range): Contents;
  provenance(range: Range): Provenance;
}

/** One that can say where a trace keeps its bytes. */
export interface StoredSide extends Side {
  readonly trace: Trace;
  locate(range: Range): Extent[];
}

/** How a pipeline test judges two buffers, which may differ in length. */
export interface DiffRule {
  readonly sizes: Readonly<Record<'left' | 'right', number>>;
  readonly scalar: Scalar;
  /** Of two values of that type whose bits differ. */
  agrees(left: DataView, right: DataView, offset: number): boolean;
  /** Where the left buffer holds these bytes; null unless it has them, and in one piece. */
  storedAt(range: Range): number | null;
}

export interface BufferDiff {
  /** What `rows` lays out. */
  readonly range: Range;
  readonly rows: Rows;
  readonly left: Side | StoredSide;
  readonly right: Side | StoredSide;
  /** Without one, values are compared bit for bit. */
  readonly rule?: DiffRule;
  readonly signal?: AbortSignal;
}

/** Stands for a value past the end of the shorter side. */
const NO_VALUE = 'none';

/** Both sides of part of a diff. Offsets count from the start of the diff's range. */
class Block {
  readonly left: Contents;
  readonly right: Contents;
  readonly missing: readonly Range[];
  private readonly base: number;
  private readonly rule: DiffRule | undefined;
  /** Where the shorter side ends. */
  private readonly sharedEnd: number;

  constructor(
    diff: BufferDiff,
    readonly part: Range,
  ) {
    diff.signal?.throwIfAborted();
    this.base = diff.range.offset;
    this.rule = diff.rule;
    this.sharedEnd = diff.rule ? Math.min(diff.rule.sizes.left, diff.rule.sizes.right) : Infinity;
    const range = between(this.base + part.offset, Math.min(this.base + endOf(part) + LONGEST_ROW, endOf(diff.range)));
    this.left = diff.left.read(range);
    this.right = diff.right.read(range);
    const shared = between(0, Math.min(this.sharedEnd, endOf(range)));
    this.missing = merge([...this.left.missing, ...this.right.missing]).flatMap((gap) => intersect(gap, shared) ?? []);
  }

  get isUnchanged(): boolean {
    return endOf(this.part) <= this.sharedEnd && Buffer.compare(this.left.bytes, this.right.bytes) === 0;
  }

  get missingBytes(): number {
    const own = { offset: this.base + this.part.offset, size: this.part.size };
    return totalSize(this.missing.flatMap((range) => intersect(range, own) ?? []));
  }

  /** Bit for bit, so a NaN equals itself. What one side lacks has not changed as far as anyone knows. */
  differs(offset: number, size: number, scalar: Leaf['scalar']): boolean {
    if (offset + size > this.sharedEnd) return true;
    const [left, right, at] = [this.left.bytes, this.right.bytes, offset - this.part.offset];
    for (let i = at; i < at + size; i++) {
      if (left[i] === right[i]) continue;
      if (this.lacks(this.missing, offset, size)) return false;
      return this.rule?.scalar !== scalar || !this.rule.agrees(viewOf(left), viewOf(right), at);
    }
    return false;
  }

  changedComponents(offset: number, { size, components, scalar }: Leaf): number {
    const width = size / components;
    let changed = 0;
    for (let i = 0; i < components; i++) if (this.differs(offset + i * width, width, scalar)) changed++;
    return changed;
  }

  text(side: 'left' | 'right', offset: number, { scalar, size, components }: Leaf): string | null {
    const { bytes, missing } = this[side];
    if (this.rule && offset + size / components > this.rule.sizes[side]) return NO_VALUE;
    if (this.lacks(missing, offset, size / components)) return null;
    const at = offset - this.part.offset;
    return scalar === 'hex' ? formatByte(bytes[at] ?? 0) : formatScalar(READ_SCALAR[scalar](viewOf(bytes), at), scalar);
  }

  private lacks(missing: readonly Range[], offset: number, size: number): boolean {
    return missing.length > 0 && missing.some((range) => intersect(range, { offset: this.base + offset, size }));
  }
}

export function diffPage(diff: BufferDiff, start: number, count: number): DiffPage {
  const totalRows = diff.rows.rows;
  const placed = Array.from({ length: Math.min(count, totalRows - start) }, (_, i) => rowAt(diff.rows, start + i));
  const offsets = placed.map(({ offset }) => offset);
  if (offsets.length === 0) return { totalRows, rows: [] };
  const block = new Block(diff, between(Math.min(...offsets), Math.max(...offsets) + 1));

  const rows = placed.map(({ offset, path, leaf }, i): DiffRow => {
    const width = leaf.size / leaf.components;
    const cells = Array.from({ length: leaf.components }, (_, component) => offset + component * width);
    return {
      row: start + i,
      offset: diff.range.offset + offset,
      path,
      typeName: leaf.typeName,
      scalar: leaf.scalar,
      padding: leaf.padding,
      left: cells.map((cell) => block.text('left', cell, leaf)),
      right: cells.map((cell) => block.text('right', cell, leaf)),
      changed: cells.map((cell) => block.differs(cell, width, leaf.scalar)),
      ...(diff.rule && { storedAt: diff.rule.storedAt({ offset, size: leaf.size }) }),
    };
  });
  return { totalRows, rows };
}

/** The blocks of `searched` in which a row that is changed or missing may start. */
async function* unsharedBlocks(diff: BufferDiff, searched: Range, isForward: boolean): AsyncGenerator<Block> {
  const inOrder = (parts: Range[]): Range[] => (isForward ? parts : parts.reverse());
  const { left, right } = diff;
  const chunks = 'locate' in left && 'locate' in right ? new SharedChunks(left, right) : undefined;
  const base = diff.range.offset;
  for (const stretch of inOrder([...cutAt(searched, LOOKUP_BYTES)])) {
    diff.signal?.throwIfAborted();
    const reach = between(base + stretch.offset, Math.min(base + endOf(stretch) + LONGEST_ROW, endOf(diff.range)));
    const starts = (chunks?.unsharedIn(reach) ?? [reach]).flatMap(
      (part) => intersect(between(part.offset - base - LONGEST_ROW, endOf(part) - base), stretch) ?? [],
    );
    for (const part of inOrder(merge(starts).flatMap((range) => [...cutAt(range, BLOCK_BYTES)]))) {
      yield new Block(diff, part);
      await yieldToOthers();
    }
    await yieldToOthers();
  }
}

export async function diffSummary(diff: BufferDiff, binCount: number): Promise<DiffSummary> {
  const totalRows = diff.rows.rows;
  const bins = new Array<number>(Math.min(binCount, totalRows)).fill(0);
  let [changedValues, changedPaddingBytes, missingBytes] = [0, 0, 0];
  for await (const block of unsharedBlocks(diff, between(0, diff.range.size), true)) {
    missingBytes += block.missingBytes;
    if (!block.isUnchanged) {
      forEachRow(diff.rows, block.part, (row, offset, leaf) => {
        const changed = block.changedComponents(offset, leaf);
        if (changed === 0) return;
        if (leaf.padding) changedPaddingBytes += changed;
        else changedValues += changed;
        const bin = Math.floor((row * bins.length) / totalRows);
        bins[bin] = (bins[bin] ?? 0) + 1;
      });
    }
  }
  return {
    totalRows,
    totalValues: countValues(diff.rows),
    changedValues,
    changedPaddingBytes,
    missingBytes,
    left: diff.left.provenance(diff.range),
    right: diff.right.provenance(diff.range),
    bins,
  };
}

export async function findChange(
  diff: BufferDiff,
  from: number,
  direction: 'next' | 'previous',
): Promise<number | null> {
  const isNext = direction === 'next';
  const first = isNext ? from + 1 : Math.min(from, diff.rows.rows) - 1;
  if (first < 0 || first >= diff.rows.rows) return null;
  const { offset } = rowAt(diff.rows, first);
  const searched = isNext ? between(offset, diff.range.size) : between(0, offset + 1);

  for await (const block of unsharedBlocks(diff, searched, isNext)) {
    let found: number | null = null;
    if (!block.isUnchanged) {
      forEachRow(diff.rows, block.part, (row, at, leaf) => {
        const isCandidate = isNext ? found === null && row >= first : row <= first;
        if (isCandidate && block.changedComponents(at, leaf) > 0) found = row;
      });
    }
    if (found !== null) return found;
  }
  return null;
}

/** For bytes that were computed, and are in no trace. */
export function sideOf(bytes: Uint8Array): Side {
  return {
    read: ({ offset, size }) => ({ bytes: Uint8Array.from(bytes.subarray(offset, offset + size)), missing: [] }),
    provenance: () => 'replayed',
  };
}
