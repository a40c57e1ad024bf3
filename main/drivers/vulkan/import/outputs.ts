/** Gives the layer's copies and timestamps to the commands that they were taken for. */
import { between, CHUNK_BYTES, endOf, intersect } from '../../../../shared/ranges.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import { GpuClock } from '../../../recording/gpu-clock.ts';
import { lastWrite } from '../../../trace/contents.ts';
import type { Batch, Item } from './batch.ts';
import type { Buffer as VulkanBuffer, Place } from './buffers.ts';
import type { Session } from './call.ts';
import type { Devices } from './devices.ts';
import type { BytesNote } from './records.ts';

/** How far a written range has come, and its bytes since the last whole chunk. */
interface Progress {
  readonly reached: number;
  readonly kept: Uint8Array;
}

export class Outputs {
  private readonly clocks = new Map<number, GpuClock>();
  private readonly progress = new WeakMap<Place, Progress>();

  constructor(
    private readonly session: Session,
    private readonly devices: Devices,
  ) {}

  addTime({ call, queue, steps }: Batch, { step, bytes }: BytesNote): void {
    const { placed } = steps[step] ?? {};
    const device = this.devices.all.get(call.device);
    if (!placed || placed.launch === null || !device) return;
    const bits = device.timestampBits[this.devices.families.get(queue) ?? 0] ?? 64;
    const [begin, end] = [viewOf(bytes).getBigUint64(0, true), viewOf(bytes).getBigUint64(8, true)];
    const ticks = BigInt.asIntN(bits, end - begin);
    if (ticks < 0n) return;
    const clock = this.clocks.get(call.device) ?? new GpuClock(begin, device.nsPerTick);
    this.clocks.set(call.device, clock);
    clock.startedAfter(begin, placed.startNs);
    this.session.builder.setTime(placed, clock.timeOf(begin), Math.round(Number(ticks) * device.nsPerTick));
  }

  addOutput({ steps }: Batch, owner: VulkanBuffer | undefined, note: BytesNote): void {
    const item = steps[note.step];
    for (const place of item?.writes ?? []) if (place.owner === owner) this.store(item as Item, place, note);
  }

  /** These bytes are a launch's output only where nothing after it may have written them. */
  addLateOutput({ steps, items }: Batch, owner: VulkanBuffer | undefined, note: BytesNote): void {
    const { catalog, builder } = this.session;
    const end = (items.at(-1)?.placed?.position ?? 0) + 1;
    for (const item of steps.slice(0, note.step)) {
      for (const place of item?.writes.filter((each) => each.owner === owner) ?? []) {
        const last = lastWrite(catalog.trace, builder.run, place.buffer, place, end);
        if (last?.position === item?.placed?.position) this.store(item as Item, place, note);
      }
    }
  }

  /** Contents are cut only at whole chunks, however the layer cut them, so that equal outputs are stored alike. */
  private store({ placed }: Item, place: Place, { offset, bytes }: BytesNote): void {
    const { reached, kept } = this.progress.get(place) ?? { reached: place.offset, kept: new Uint8Array() };
    const given = { offset: offset + place.shift, size: bytes.length };
    const part = intersect(given, between(reached, endOf(place)));
    if (!placed || part?.offset !== reached) return;
    const fresh = bytes.subarray(reached - given.offset, endOf(part) - given.offset);
    const [all, start] = [kept.length > 0 ? Buffer.concat([kept, fresh]) : fresh, reached - kept.length];
    const length = endOf(part) === endOf(place) ? all.length : Math.max(0, all.length - (endOf(part) % CHUNK_BYTES));
    this.session.builder.addContents(placed, place.buffer, start, all.subarray(0, length));
    this.progress.set(place, { reached: endOf(part), kept: all.subarray(length) });
  }
}
