/** Takes the log of one process into the run. */
import type { Json } from '../../../../shared/json.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import { isLoggedInDepth, MAPPED_WRITE } from '../protocol.ts';
import { tables, type Command } from '../tables.ts';
import { TaichiNames } from '../taichi/names.ts';
import { barrierHandlers } from './barriers.ts';
import { Buffers } from './buffers.ts';
import type { Call, Handlers, Session } from './call.ts';
import { Decoder, type Fields } from './decode.ts';
import { Descriptors } from './descriptors.ts';
import { Devices } from './devices.ts';
import { Drawing } from './drawing.ts';
import { Encoders } from './encoding.ts';
import { Handle, Handles } from './handles.ts';
import { imageTransferHandlers } from './image-transfers.ts';
import { Images } from './images.ts';
import { Kernels } from './kernels.ts';
import { Launches } from './launches.ts';
import { namingHandlers } from './objects.ts';
import { Order } from './order.ts';
import { Outputs } from './outputs.ts';
import { Queues } from './queues.ts';
import { recordsOf, type CallRecord, type Note } from './records.ts';
import { Results } from './results.ts';
import { Signals } from './signals.ts';
import type { Sites } from './sites.ts';
import { transferHandlers } from './transfers.ts';

const NO_TARGET = new Handle(0, '', '');

/** Programs try for other things, such as a full pool or an old swapchain, as a matter of course. */
const ERROR_TYPES: Readonly<Record<string, 'out-of-memory' | 'device-lost'>> = {
  VK_ERROR_OUT_OF_HOST_MEMORY: 'out-of-memory',
  VK_ERROR_OUT_OF_DEVICE_MEMORY: 'out-of-memory',
  VK_ERROR_DEVICE_LOST: 'device-lost',
};

export class StreamIngest {
  private readonly handles: Handles;
  private readonly names: TaichiNames;
  private readonly order: Order;
  private readonly results: Results;
  private readonly handlers: Handlers;
  /** The trace's, by the layer's. One is stored at its first use, since a line of Python may stand in for it. */
  private readonly siteIds: (number | Uint8Array | null)[] = [];
  /** By thread. */
  private readonly lastCalls = new Map<number, Pick<Call, 'name' | 'seq' | 'timeNs' | 'site'>>();
  private notes: Note[] = [];
  private clock = { originNs: 0n, shiftNs: 0 };

  constructor(
    private readonly session: Session,
    private readonly sites: Sites,
    private readonly runStartMs: number,
  ) {
    const handles = (this.handles = new Handles(session.newId));
    const names = (this.names = new TaichiNames(session.catalog));
    const order = (this.order = new Order(session));
    const devices = new Devices(session, handles);
    const buffers = new Buffers(session, devices, names);
    const images = new Images(session, handles, buffers);
    const kernels = new Kernels(session, names);
    const descriptors = new Descriptors(session, handles);
    const encoders = new Encoders(handles, descriptors);
    const signals = new Signals(session);
    const launches = new Launches(session, { encoders, kernels, descriptors, buffers, images });
    this.results = new Results(session, handles, buffers, order, new Outputs(session, devices));
    const queues = new Queues(session, encoders, signals, order, this.results);
    const drawing = new Drawing(encoders, launches, buffers, images);
    const parts = [devices, buffers, images, kernels, descriptors, encoders, signals, launches, queues, drawing];
    this.handlers = Object.assign(
      namingHandlers(session, handles, (object) => kernels.rename(object)),
      transferHandlers(session, encoders, buffers),
      imageTransferHandlers(session, encoders, buffers, images),
      barrierHandlers(encoders, buffers, signals),
      ...parts.map((part) => part.handlers()),
    ) as Handlers;
  }

  accept(frame: Uint8Array): void {
    const view = viewOf(frame);
    for (const record of recordsOf(frame)) {
      if (record.type === 'call') this.onCall(record, frame, view);
      else this.onNote(record);
    }
  }

  finish(): void {
    this.order.drain(0);
  }

  private onNote(note: Note): void {
    switch (note.type) {
      case 'start':
        return void (this.clock = {
          originNs: BigInt(note.clockNs),
          shiftNs: Math.round((note.epochUs - this.runStartMs * 1000) * 1000),
        });
      case 'site':
        return void (this.siteIds[note.id] = Uint8Array.from(note.bytes));
      case 'annotation':
        return this.names.annotate(note.thread, Buffer.from(note.bytes).toString());
      case 'gap':
        return this.session.gaps.add(Buffer.from(note.bytes).toString());
      case 'returned': {
        const call = this.lastCalls.get(note.thread);
        const result = BigInt.asIntN(64, BigInt(note.result));
        if (call && note.durationNs > 0) this.session.builder.endWait(call.seq, call.timeNs + note.durationNs);
        if (call && result < 0n) this.addFailure(call, result);
        return;
      }
      default:
        if (!('buffer' in note) || !this.results.take(note)) this.notes.push(note);
    }
  }

  private siteOf(id: number): number | null {
    const known = this.siteIds[id] ?? null;
    return known instanceof Uint8Array ? (this.siteIds[id] = this.sites.add(known)) : known;
  }

  private addFailure(
    { name: call, timeNs, site }: Pick<Call, 'name' | 'timeNs' | 'site'>,
    result: bigint,
  ): number | null {
    const code = tables().enums.VkResult?.[String(result)] ?? String(result);
    const [type, message] = [ERROR_TYPES[code], `${call} failed with ${code}`];
    if (type === 'device-lost' || call.includes('Submit')) this.session.gaps.add(message);
    return type ? this.session.builder.addError({ type, message, call, timeNs, site }) : null;
  }

  private onCall(record: CallRecord, frame: Uint8Array, view: DataView): void {
    const { builder, gaps } = this.session;
    const { handles, notes } = this;
    const { command, thread, result, durationNs } = record;
    const { canonical: name } = command;
    const hasFailed = command.result === 'VkResult' && result < 0n;
    const made: Handle[] = [];
    let target: Handle | undefined;
    const handleOf = (type: string, raw: number | string, isOutput: boolean): Handle | null => {
      const known =
        isOutput && (hasFailed || !name.startsWith('vkGet')) ? null : handles.find(target?.device, type, raw);
      if (!isOutput) target ??= known ?? NO_TARGET;
      if (known || !isOutput || hasFailed || raw === 0) return known;
      return made[made.push(handles.add(target?.device, type, raw)) - 1] as Handle;
    };
    const decoder = new Decoder(frame, record.at, handleOf, view);
    const args = decoder.read(name, isLoggedInDepth(command));
    const structs = notes.flatMap((note) =>
      note.type === 'struct' ? [new Decoder(note.bytes, 0, handleOf).read(typeNames()[note.index] as string)] : [],
    );
    if (notes.length > 0) this.notes = [];
    if (decoder.unknown.length > 0) gaps.addStructs(command, decoder.unknown);
    // A child of a fork has its parent's objects, but not its log.
    if (command.isOfDevice && !target?.device)
      return gaps.add('a forked process went on with the device of its parent');

    const timeNs = Number(record.startNs - this.clock.originNs) + this.clock.shiftNs;
    const site = record.site ? (this.names.site(thread) ?? this.siteOf(record.site)) : null;
    const error = hasFailed ? this.addFailure({ name, timeNs, site }, result) : null;
    const row = { timeNs, target: target?.$ ?? 0, site };
    const writeSeq = notes.some(({ type }) => type === 'first' || type === 'changed')
      ? builder.addCall({ ...row, name: MAPPED_WRITE, durationNs: null, result: null, args: [], error: null })
      : undefined;
    const logged = name.startsWith('vkCreate') && made.length > 0 ? null : (Object.values(args).slice(1) as Json[]);
    const seq = builder.addCall({
      ...row,
      name,
      durationNs: durationNs || null,
      result: made[0]?.$ ?? null,
      args: logged,
      error,
    });
    const device = target?.device?.$ ?? 0;
    const call: Call = {
      name,
      seq,
      writeSeq,
      timeNs,
      durationNs,
      site,
      thread,
      result,
      target: target ?? NO_TARGET,
      device,
      notes,
      structs,
    };
    this.lastCalls.set(thread, { name, seq, timeNs, site });
    this.dispatch(command, args, call, hasFailed);
  }

  private dispatch(command: Command, args: Fields, call: Call, hasFailed: boolean): void {
    const handler = this.handlers[call.name];
    const destroys = /^vk(Destroy|Free)/.test(call.name);
    if (destroys) this.results.settle(call);
    if (!handler) this.session.gaps.addUnhandled(command);
    // A failed submit or present may have run in part, and later notes name its batches.
    else if (!hasFailed || call.name.startsWith('vkQueueSubmit')) handler(args as never, call);
    this.results.settle(call);
    if (destroys)
      for (const handle of [Object.values(args).at(-1)].flat())
        if (handle instanceof Handle) this.handles.remove(handle);
  }
}

let names: string[] | undefined;

function typeNames(): string[] {
  return (names ??= Object.keys(tables().structs));
}
