/** Render passes run as the program wrote them. Only the buffers that their fragment shaders may write are followed. */
import { bindGroup, writtenRanges, type SetBindGroupArgs } from './bindings.ts';
import type { SetImmediatesArgs } from './compute-passes.ts';
import { watchUntilSubmitted } from './encoders.ts';
import { bytesOf } from './plain.ts';
import { detailsOf, type Handler, type Handlers } from './recorder.ts';
import { trackedOf, type BindState, type Owned, type TrackedEncoder, type WrittenRange } from './tracked.ts';

interface Writes extends Owned {
  readonly writes: Map<string, WrittenRange>;
}

/** A render pass or a bundle's encoder. */
type Drawing = Writes & BindState;

const beginRenderPass: Handler<TrackedEncoder, unknown[]> = (
  recorder,
  call,
  { device, encoding },
  self,
  args,
  native,
) => {
  const pass = native.apply(self, args);
  const id = recorder.nextObjectId();
  recorder.created(call, pass, { id, device, encoding, pipeline: null, groups: [], writes: new Map() });
  return pass;
};

const createRenderBundleEncoder: Handler<Owned, unknown[]> = (recorder, call, { device }, self, args, native) => {
  const encoder = native.apply(self, args);
  recorder.created(call, encoder, {
    id: recorder.nextObjectId(),
    device,
    pipeline: null,
    groups: [],
    writes: new Map(),
  });
  return encoder;
};

const finishBundle: Handler<Drawing, unknown[]> = (recorder, call, { device, writes }, self, args, native) => {
  const bundle = native.apply(self, args);
  recorder.created<Writes>(call, bundle, { id: recorder.nextObjectId(), device, writes });
  return bundle;
};

const setPipeline: Handler<Drawing, [object]> = (_recorder, _call, drawing, self, args, native) => {
  native.apply(self, args);
  drawing.pipeline = args[0];
};

const setBindGroup: Handler<Drawing, SetBindGroupArgs> = (_recorder, call, drawing, self, args, native) => {
  native.apply(self, args);
  bindGroup(call, drawing, args);
};

const setImmediates: Handler<Drawing, SetImmediatesArgs> = (_recorder, call, _drawing, self, args, native) => {
  native.apply(self, args);
  const [offset, ...source] = args;
  call.logged = [offset, [...bytesOf(...source)]];
};

const draw: Handler<Drawing, unknown[]> = (_recorder, _call, drawing, self, args, native) => {
  native.apply(self, args);
  for (const range of writtenRanges(drawing)) {
    drawing.writes.set(`${range.buffer.id} ${range.offset} ${range.size}`, range);
  }
};

const executeBundles: Handler<Drawing, [Iterable<object>]> = (_recorder, _call, { writes }, self, args, native) => {
  native.apply(self, args);
  for (const bundle of args[0]) trackedOf<Writes>(bundle)?.writes.forEach((range, key) => writes.set(key, range));
};

const end: Handler<Drawing & TrackedEncoder> = (recorder, call, pass, self, args, native) => {
  native.apply(self, args);
  const ranges = [...pass.writes.values()];
  if (ranges.length === 0) return;
  pass.writes.clear();
  detailsOf(call).writes = ranges.map(({ buffer, offset, size }) => [buffer.id, offset, size]);
  watchUntilSubmitted(pass);
  const snapshots = recorder.snapshot(call, pass, pass.encoding.ticket, ranges);
  recorder.quietly(() => snapshots.forEach((snapshot) => snapshot.encode(pass.encoding.real)));
};

const DRAWS = [
  'draw',
  'drawIndexed',
  'drawIndirect',
  'drawIndexedIndirect',
  'multiDrawIndirect',
  'multiDrawIndexedIndirect',
];
const drawingHandlers = {
  setPipeline,
  setBindGroup,
  setImmediates,
  ...Object.fromEntries(DRAWS.map((name) => [name, draw])),
};

export const renderPassHandlers: Handlers = {
  'GPUCommandEncoder.beginRenderPass': beginRenderPass,
  'GPUDevice.createRenderBundleEncoder': createRenderBundleEncoder,
  'GPURenderBundleEncoder.finish': finishBundle,
  'GPURenderPassEncoder.executeBundles': executeBundles,
  'GPURenderPassEncoder.end': end,
  ...Object.fromEntries(
    ['GPURenderPassEncoder', 'GPURenderBundleEncoder'].flatMap((type) =>
      Object.entries(drawingHandlers).map(([name, handler]) => [`${type}.${name}`, handler]),
    ),
  ),
};
