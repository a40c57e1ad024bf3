/** Copies that fill different parts of one texture, such as its levels, need no barrier between them. */
import type { Catalog } from '../../trace/catalog.ts';
import type { Command } from '../../trace/operations.ts';
import type { Extent, TexelOrigin } from '../../trace/textures.ts';
import type { Touch } from './touches.ts';

/** Each is held against all before it. */
const MOST_BOXES = 4096;

type Box = TexelOrigin & { readonly size: Extent };

function meet(a: Box, b: Box): boolean {
  const startsBeforeEnd = (first: Box, other: Box): boolean =>
    first.origin.every((start, axis) => start < (other.origin[axis] as number) + (other.size[axis] as number));
  return a.mipLevel === b.mipLevel && startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
}

export class TexelWrites {
  /** By texture: a copy that was found apart, with what it and those before it wrote. It now stands for them all. */
  private readonly runs = new Map<number, { readonly last: Command; readonly boxes: readonly Box[] }>();

  constructor(private readonly catalog: Catalog) {}

  /** Only on one queue and in one stage, where whatever waits for the later waits for the earlier too. */
  areApart(texture: number, earlier: Touch, later: Touch): boolean {
    const run = this.runs.get(texture);
    const before = run?.last === earlier.command ? run.boxes : this.boxesOf(texture, earlier);
    const own = this.boxesOf(texture, later);
    if (!before || !own || earlier.queue !== later.queue || earlier.stage !== later.stage) return false;
    if (before.length > MOST_BOXES || own.some((box) => before.some((other) => meet(box, other)))) return false;
    this.runs.set(texture, { last: later.command, boxes: [...before, ...own] });
    return true;
  }

  private boxesOf(texture: number, { action, command: { operation } }: Touch): Box[] | undefined {
    const copies = operation.kind === 'texture' && action === 'write' && this.catalog.api.texelCopies(operation);
    const boxes = (copies || []).flatMap(({ destination, size }) =>
      'texture' in destination && destination.texture === texture ? { ...destination, size } : [],
    );
    return boxes.length > 0 ? boxes : undefined;
  }
}
