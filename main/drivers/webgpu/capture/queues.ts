import { texelCopyReach } from '../texel-copy.ts';
import { MAPPABLE } from '../flags.ts';
import { stopWatching } from './encoders.ts';
import { bytesOf, plain } from './plain.ts';
import { detailsOf, nowUs, type Call, type Handler, type Handlers } from './recorder.ts';
import { trackedOf, type Owned, type TrackedBuffer, type TrackedEncoder } from './tracked.ts';

const submit: Handler<Owned, [Iterable<GPUCommandBuffer>]> = (recorder, call, { device }, self, args, native) => {
  native.apply(self, args);
  call.durationUs = nowUs() - call.timeUs;

  const { collector } = device;
  const mappable: TrackedBuffer[] = [];
  for (const commandBuffer of args[0]) {
    const tracked = trackedOf<TrackedEncoder>(commandBuffer);
    if (!tracked) continue;
    const { encoding } = tracked;
    for (const buffer of encoding.mappable) mappable.push(buffer);
    stopWatching(encoding);
    if (encoding.ticket.length === 0) continue;
    if (call.details?.error !== undefined) tracked.device.collector.giveUp(encoding.ticket);
    else {
      collector.submitted(encoding.ticket);
      recorder.unflushed.add(collector);
    }
  }

  // Asking now, not when the program maps, keeps its wait from also covering what it submits in between.
  const collects = (mappable.length > 0 || collector.hasFullPages) && !collector.isBacklogged;
  if (collects) call.after = () => markCollected(mappable, recorder.collect(collector));
  else markCollected(mappable, null);
};

function markCollected(buffers: readonly TrackedBuffer[], collected: Promise<unknown> | null): void {
  for (const buffer of buffers) buffer.collected = collected;
}

const onSubmittedWorkDone: Handler = (recorder, call, { device }, self, args, native) =>
  recorder.waitFor(call, native.apply(self, args) as Promise<undefined>, recorder.collect(device.collector));

function attachUpload(call: Call, data: AllowSharedBufferSource, offset?: number, size?: number): void {
  call.bytes = bytesOf(data, offset, size);
  detailsOf(call).arrayType = String(Reflect.get(data, Symbol.toStringTag));
}

type WriteBufferArgs = [GPUBuffer, number, AllowSharedBufferSource, number?, number?];

const writeBuffer: Handler<Owned, WriteBufferArgs> = (_recorder, call, _queue, self, args, native) => {
  native.apply(self, args);
  const [target, offset, ...source] = args;
  call.logged = [plain(target), plain(offset)];
  attachUpload(call, ...source);
  const buffer = trackedOf<TrackedBuffer>(target);
  if (buffer && buffer.usage & MAPPABLE) buffer.collected = null;
};

type WriteTextureArgs = [unknown, AllowSharedBufferSource, GPUTexelCopyBufferLayout, GPUExtent3D];

const writeTexture: Handler<Owned, WriteTextureArgs> = (_recorder, call, _queue, self, args, native) => {
  native.apply(self, args);
  const [destination, data, layout, size] = args;
  // The data may be a program's whole heap, of which the trace takes only what the copy can reach.
  const { offset = 0, bytesPerRow, rowsPerImage } = layout;
  call.logged = [plain(destination), null, plain({ bytesPerRow, rowsPerImage }), plain(size)];
  attachUpload(call, data);
  call.bytes = call.bytes?.subarray(offset, offset + texelCopyReach(layout, size));
};

export const queueHandlers: Handlers = {
  'GPUQueue.submit': submit,
  'GPUQueue.onSubmittedWorkDone': onSubmittedWorkDone,
  'GPUQueue.writeBuffer': writeBuffer,
  'GPUQueue.writeTexture': writeTexture,
};
