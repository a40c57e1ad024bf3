/** Follows a buffer's bytes backward, through copies, to the writes that made them. */
import { EVERY_BYTE, RangeMap } from '../../shared/range-map.ts';
import { between, endOf, intersect, subtract, type Range } from '../../shared/ranges.ts';
import { lastWrite, loadExtents, storedExtents, writesBackward } from './contents.ts';
import type { Contents, Extent, Write } from './contents.ts';
import type { Trace } from './trace.ts';

/** Up to this many parts of a range get a search each, which SQLite does fast. More share one scan. */
const FEW_SPLITS = 16;
/** A chain of copies is remembered at this hop, and at each doubling of it. */
const FIRST_SHORTCUT = 8;
const MOST_SHORTCUTS = 65_536;

/** A stretch of a buffer, and where its bytes were before any copy moved them. */
export interface Source extends Range {
  /** Null where nothing wrote. */
  readonly write: Write | null;
  readonly buffer: number;
  /** Turns an offset in that buffer into one in the buffer asked for. */
  readonly shift: number;
}

type Maker = Omit<Source, keyof Range>;

/** Bytes of one buffer, just before a position. */
interface Wanted extends Range {
  readonly position: number;
  readonly shift: number;
  readonly hops: number;
  /** The copies on the way here that are to remember the answer, each with its own shift. */
  readonly trail: readonly (readonly [position: number, shift: number])[];
}

type Found = readonly [wanted: Wanted, part: Range, write: Write | null];

interface Waiting {
  readonly wanted: Wanted;
  readonly next: Waiting | null;
}

/** What searches have found behind copies. A run's earlier writes never change, and its id is never used again. */
class Shortcuts {
  /** What made the bytes of a copy. */
  readonly copies = new Map<string, RangeMap<Maker | null>>();
  /** The last write to a copy's source, before a position. */
  readonly lastWrites = new Map<string, { readonly position: number; readonly write: Write | null }>();
  added = 0;
}

const shortcutsByTrace = new WeakMap<Trace, Shortcuts>();

class Search {
  private readonly sources: Source[] = [];
  private readonly open = new Map<number, Wanted[]>();
  private readonly shortcuts: Shortcuts;
  private splits = 0;

  constructor(
    private readonly trace: Trace,
    private readonly run: number,
    private readonly takesReadbacks: boolean,
  ) {
    const known = shortcutsByTrace.get(trace);
    this.shortcuts = known && known.added < MOST_SHORTCUTS ? known : new Shortcuts();
    shortcutsByTrace.set(trace, this.shortcuts);
  }

  find(asked: number, range: Range, position: number): Source[] {
    if (range.size > 0)
      this.want(asked, { ...between(range.offset, endOf(range)), position, shift: 0, hops: 0, trail: [] });
    // A Map also visits what is added on the way.
    for (const [buffer, all] of this.open) {
      this.open.delete(buffer);
      const found = this.splits > FEW_SPLITS ? this.scan(buffer, all) : all.flatMap((one) => this.lookUp(buffer, one));
      for (const [wanted, part, write] of found) {
        if (write?.kind === 'copy') this.follow(wanted, part, write);
        else this.settle(wanted, part, { write, buffer, shift: 0 });
      }
    }
    const whole: Source[] = [];
    for (const next of this.sources.sort((a, b) => a.offset - b.offset)) {
      const last = whole.at(-1);
      const goesOn =
        last?.buffer === next.buffer && last.shift === next.shift && last.write?.position === next.write?.position;
      if (goesOn) whole[whole.length - 1] = { ...last, size: last.size + next.size };
      else whole.push(next);
    }
    return whole;
  }

  private want(buffer: number, wanted: Wanted): void {
    if (!this.open.get(buffer)?.push(wanted)) this.open.set(buffer, [wanted]);
  }

  private lastWrite(buffer: number, wanted: Wanted): Write | null {
    const { trace, run, shortcuts } = this;
    const { offset, size, position, hops } = wanted;
    // The position that was asked for may lie past the end of a run that is still being written.
    if (hops === 0) return lastWrite(trace, run, buffer, wanted, position) ?? null;
    const key = `${run} ${buffer} ${offset} ${size}`;
    const known = shortcuts.lastWrites.get(key);
    const earlier = known && known.position <= position ? known : { position: 0, write: null };
    const write = lastWrite(trace, run, buffer, wanted, position, earlier.position) ?? earlier.write;
    shortcuts.lastWrites.set(key, { position, write });
    if (!known) shortcuts.added++;
    return write;
  }

  private lookUp(buffer: number, wanted: Wanted): Found[] {
    const write = this.lastWrite(buffer, wanted);
    if (write?.kind === 'seen' && !this.takesReadbacks) {
      this.want(buffer, { ...wanted, position: write.position });
      return [];
    }
    const part = (write && intersect(write, wanted)) ?? wanted;
    for (const rest of subtract(wanted, part)) {
      // The same command may have written other parts too.
      this.want(buffer, { ...wanted, ...rest, position: (write?.position ?? 0) + 1 });
      this.splits++;
    }
    return [[wanted, part, write]];
  }

  private *scan(buffer: number, all: readonly Wanted[]): Generator<Found> {
    const later = all.toSorted((a, b) => a.position - b.position);
    const [start, end] = all.reduce(([a, b], one) => [Math.min(a, one.offset), Math.max(b, endOf(one))], [Infinity, 0]);
    const waiting = new RangeMap<Waiting | null>(null);
    let waitingBytes = 0;
    const admitAfter = (position: number): void => {
      for (let wanted = later.at(-1); wanted && wanted.position > position; wanted = later.at(-1)) {
        for (const segment of waiting.within(wanted)) waiting.set(segment, { wanted, next: segment.state });
        waitingBytes += wanted.size;
        later.pop();
      }
    };
    const answer = function* (range: Range, write: Write | null): Generator<Found> {
      for (const segment of waiting.within(range)) {
        for (let item = segment.state; item; item = item.next) {
          waitingBytes -= segment.size;
          yield [item.wanted, segment, write];
        }
      }
      waiting.set(range, null);
    };

    for (let first = later.at(-1); first; first = later.at(-1)) {
      let isAnswered = false;
      for (const write of writesBackward(this.trace, this.run, buffer, between(start, end), first.position)) {
        admitAfter(write.position);
        if (write.kind !== 'seen' || this.takesReadbacks) yield* answer(write, write);
        isAnswered = waitingBytes === 0;
        if (isAnswered) break;
      }
      if (isAnswered) continue;
      admitAfter(-1);
      yield* answer(EVERY_BYTE, null);
    }
  }

  private follow(wanted: Wanted, part: Range, copy: Write): void {
    const known = this.shortcuts.copies.get(this.keyOf(copy.position));
    const delta = (copy.sourceOffset ?? 0) - copy.offset;
    const hops = wanted.hops + 1;
    const isRemembered = hops >= FIRST_SHORTCUT && (hops & (hops - 1)) === 0;
    const trail = isRemembered ? [...wanted.trail, [copy.position, wanted.shift] as const] : wanted.trail;
    for (const { offset, size, state } of known?.within(part) ?? [{ ...part, state: null }]) {
      if (state) this.settle(wanted, { offset, size }, state);
      else {
        const moved = { offset: offset + delta, size, shift: wanted.shift - delta };
        this.want(copy.source ?? 0, { ...moved, position: copy.position, hops, trail });
      }
    }
  }

  /** `part` and the maker's shift are in terms of the wanted buffer. */
  private settle(wanted: Wanted, part: Range, maker: Maker): void {
    const source = { ...maker, offset: part.offset + wanted.shift, size: part.size, shift: maker.shift + wanted.shift };
    this.sources.push(source);
    for (const [position, shift] of wanted.trail) {
      const makers = this.shortcuts.copies.get(this.keyOf(position)) ?? new RangeMap<Maker | null>(null);
      this.shortcuts.copies.set(this.keyOf(position), makers);
      this.shortcuts.added++;
      makers.set({ offset: source.offset - shift, size: part.size }, { ...maker, shift: source.shift - shift });
    }
  }

  private keyOf(position: number): string {
    return `${this.run} ${position} ${this.takesReadbacks}`;
  }
}

/** What made each byte of a range, just before the command at `position`, readbacks aside. In order and without gaps. */
export function sourcesBefore(trace: Trace, run: number, buffer: number, range: Range, position: number): Source[] {
  return new Search(trace, run, false).find(buffer, range, position);
}

/** Where each byte of a range is stored, just before the command at `position`. In order and without gaps. */
export function extentsBefore(trace: Trace, run: number, buffer: number, range: Range, position: number): Extent[] {
  return new Search(trace, run, true).find(buffer, range, position).flatMap((source): Extent[] => {
    const { offset, size, write, shift } = source;
    if (!write || write.kind === 'zero') return [{ offset, size, from: 'zero' }];
    const stored = storedExtents(trace, run, write.position, source.buffer, { offset: offset - shift, size });
    return stored.map((extent) => ({ ...extent, offset: extent.offset + shift }));
  });
}

export function readBefore(trace: Trace, run: number, buffer: number, range: Range, position: number): Contents {
  return loadExtents(trace, extentsBefore(trace, run, buffer, range, position), range);
}
