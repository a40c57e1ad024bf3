/** Copies what commands wrote to where the host can read it. */
import { RangeMap } from '../../../../shared/range-map.ts';
import type { Work } from '../../../replay/backend.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { BufferRange } from '../../../trace/operations.ts';
import { writtenBuffers } from '../../../trace/uses.ts';
import type { Ordering } from './ordering.ts';
import type { Queue } from './queue.ts';
import type { Relocator } from './relocator.ts';
import type { Resources } from './resources.ts';
import type { Staging } from './staging.ts';

type Wanted = readonly (readonly [work: Work, whole: BufferRange, parts: readonly BufferRange[]])[];

/** Of each command's output, the parts that no later one of them may overwrite. */
function stillThere(catalog: Catalog, works: readonly Work[]): Wanted {
  const overwritten = new Map<number, RangeMap<boolean>>();
  const of = (buffer: number): RangeMap<boolean> =>
    overwritten.get(buffer) ?? (overwritten.set(buffer, new RangeMap(false)).get(buffer) as RangeMap<boolean>);
  return works.toReversed().flatMap((work) => {
    const wanted = work.written.map((whole) => {
      const { buffer } = whole;
      const parts = of(buffer).within(whole);
      return [
        work,
        whole,
        parts.flatMap(({ offset, size, state }) => (state ? [] : { buffer, offset, size })),
      ] as const;
    });
    for (const range of writtenBuffers(catalog.uses(work.command.operation))) of(range.buffer).set(range, true);
    return wanted;
  });
}

export class Outputs {
  private readonly pending: { readonly work: Work; readonly range: BufferRange; readonly mapped: Buffer }[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly queue: Queue,
    private readonly resources: Resources,
    private readonly staging: Staging,
    private readonly ordering: Ordering,
  ) {}

  /** Of a command that was just encoded. */
  keep(work: Work): void {
    if (work.written.length > 0) this.copy(work.written.map((range) => [work, range, [range]]));
  }

  /** Of commands that must be free to overlap, and so can have no copies between them. */
  keepLast(works: readonly Work[]): void {
    if (works.some(({ written }) => written.length > 0)) this.copy(stillThere(this.catalog, works));
  }

  /** While the queue is idle. */
  collect(relocator: Relocator): void {
    for (const { work, range, mapped } of this.pending.splice(0)) {
      const output = { buffer: range.buffer, offset: range.offset, bytes: Uint8Array.prototype.slice.call(mapped) };
      relocator.restore(output);
      work.outputs.push(output);
    }
  }

  private copy(wanted: Wanted): void {
    this.ordering.separate();
    for (const [work, whole, parts] of wanted) {
      const staged = this.staging.take(whole.size);
      for (const range of parts.filter(({ size }) => size > 0)) {
        const { size } = range;
        const start = range.offset - whole.offset;
        const region = { srcOffset: range.offset, dstOffset: staged.offset + start, size };
        this.queue.encode('vkCmdCopyBuffer', this.resources.buffer(range.buffer).handle, staged.buffer, 1, [region]);
        this.pending.push({ work, range, mapped: staged.mapped.subarray(start, start + size) });
      }
    }
    this.ordering.separate();
  }
}
