import { endOf } from '../../../../shared/ranges.ts';
import type { BufferBinding } from '../../../trace/surveys.ts';

/** Finds the bindings that hold a byte, among as many as a program has launches. */
export class Views {
  /** By buffer, by size rounded up to a power of two, and by how many of those the offset is. */
  private readonly cells = new Map<string, BufferBinding[]>();
  private readonly steps = new Set<number>();

  constructor(views: readonly BufferBinding[]) {
    for (const view of views) {
      const step = 2 ** Math.ceil(Math.log2(Math.max(1, view.size)));
      const key = `${view.buffer} ${step} ${Math.floor(view.offset / step)}`;
      this.steps.add(step);
      if (!this.cells.get(key)?.push(view)) this.cells.set(key, [view]);
    }
  }

  at(buffer: number, byte: number): BufferBinding[] {
    return [...this.steps]
      .flatMap((step) =>
        [0, 1].flatMap((back) => this.cells.get(`${buffer} ${step} ${Math.floor(byte / step) - back}`) ?? []),
      )
      .filter((view) => view.offset <= byte && byte < endOf(view));
  }
}
