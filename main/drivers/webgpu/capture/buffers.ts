/** Buffers: the usage that the recorder adds underneath, and mapping. */
import { BUFFER_USAGE, MAP_MODE_READ, MAPPABLE } from '../flags.ts';
import { overriding } from './overriding.ts';
import type { Handler, Handlers, Recorder } from './recorder.ts';
import { trackedOf, type Mapping, type Owned, type TrackedBuffer } from './tracked.ts';

const { COPY_SRC, COPY_DST, STORAGE, QUERY_RESOLVE } = BUFFER_USAGE;
const NOTHING_TO_COLLECT = Promise.resolve();

function needsCopySource(usage: number, light: boolean): boolean {
  // Replay cannot rebuild the results of queries, so even a light recording copies those.
  const writtenOnGpu = light ? QUERY_RESOLVE : STORAGE | QUERY_RESOLVE | COPY_DST;
  return (usage & (COPY_SRC | MAPPABLE)) === 0 && (usage & writtenOnGpu) !== 0;
}

export function isCopyable({ usage, hidesCopySource }: TrackedBuffer): boolean {
  return hidesCopySource || (usage & COPY_SRC) !== 0;
}

/**
 * A copy from a buffer without COPY_SRC must still fail, and say why. It gets a buffer that really lacks the flag,
 * already destroyed, since encoding never reads it.
 */
export function asCopySource(recorder: Recorder, source: GPUBuffer): GPUBuffer {
  const tracked = trackedOf<TrackedBuffer>(source);
  if (!tracked?.hidesCopySource) return source;
  let standIn = source;
  recorder.quietly(() => {
    standIn = tracked.device.real.createBuffer({ label: source.label, size: tracked.size, usage: tracked.usage });
    standIn.destroy();
  });
  return standIn;
}

const createBuffer: Handler<Owned, [GPUBufferDescriptor]> = (recorder, call, { device }, self, args, native) => {
  const [descriptor] = args;
  const usage = descriptor?.usage;
  const hidesCopySource = typeof usage === 'number' && needsCopySource(usage, recorder.options.light);
  const real = (
    hidesCopySource ? native.call(self, overriding(descriptor, { usage: usage | COPY_SRC })) : native.apply(self, args)
  ) as GPUBuffer;
  const { size } = real;
  recorder.created<TrackedBuffer>(call, real, {
    id: recorder.nextObjectId(),
    device,
    real,
    size,
    usage,
    hidesCopySource,
    mapping: descriptor.mappedAtCreation ? { mode: 'write', pending: false, ranges: [] } : null,
    collected: NOTHING_TO_COLLECT,
  });
  return real;
};

const mapAsync: Handler<TrackedBuffer, [number]> = (recorder, call, buffer, self, args, native) => {
  const real = native.apply(self, args) as Promise<undefined>;
  // WebGPU refuses to map a buffer twice, and the first mapping stands.
  if (buffer.mapping) return recorder.waitFor(call, real, null);

  const mapping: Mapping = { mode: args[0] & MAP_MODE_READ ? 'read' : 'write', pending: true, ranges: [] };
  buffer.mapping = mapping;
  // Beside the wait, not in it: a longer chain would let a later wait resolve first.
  real.catch(() => {
    if (buffer.mapping === mapping) buffer.mapping = null;
  });
  return recorder.waitFor(call, real, buffer.collected ?? recorder.collect(buffer.device.collector), () => {
    if (buffer.mapping !== mapping)
      throw new DOMException('The buffer was unmapped before it was mapped.', 'AbortError');
    mapping.pending = false;
  });
};

const getMappedRange: Handler<TrackedBuffer, [number?]> = (recorder, call, { mapping }, self, args, native) => {
  const memory = native.apply(self, args) as ArrayBuffer;
  if (mapping?.mode === 'write') mapping.ranges.push([Math.trunc(args[0] ?? 0), memory]);
  else {
    call.bytes = new Uint8Array(memory);
    call.after = recorder.flush;
  }
  return memory;
};

const unmap: Handler<TrackedBuffer> = (recorder, _call, buffer, self, args, native) => {
  for (const [offset, memory] of buffer.mapping?.ranges ?? []) {
    const bytes = memory.byteLength;
    if (bytes > 0) recorder.emit({ type: 'mapped-write', buffer: buffer.id, offset, bytes }, new Uint8Array(memory));
  }
  buffer.mapping = null;
  return native.apply(self, args);
};

const destroy: Handler<TrackedBuffer> = (_recorder, _call, buffer, self, args, native) => {
  buffer.mapping = null;
  return native.apply(self, args);
};

export const bufferHandlers: Handlers = {
  'GPUDevice.createBuffer': createBuffer,
  'GPUBuffer.mapAsync': mapAsync,
  'GPUBuffer.getMappedRange': getMappedRange,
  'GPUBuffer.unmap': unmap,
  'GPUBuffer.destroy': destroy,
};

/** What the program sees in place of a buffer's real attributes. */
export const bufferMasks = {
  usage: (buffer: TrackedBuffer, real: unknown): unknown => (buffer.hidesCopySource ? buffer.usage : real),
  mapState: (buffer: TrackedBuffer, real: unknown): unknown => (buffer.mapping?.pending ? 'pending' : real),
};
