/** Takes the events of one recorded thread into the run. */
import { READ_SUBGROUP_SIZES } from '../flags.ts';
import { mapRefs, type Json } from '../../../../shared/json.ts';
import type { DecodedFrame } from '../capture/words.ts';
import type { CallEvent, Note } from '../capture/protocol.ts';
import { addSite } from '../../../trace/objects.ts';
import { addDevice } from '../../../trace/runs.ts';
import { CollectedResults } from '../capture/collected-results.ts';
import type { Placed, RunBuilder } from '../../../recording/run-builder.ts';
import { withTest } from '../../../recording/running-test.ts';
import { Encoders, labelOf, type Ingested, type RaisedError } from './encoders.ts';
import { OBJECT_KINDS, type ObjectWriter } from './objects.ts';
import { Queues } from './queues.ts';
import type { SourceMaps } from './source-maps.ts';

/** Each thread counts its objects from 1, so each gets a range of ids to itself. */
const IDS_PER_STREAM = 1_000_000_000;

type Take = DecodedFrame<Note>['take'];

export class StreamIngest {
  private readonly base: number;
  private readonly sites = new Map<number, number>();
  private readonly errors = new Map<number, RaisedError>();
  private readonly encoders: Encoders;
  private readonly results: CollectedResults<Placed>;
  private readonly queues: Queues;
  private readonly blames = new Map<number, Extract<Note, { type: 'blame' }>>();
  private clockShiftNs = 0;
  /** The first call since a page last drew. */
  private frameStartNs: number | undefined;

  constructor(
    private readonly builder: RunBuilder,
    private readonly objects: ObjectWriter,
    private readonly sourceMaps: SourceMaps,
    index: number,
    private readonly runStartMs: number,
  ) {
    this.base = index * IDS_PER_STREAM;
    this.encoders = new Encoders(objects, () => builder.counts.unsubmitted++);
    this.results = new CollectedResults(builder);
    this.queues = new Queues(builder, this.encoders, this.results);
  }

  accept({ events, take }: DecodedFrame<Note>): void {
    for (const event of events) {
      if (event.type === 'call') this.onCall(this.base ? this.rebased(event) : event, take);
      else this.onNote(event, take);
    }
  }

  /** When a frame was written, as near as its events tell. */
  endOf({ events }: DecodedFrame<Note>): number {
    const last = events.findLast((event) => 'timeUs' in event);
    return last ? this.timeNs(last.timeUs) : -Infinity;
  }

  private timeNs(timeUs: number): number {
    return Math.round(timeUs * 1000) + this.clockShiftNs;
  }

  private rebased(event: CallEvent): CallEvent {
    const { target, result, args, pieces, details } = event;
    const shifted = <Row extends readonly number[]>(rows: readonly Row[]): Row[] =>
      rows.map((row) => row.with(0, (row[0] ?? 0) + this.base) as unknown as Row);
    return {
      ...event,
      target: target + this.base,
      result: result && result + this.base,
      args: mapRefs(args, (ref) => ({ $: ref + this.base })) as Json[],
      pieces: pieces && shifted(pieces),
      details: { ...details, writes: details.writes && shifted(details.writes) },
    };
  }

  private onCall(event: CallEvent, take: Take): void {
    const { name, id, timeUs, durationUs, target, result, args, timer, pieces } = event;
    const durationNs = durationUs === null ? null : Math.round(durationUs * 1000);
    const timeNs = this.timeNs(timeUs);
    const site = this.sites.get(event.site) ?? null;
    const blame = this.blames.get(id);
    const details = blame ? { ...event.details, culprits: blame.culprits } : event.details;
    const error = blame ? this.lateError(blame, name, timeNs, site) : this.errors.get(details.error ?? 0);
    this.errors.delete(details.error ?? 0);
    this.frameStartNs ??= timeNs;
    const kind = OBJECT_KINDS[name];
    const seq = this.builder.addCall({
      timeNs,
      durationNs,
      name,
      target,
      result: result || null,
      args: kind ? null : args,
      site,
      error: error?.id ?? null,
    });

    const call: Ingested = {
      name,
      id,
      seq,
      timeNs,
      durationNs,
      target,
      result,
      site,
      args,
      timer,
      pieces,
      details,
      error,
    };
    if (this.encoders.accept(call)) return;
    if (kind) {
      const descriptor = (kind === 'auto-bind-group-layout' ? { index: args[0] ?? 0 } : args[0]) ?? {};
      const device = kind === 'device' ? result : (this.objects.catalog.object(target)?.device ?? 0);
      const label = labelOf(descriptor);
      this.objects.add({
        id: result,
        kind,
        parent: target,
        device,
        label,
        descriptor,
        site,
        error: error?.message ?? null,
      });
      if ((descriptor as Partial<GPUBufferDescriptor>).mappedAtCreation) this.queues.createdMapped(result);
    } else if (name === 'setLabel') this.objects.relabel(target, String(args[0]));
    else this.queues.accept(call, details.bytes === undefined ? undefined : take(details.bytes));
  }

  private lateError(
    { call: id, message }: Extract<Note, { type: 'blame' }>,
    call: string,
    timeNs: number,
    site: number | null,
  ): RaisedError {
    this.blames.delete(id);
    return { id: this.builder.addError({ type: 'validation', message, call, site, timeNs }), message };
  }

  private onNote(note: Note, take: Take): void {
    const { trace } = this.objects.catalog;
    switch (note.type) {
      case 'start':
        this.clockShiftNs = Math.round((note.epochMs - this.runStartMs) * 1e6);
        return;
      case 'site': {
        const stack = withTest(note.stack, note.test).map((frame) => this.sourceMaps.follow(frame));
        return void this.sites.set(note.id, addSite(trace, stack));
      }
      case 'device':
        this.queues.devices.set(note.queue + this.base, note.id + this.base);
        return addDevice(trace, this.builder.run, { ...note, id: note.id + this.base });
      case 'error': {
        const { kind: type, message, call } = note;
        const site = this.sites.get(note.site) ?? null;
        const id = this.builder.addError({ type, message, call, site, timeNs: this.timeNs(note.timeUs) });
        return void this.errors.set(note.id, { id, message });
      }
      case 'blame':
        return void this.blames.set(note.call, note);
      case 'frame':
        if (this.frameStartNs !== undefined) this.builder.addFrame(this.frameStartNs, this.timeNs(note.timeUs));
        return void (this.frameStartNs = undefined);
      case 'read-subgroup-sizes': {
        const bare = { durationNs: null, target: 0, result: null, args: null, site: null, error: null };
        return void this.builder.addCall({ ...bare, name: READ_SUBGROUP_SIZES, timeNs: this.timeNs(note.timeUs) });
      }
      case 'lost':
        return this.queues.destroy(note.device + this.base);
      case 'waited':
        return this.queues.waited(note.call, this.timeNs(note.timeUs), note.failure !== undefined);
      case 'mapped-write':
        return this.queues.mappedWrite(note.offset, take(note.bytes));
      default:
        return this.results.accept(note, take);
    }
  }
}
