/**
 * Tells the host's writes to mapped memory from the GPU's. The layer reports every change; one to bytes that a batch in
 * flight may write is taken as the GPU's.
 */
import { RangeMap } from '../../../../shared/range-map.ts';
import { between, endOf, merge, type Range } from '../../../../shared/ranges.ts';
import { END_OF_RUN } from '../../../trace/contents.ts';
import { readBefore } from '../../../trace/sources.ts';
import type { Handover, Place, Resource, Writer } from './buffers.ts';
import type { Session } from './call.ts';
import type { Moment, Order } from './order.ts';
import type { BytesNote } from './records.ts';

/** The bytes that a place was seen to hold. */
export interface Sighting {
  readonly type: BytesNote['type'];
  readonly place: Place;
  readonly bytes: Uint8Array;
  /** The host had never mapped its memory. */
  readonly isUnmapped: boolean;
}

function bytesOf({ place, bytes }: Sighting, part: Range): Uint8Array {
  return bytes.subarray(part.offset - place.offset, endOf(part) - place.offset);
}

const MOST_JOINED_BYTES = 64 * 2 ** 20;

/** Makes one again of those that the layer cut only to carry them. */
export function joined(sightings: readonly Sighting[]): Sighting[] {
  const runs: [Sighting, ...Sighting[]][] = [];
  for (const next of sightings) {
    const run = runs.at(-1);
    const { type, place } = run?.at(-1) ?? {};
    const goesOn = type === next.type && place?.owner === next.place.owner && endOf(place) === next.place.offset;
    if (run && goesOn && endOf(next.place) - run[0].place.offset <= MOST_JOINED_BYTES) run.push(next);
    else runs.push([next]);
  }
  return runs.map(([first, ...rest]) => {
    if (rest.length === 0) return first;
    const bytes = Buffer.concat([first, ...rest].map((each) => each.bytes));
    return { ...first, bytes, place: { ...first.place, size: bytes.length } };
  });
}

const ZEROS = Buffer.alloc(2 ** 16);

function isZero(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at += ZEROS.length) {
    const part = bytes.subarray(at, at + ZEROS.length);
    if (!ZEROS.subarray(0, part.length).equals(part)) return false;
  }
  return true;
}

export class HostMemory {
  constructor(
    private readonly session: Session,
    private readonly order: Order,
  ) {}

  handOver(moment: Moment, { from, to, copy }: Handover): void {
    const whole = { offset: 0, size: from.range.size };
    if (from.writers.within(whole).every(({ state }) => state === null)) return;
    to.writers.paste(copy.offset, from.writers.slice(whole));
    this.order.direct(moment, copy);
  }

  /** Adds the writes that a sighting shows. */
  addWrites(moment: Moment, sighting: Sighting): void {
    const { type } = sighting;
    const parts = this.partsOf(sighting, (writer) => {
      if (writer === null) return 'new';
      if (sighting.isUnmapped) return undefined;
      return writer === 'host' || (writer.isDone && type !== 'readable') ? 'known' : undefined;
    });
    if (type === 'changed') for (const part of merge(parts)) this.upload(moment, sighting, part);
    else {
      for (const { state, ...part } of parts) {
        const changed = state === 'known' ? this.differing(sighting, part) : !isZero(bytesOf(sighting, part)) && part;
        if (changed) this.upload(moment, sighting, changed);
      }
    }
  }

  /** What finished batches have left for the host to read. Of two sightings of a byte, the later holds. */
  addReadbacks(moment: Moment, sightings: readonly Sighting[]): void {
    const taken = new Map<Resource, RangeMap<boolean>>();
    const found = sightings.toReversed().flatMap((sighting) => {
      const { resource } = sighting.place;
      const isTaken = taken.get(resource) ?? new RangeMap(false);
      const left = this.partsOf(sighting, (writer) =>
        writer && writer !== 'host' && writer.isDone ? 'left' : undefined,
      );
      const parts = merge(left).flatMap((part) => isTaken.within(part).filter(({ state }) => !state));
      isTaken.set(sighting.place, true);
      taken.set(resource, isTaken);
      return parts.toReversed().map((part) => [sighting, part] as const);
    });
    for (const [sighting, { offset, size }] of found.reverse()) {
      const { buffer } = sighting.place;
      const placed = this.order.direct(moment, { kind: 'readback', buffer, offset, size });
      this.session.builder.addContents(placed, buffer, offset, bytesOf(sighting, { offset, size }));
    }
  }

  private partsOf<State>(
    { place }: Sighting,
    judge: (writer: Writer) => State | undefined,
  ): (Range & { state: State })[] {
    return place.resource.writers.within(place).flatMap(({ offset, size, state: writer }) => {
      const state = judge(writer);
      return state === undefined ? [] : { offset, size, state };
    });
  }

  /** From the first byte that is not as the run has it to the last. */
  private differing(sighting: Sighting, part: Range): Range | undefined {
    const { catalog, builder } = this.session;
    const now = bytesOf(sighting, part);
    const { bytes, missing } = readBefore(catalog.trace, builder.run, sighting.place.buffer, part, END_OF_RUN);
    if (missing.length > 0) return part;
    if (Buffer.compare(bytes, now) === 0) return undefined;
    const differs = (byte: number, i: number): boolean => byte !== now[i];
    return between(part.offset + bytes.findIndex(differs), part.offset + bytes.findLastIndex(differs) + 1);
  }

  private upload(moment: Moment, sighting: Sighting, { offset, size }: Range): void {
    const { buffer, resource } = sighting.place;
    const isLeftover = sighting.isUnmapped || undefined;
    const placed = this.order.direct(moment, { kind: 'upload', buffer, offset, size, arrayType: null, isLeftover });
    this.session.builder.addContents(placed, buffer, offset, bytesOf(sighting, { offset, size }));
    resource.writers.set({ offset, size }, 'host');
  }
}
