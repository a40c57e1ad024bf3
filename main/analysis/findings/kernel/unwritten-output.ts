/** Bytes that the program reads back and nothing wrote, next to bytes that a launch did. */
import type { DataType } from '../../../../shared/data-type.ts';
import { formatCount, plural } from '../../../../shared/format.ts';
import { RangeMap } from '../../../../shared/range-map.ts';
import { endOf, type Range } from '../../../../shared/ranges.ts';
import { isLeaf } from '../../../../shared/rope.ts';
import { resourcesOf } from '../../../replay/survey.ts';
import { bindingOf } from '../../../trace/launch-memory.ts';
import type { Command, Copy } from '../../../trace/operations.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { placeAt } from '../../compare/values.ts';
import { writtenBuffers } from '../../../trace/uses.ts';
import type { Ledger, Occurrence } from '../ledger.ts';
import { pathIn, type Examined } from './examined.ts';
import { repeatedAxes } from './grid-axes.ts';

/** What is known of a word. Padding, counters and whatever an unchecked launch may have written are `ACCOUNTED`. */
const [UNWRITTEN, BY_LAUNCH, ACCOUNTED] = [0, 1, 2];

/** By memory id, whether a launch wrote the cell with this number. */
export type Stores = ReadonlyMap<number, (cell: number) => boolean>;

interface Coverage {
  /** Written by something other than a launch that was followed. */
  readonly elsewhere: RangeMap<boolean>;
  words: Uint8Array | null;
  /** The finding, were these bytes of the last launch's binding read back. */
  describe: ((gap: Range, unwritten: number) => Occurrence) | null;
}

function mayHavePadding(type: DataType): boolean {
  return type.kind === 'array'
    ? type.element.size < type.stride || mayHavePadding(type.element)
    : type.kind === 'struct';
}

export class UnwrittenOutputs {
  private readonly buffers = new Map<number, Coverage>();
  /** By the mappable buffer that they were copied to. */
  private readonly pending = new Map<number, RangeMap<Occurrence | null>>();

  constructor(
    private readonly catalog: Catalog,
    private readonly ledger: Ledger,
    private readonly lastUse: ReadonlyMap<number, number>,
  ) {}

  /** Takes every command that ran. `examined` is a launch that was run to its end, here or by others that gave `stores`. */
  pass({ operation, position }: Command, examined: Examined | null, stores?: Stores): void {
    if (operation.kind === 'copy') this.copy(operation);
    if (operation.kind === 'readback') {
      const read = this.pending.get(operation.buffer)?.within(operation) ?? [];
      for (const { state } of read) if (state) this.ledger.add(state);
      this.pending.delete(operation.buffer);
    }
    if (examined) for (const memory of examined.trial.written) this.launch(examined, memory, stores?.get(memory.id));
    else
      for (const range of writtenBuffers(this.catalog.uses(operation)))
        this.coverageOf(range.buffer).elsewhere.set(range, true);
    for (const id of resourcesOf(this.catalog, operation))
      if (this.lastUse.get(id) === position) this.buffers.delete(id);
  }

  /** Whether it matters which bytes the launch stores to. */
  follows({ operation }: Command): boolean {
    return writtenBuffers(this.catalog.uses(operation)).some((range) => !this.isAccountedFor(range.buffer, range));
  }

  private isAccountedFor(buffer: number, range: Range): boolean {
    const elsewhere = this.coverageOf(buffer).elsewhere.slice(range);
    return isLeaf(elsewhere) && elsewhere.state;
  }

  private coverageOf(buffer: number): Coverage {
    const coverage = this.buffers.get(buffer) ?? { elsewhere: new RangeMap(false), words: null, describe: null };
    this.buffers.set(buffer, coverage);
    return coverage;
  }

  private launch(examined: Examined, memory: Memory, wasStored?: (entry: number) => boolean): void {
    const { resource: buffer = 0, range } = bindingOf(this.catalog, examined.command.operation, memory) ?? {};
    if (!range) return;
    const coverage = this.coverageOf(buffer);
    const shadow = examined.run.views[memory.id]?.shadow;
    if (this.isAccountedFor(buffer, range)) return;
    // A counter or a bin that no thread touched is meant to be zero.
    const hasAtomics = examined.program.sites.some((site) => site.memory === memory && site.isAtomic);
    // What repeated workgroups leave out is told with that finding.
    if (!shadow || hasAtomics || repeatedAxes(examined.trial).length > 0) return coverage.elsewhere.set(range, true);

    coverage.words ??= new Uint8Array(Math.ceil(this.catalog.bufferSize(buffer) / 4));
    const words = coverage.words.subarray(range.offset / 4, endOf(range) / 4);
    const shift = examined.run.shifts[memory.id] ?? 0;
    const type = memory.type as DataType;
    const isPadded = mayHavePadding(type);
    let isWhole = true;
    for (let i = 0; i < words.length; i++) {
      for (let entry = (4 * i) >>> shift, last = (4 * i + 3) >>> shift; entry <= last; entry++)
        if (wasStored ? wasStored(entry) : shadow[2 * entry] !== 0) words[i] = BY_LAUNCH;
      if (isPadded && words[i] === UNWRITTEN && placeAt(type, 4 * i).isPadding) words[i] = ACCOUNTED;
      isWhole &&= words[i] !== UNWRITTEN;
    }
    if (isWhole) coverage.elsewhere.set(range, true);
    coverage.describe = this.describer(examined, memory, range);
  }

  /** Holds on to a few numbers, and not to the launch's memory. */
  private describer(examined: Examined, memory: Memory, bound: Range): Coverage['describe'] {
    const { launch, operation, site } = examined.command;
    const stores = examined.program.sites.filter((each) => each.memory === memory && each.kind === 'store');
    const locations = examined.spansOf(stores).map((span) => examined.locate(span));
    const threads = examined.run.workgroups * examined.run.size;
    const element = examined.element(memory, 0, 4);
    const variable = memory.variable?.name ?? null;
    const kernel = this.catalog.kernel(operation.kernel);
    return (gap, unwritten) => {
      const isBound = gap.offset >= bound.offset && endOf(gap) <= endOf(bound);
      const name = (offset: number): string =>
        isBound ? `${variable}${pathIn(memory.type, offset - bound.offset)}` : `byte ${offset}`;
      const [from, to] = [name(gap.offset), name(endOf(gap) - 1)];
      const message =
        `The program reads back ${formatCount(4 * unwritten)} bytes that nothing wrote, such as ${from === to ? from : `${from} to ${to}`},` +
        ` next to what launch ${launch} wrote with ${plural(threads, 'thread')}.` +
        ' If they should have values, check that the number of workgroups is rounded up and the bounds test is not too tight.';
      const example = {
        message,
        element: element && { ...element, offset: gap.offset },
        sites: [['launched at', site]],
      } as const;
      return {
        kind: 'unwritten-output',
        severity: 'note',
        launch,
        kernel,
        buffer: element?.buffer ?? null,
        variable,
        locations,
        example: () => example,
      };
    };
  }

  private copy({ source, sourceOffset, buffer, offset, size }: Copy): void {
    const { words, describe, elsewhere } = this.buffers.get(source) ?? {};
    if (!words || !describe || !elsewhere || !this.catalog.api.isForReadback(this.catalog, buffer)) return;
    const [first, end] = [sourceOffset / 4, (sourceOffset + size) / 4];
    let gap: Range | undefined;
    let unwritten = 0;
    for (const segment of elsewhere.within({ offset: sourceOffset, size })) {
      for (let i = Math.ceil(segment.offset / 4), last = segment.state ? 0 : endOf(segment) / 4; i < last; i++) {
        const start = i;
        while (i < last && words[i] === UNWRITTEN) i++;
        unwritten += i - start;
        const isBeside = (start > first && words[start - 1] === BY_LAUNCH) || (i < end && words[i] === BY_LAUNCH);
        if (i > start && isBeside) gap ??= { offset: 4 * start, size: 4 * (i - start) };
      }
    }
    if (!gap) return;
    const range = { offset: offset + gap.offset - sourceOffset, size: gap.size };
    const pending = this.pending.get(buffer) ?? new RangeMap<Occurrence | null>(null);
    this.pending.set(buffer, pending);
    pending.set({ offset, size }, null);
    pending.set(range, describe(gap, unwritten));
  }
}
