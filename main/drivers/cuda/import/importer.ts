import { plural } from '../../../../shared/format.ts';
import type { CreateImporter } from '../../../recording/importer.ts';
import { parseStreamName } from '../../../recording/spool.ts';
import { describeCupti, entriesOf, OWN_PROFILER, textOf, type Entry } from '../capture/protocol.ts';
import { Commands } from './commands.ts';
import { Events } from './events.ts';
import type { Process } from './objects.ts';
import { decodeRecord } from './records.ts';

/** Reads one process's entries. */
class Stream {
  dropped = 0;
  hasSteppedAside = false;
  /** Of the last record that was read. */
  timeNs = 0;
  private readonly names = new Map<bigint, string>();
  private readonly callNames = new Map<bigint, string>();
  /** CUPTI's timestamp at the run's start. */
  private origin = 0n;

  constructor(
    private readonly process: Process,
    private readonly events: Events,
    private readonly startMs: number,
  ) {}

  accept(entry: Entry): void {
    const { tag, key } = entry;
    if (tag === 'record') this.addRecord(entry);
    else if (tag === 'name') this.names.set(key, textOf(entry));
    // Less its version, and the mark of a per-thread default stream.
    else if (tag === 'call-name') this.callNames.set(key, textOf(entry).replace(/(_v\d+|_pt[sd][zs])+$/, ''));
    else if (tag === 'dropped') this.dropped += Number(key);
    else if (tag === 'stepped-aside') this.hasSteppedAside = true;
    else if (tag === 'clock') {
      const [seconds, version] = textOf(entry).split(' ').map(Number) as [number, number];
      this.origin = key - BigInt(Math.round((seconds * 1000 - this.startMs) * 1e6));
      this.process.description = describeCupti(version);
    }
  }

  private addRecord({ key, bytes }: Entry): void {
    const record = decodeRecord(bytes, this.names.get(key) ?? '', (timestamp) => Number(timestamp - this.origin));
    if (!record) return;
    if (record.type === 'device') return void this.process.devices.set(record.id, record);
    this.timeNs = record.startNs ?? this.timeNs;
    if (record.type !== 'call') return this.events.add(this.process, record);
    const name = this.callNames.get(record.id);
    if (name) this.events.add(this.process, { ...record, name });
  }
}

export const createImporter: CreateImporter = (builder, startMs) => {
  const events = new Events(new Commands(builder).write);
  const streams = new Map<string, Stream>();
  return {
    read(name, { bytes }) {
      const stream =
        streams.get(name) ??
        new Stream({ pid: parseStreamName(name).pid, devices: new Map(), description: '' }, events, startMs);
      streams.set(name, stream);
      return {
        timeNs: stream.timeNs,
        write() {
          for (const entry of entriesOf(bytes)) stream.accept(entry);
        },
      };
    },
    finish() {
      events.release();
      const all = [...streams.values()];
      const dropped = all.reduce((sum, stream) => sum + stream.dropped, 0);
      const gaps = [
        ...(dropped > 0 ? [`CUPTI dropped ${plural(dropped, 'record')}`] : []),
        ...(all.some(({ hasSteppedAside }) => hasSteppedAside) ? [`recording stopped when ${OWN_PROFILER}`] : []),
      ];
      return gaps.join('; ') || undefined;
    },
  };
};
