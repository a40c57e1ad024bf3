/** Command encoders, and the commands that they take outside a pass. */
import { texelCopyReach, wordsCovering } from '../texel-copy.ts';
import { MAPPABLE } from '../flags.ts';
import { asCopySource, isCopyable } from './buffers.ts';
import type { Collector, Ticket } from './collector.ts';
import { overriding } from './overriding.ts';
import { detailsOf, type Call, type Handler, type Handlers, type Native, type Recorder } from './recorder.ts';
import { asTexelSource } from './textures.ts';
import {
  trackedOf,
  type DeviceState,
  type Encoding,
  type Owned,
  type TrackedBuffer,
  type TrackedEncoder,
} from './tracked.ts';

/** Bounds the memory of one huge encoder. A fault further in is still reported, but not pinned to a command. */
const MOST_JOURNALED = 4096;
const QUERY_BYTES = 8;

const neverSubmitted = new FinalizationRegistry<[Collector, Ticket]>(([collector, ticket]) => collector.giveUp(ticket));

export function hasRoomInJournal({ journal }: Encoding): boolean {
  return journal.length < MOST_JOURNALED;
}

const createCommandEncoder: Handler<Owned, unknown[]> = (recorder, call, { device }, self, args, native) => {
  const real = native.apply(self, args) as GPUCommandEncoder;
  const encoding: Encoding = { real, ticket: [], mappable: [], journal: [], isWatched: false, isFinished: false };
  recorder.created<TrackedEncoder>(call, real, { id: recorder.nextObjectId(), device, encoding });
  return real;
};

/** Returns an encoding's room to the collector if the program drops it. Only those that take some need watching. */
export function watchUntilSubmitted({ device, encoding }: TrackedEncoder): void {
  if (!encoding.isWatched) neverSubmitted.register(encoding, [device.collector, encoding.ticket], encoding);
  encoding.isWatched = true;
}

/** The registry empties only when the event loop runs, so it would grow under a program that never waits. */
export function stopWatching(encoding: Encoding): void {
  if (encoding.isWatched) neverSubmitted.unregister(encoding);
  encoding.isWatched = false;
}

/** Raises the error of one command of the journal, if it has one. */
export function tryAlone(device: DeviceState, { real }: Encoding, encode: Encoding['journal'][number][1]): void {
  const alone = device.real.createCommandEncoder({ label: real.label });
  encode(alone);
  alone.finish();
}

const finish: Handler<TrackedEncoder, unknown[]> = (recorder, call, { device, encoding }, self, args, native) => {
  const commandBuffer = native.apply(self, args);
  recorder.created<TrackedEncoder>(call, commandBuffer, { id: recorder.nextObjectId(), device, encoding });
  if (call.details?.error !== undefined) {
    // WebGPU reports an encoder's first fault only now, and not by number.
    detailsOf(call).culprits = encoding.journal.flatMap(([id, encode]): [number, string][] => {
      const message = recorder.quietly(() => tryAlone(device, encoding, encode));
      return message === undefined ? [] : [[id, message]];
    });
  }
  encoding.journal = [];
  encoding.isFinished = true;
  return commandBuffer;
};

function encode(
  call: Call,
  { encoding }: TrackedEncoder,
  args: unknown[],
  native: Native,
  ...buffers: unknown[]
): void {
  native.apply(encoding.real, args);
  // Descriptors may be reused, so the journal keeps its own.
  const kept = args.map((arg) => (arg && Object.getPrototypeOf(arg) === Object.prototype ? { ...arg } : arg));
  if (hasRoomInJournal(encoding)) encoding.journal.push([call.id, (encoder) => native.apply(encoder, kept)]);
  for (const candidate of buffers) {
    const buffer = trackedOf<TrackedBuffer>(candidate);
    if (buffer && buffer.usage & MAPPABLE) encoding.mappable.push(buffer);
  }
}

/** Copies a range that a command wrote from something that the trace does not hold: a texture, or queries. */
function snapshotOutput(
  recorder: Recorder,
  call: Call,
  encoder: TrackedEncoder,
  target: GPUBuffer,
  [from, to]: [number, number],
  essential: boolean,
): void {
  const buffer = trackedOf<TrackedBuffer>(target);
  if (!buffer || !isCopyable(buffer)) return;
  const { offset, size } = wordsCovering(from, to, buffer.size);
  if (!(size > 0)) return;
  watchUntilSubmitted(encoder);
  const snapshots = recorder.snapshot(call, encoder, encoder.encoding.ticket, [{ buffer, offset, size }], essential);
  recorder.quietly(() => snapshots.forEach((snapshot) => snapshot.encode(encoder.encoding.real)));
}

const copyBufferToBuffer: Handler<TrackedEncoder, [GPUBuffer, ...unknown[]]> = (
  recorder,
  call,
  encoder,
  _self,
  args,
  native,
) =>
  encode(
    call,
    encoder,
    args.length > 0 ? args.with(0, asCopySource(recorder, args[0])) : args,
    native,
    ...args.slice(0, 3),
  );

const copyBufferToTexture: Handler<TrackedEncoder, [GPUTexelCopyBufferInfo, ...unknown[]]> = (
  recorder,
  call,
  encoder,
  _self,
  args,
  native,
) => {
  const [source] = args;
  const buffer = asCopySource(recorder, source?.buffer);
  encode(
    call,
    encoder,
    buffer === source?.buffer ? args : args.with(0, overriding(source, { buffer })),
    native,
    buffer,
  );
};

function withTexelSource(recorder: Recorder, args: readonly unknown[]): unknown[] {
  return args.map((arg, i) => (i === 0 ? asTexelSource(recorder, arg as GPUTexelCopyTextureInfo) : arg));
}

const copyTextureToTexture: Handler<TrackedEncoder, unknown[]> = (recorder, call, encoder, _self, args, native) =>
  encode(call, encoder, withTexelSource(recorder, args), native);

const copyTextureToBuffer: Handler<TrackedEncoder, [GPUTexelCopyTextureInfo, GPUTexelCopyBufferInfo, GPUExtent3D]> = (
  recorder,
  call,
  encoder,
  _self,
  args,
  native,
) => {
  encode(call, encoder, withTexelSource(recorder, args), native, args[1]?.buffer);
  const { buffer, offset = 0 } = args[1];
  snapshotOutput(recorder, call, encoder, buffer, [offset, offset + texelCopyReach(args[1], args[2])], false);
};

const resolveQuerySet: Handler<TrackedEncoder, [unknown, number, number, GPUBuffer, number]> = (
  recorder,
  call,
  encoder,
  _self,
  args,
  native,
) => {
  encode(call, encoder, args, native);
  const [, , count, buffer, offset] = args;
  snapshotOutput(recorder, call, encoder, buffer, [offset, offset + count * QUERY_BYTES], true);
};

const otherCommand: Handler<TrackedEncoder, unknown[]> = (_recorder, call, encoder, _self, args, native) =>
  encode(call, encoder, args, native, args[0]);

export const encoderHandlers: Handlers = {
  'GPUDevice.createCommandEncoder': createCommandEncoder,
  'GPUCommandEncoder.finish': finish,
  'GPUCommandEncoder.copyBufferToBuffer': copyBufferToBuffer,
  'GPUCommandEncoder.copyBufferToTexture': copyBufferToTexture,
  'GPUCommandEncoder.copyTextureToBuffer': copyTextureToBuffer,
  'GPUCommandEncoder.copyTextureToTexture': copyTextureToTexture,
  'GPUCommandEncoder.clearBuffer': otherCommand,
  'GPUCommandEncoder.resolveQuerySet': resolveQuerySet,
};
