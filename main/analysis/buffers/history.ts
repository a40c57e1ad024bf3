/** The commands that changed one element of a buffer, around a moment. */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { ParsedRequest } from '../../../shared/api.ts';
import type { HistoryEntry, HistoryPage } from '../../../shared/comparison.ts';
import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import type { Range } from '../../../shared/ranges.ts';
import { formatByte, formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getCommand } from '../../trace/commands.ts';
import { writersFrom, writesBackward, type Contents } from '../../trace/contents.ts';
import { commandRef } from '../../trace/describe.ts';
import { originsOf } from '../../trace/origins.ts';
import { getRun } from '../../trace/runs.ts';
import { positionOf, RunContents } from './moments.ts';

const ENTRIES_A_PAGE = 100;
/** Each costs a chunk, and most may have left this element alone. */
const WRITERS_A_PAGE = 1000;
const WRITERS_A_BATCH = 200;

type Request = ParsedRequest<'getHistory'>;

interface Found {
  readonly entries: readonly HistoryEntry[];
  /** The writer that it stopped at, which is not among them. */
  readonly rest: number | null;
}

class History {
  private readonly contents: RunContents;
  private readonly range: Range;
  private readonly width: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly request: Request,
    private readonly signal?: AbortSignal,
  ) {
    const { moment, offset, scalar, components } = request;
    this.contents = new RunContents(catalog.trace, getRun(catalog.trace, moment.run).id);
    this.width = scalar === 'hex' ? 1 : SCALAR_SIZES[scalar];
    this.range = { offset, size: this.width * components };
  }

  async around(position: number): Promise<HistoryPage> {
    const { toward } = this.request;
    const none: Found = { entries: [], rest: null };
    const most = toward === 'both' ? ENTRIES_A_PAGE / 2 : ENTRIES_A_PAGE;
    const before = toward === 'later' ? none : await this.search('earlier', position, most, true);
    const after = toward === 'earlier' ? none : await this.search('later', position, most, toward === 'later');
    return {
      entries: [...before.entries.toReversed(), ...after.entries],
      place: before.entries.length,
      earlier: toward === 'later' ? position : before.rest === null ? null : before.rest + 1,
      later: toward === 'earlier' ? position : after.rest,
      writer: toward === 'both' ? this.writerAt(position, before.entries[0]) : null,
    };
  }

  /** A batch at a time, the nearest first. */
  private *writers(toward: 'earlier' | 'later', position: number): Generator<number[]> {
    const { trace, run } = this.contents;
    const { buffer } = this.request;
    if (toward === 'later') {
      for (let next: number | undefined = position; next !== undefined;) {
        const batch = writersFrom(trace, run, buffer, this.range, next, WRITERS_A_BATCH + 1);
        yield batch.slice(0, WRITERS_A_BATCH);
        next = batch[WRITERS_A_BATCH];
      }
      return;
    }
    const batch: number[] = [];
    for (const write of writesBackward(trace, run, buffer, this.range, position)) {
      if (write.kind === 'seen' || write.position === batch.at(-1)) continue;
      if (batch.length === WRITERS_A_BATCH) yield batch.splice(0);
      batch.push(write.position);
    }
    yield batch;
  }

  /** Of successive writers, what each left that changed it. It goes forward, the way that searches through copies remember. */
  private changesBy(writers: readonly number[]): Map<number, Contents> {
    const changes = new Map<number, Contents>();
    let previous: Contents | undefined;
    for (const position of writers.toSorted((a, b) => a - b)) {
      previous ??= this.before(position);
      const current = this.before(position + 1);
      const isKnown = previous.missing.length + current.missing.length === 0;
      if (!isKnown || Buffer.compare(previous.bytes, current.bytes) !== 0) changes.set(position, current);
      previous = current;
    }
    return changes;
  }

  /** `needsOne`: it goes on, however far, until it has an entry. */
  private async search(toward: 'earlier' | 'later', from: number, most: number, needsOne: boolean): Promise<Found> {
    const entries: HistoryEntry[] = [];
    let visited = 0;
    for (const batch of this.writers(toward, from)) {
      const isTired = visited >= WRITERS_A_PAGE && (entries.length > 0 || !needsOne);
      if (isTired) return { entries, rest: batch[0] ?? null };
      const changes = this.changesBy(batch);
      for (const position of batch) {
        const left = changes.get(position);
        if (left && entries.length === most) return { entries, rest: position };
        if (left) entries.push(this.entry(position, left));
      }
      visited += batch.length;
      await yieldToOthers();
      this.signal?.throwIfAborted();
    }
    return { entries, rest: null };
  }

  private before(position: number): Contents {
    return this.contents.side(this.request.buffer, position).read(this.range);
  }

  private entry(position: number, { bytes, missing }: Contents): HistoryEntry {
    const { scalar, components } = this.request;
    const { trace, run } = this.contents;
    const value = Array.from({ length: components }, (_, i) => {
      if (missing.length > 0) return null;
      if (scalar === 'hex') return formatByte(bytes[i] ?? 0);
      return formatScalar(READ_SCALAR[scalar](viewOf(bytes), i * this.width), scalar);
    });
    return { command: commandRef(this.catalog, getCommand(trace, run, position)), value };
  }

  /** The launch that made the last change, through copies too; or else the last that could have, and left it alone. */
  private writerAt(position: number, lastChange: HistoryEntry | undefined): HistoryPage['writer'] {
    const { trace, run } = this.contents;
    for (const at of lastChange ? [lastChange.command.position + 1, position] : [position]) {
      const [origin, another] = originsOf(trace, run, this.request.buffer, this.range, at);
      const launch = origin?.command?.launch ?? null;
      if (origin && !another && launch !== null) return { launch, ...origin.source };
    }
    return null;
  }
}

export function historyOf(catalog: Catalog, request: Request, signal?: AbortSignal): Promise<HistoryPage> {
  return new History(catalog, request, signal).around(positionOf(catalog.trace, request.moment));
}
