/** Shaders, pipelines and bind groups: just enough of them to know what a launch or a draw may write. */
import { BUFFER_USAGE } from '../flags.ts';
import { whenCreated } from './devices.ts';
import { levelBehind } from './textures.ts';
import { plain } from './plain.ts';
import { nowUs, type Call, type Handler, type Handlers, type Recorder } from './recorder.ts';
import {
  trackedOf,
  type BindState,
  type BoundGroup,
  type DeviceState,
  type Owned,
  type TrackedBindGroup,
  type TrackedBuffer,
  type TrackedGroupLayouts,
  type TrackedLayout,
  type TrackedShader,
  type WrittenLevel,
  type WrittenRange,
} from './tracked.ts';
import { writableSlots, type WritableSlots } from './writable-slots.ts';

export const NO_OFFSETS: readonly number[] = [];
const WRITES_NOTHING: WritableSlots = () => false;

const createShaderModule: Handler<Owned, [GPUShaderModuleDescriptor]> = (
  recorder,
  call,
  { device },
  self,
  args,
  native,
) => {
  const module = native.apply(self, args);
  call.durationUs = nowUs() - call.timeUs;
  const { code } = args[0];
  let scanned: WritableSlots | undefined;
  const writable: WritableSlots = (group, binding) => (scanned ??= writableSlots(String(code)))(group, binding);
  recorder.created<TrackedShader>(call, module, { id: recorder.nextObjectId(), device, writable });
  return module;
};

type PipelineDescriptor = Partial<GPUComputePipelineDescriptor & GPURenderPipelineDescriptor>;

function pipelineAdopter(recorder: Recorder, device: DeviceState, descriptor: PipelineDescriptor, stage: Stage) {
  const writable = trackedOf<TrackedShader>(descriptor[stage]?.module)?.writable ?? WRITES_NOTHING;
  const groupLayouts = trackedOf<TrackedGroupLayouts>(descriptor.layout)?.groupLayouts ?? [];
  return (pipeline: unknown, call: Call): void =>
    void recorder.created<TrackedShader & TrackedGroupLayouts>(call, pipeline, {
      id: recorder.nextObjectId(),
      device,
      writable,
      groupLayouts,
    });
}

/** The stage that can write storage. */
type Stage = 'compute' | 'fragment';

function createPipeline(stage: Stage): Handler<Owned, [PipelineDescriptor]> {
  return (recorder, call, { device }, self, args, native) => {
    const pipeline = native.apply(self, args);
    call.durationUs = nowUs() - call.timeUs;
    pipelineAdopter(recorder, device, args[0], stage)(pipeline, call);
    return pipeline;
  };
}

function createPipelineAsync(stage: Stage): Handler<Owned, [PipelineDescriptor]> {
  return (recorder, call, target, self, args, native) => {
    const pending = native.apply(self, args) as Promise<object>;
    call.logged = [plain(args[0])];
    return whenCreated(recorder, call, target, pending, pipelineAdopter(recorder, target.device, args[0] ?? {}, stage));
  };
}

const createBindGroupLayout: Handler<Owned, [GPUBindGroupLayoutDescriptor]> = (
  recorder,
  call,
  { device },
  self,
  args,
  native,
) => {
  const layout = native.apply(self, args);
  const dynamicBindings = [...args[0].entries]
    .filter(({ buffer }) => buffer?.hasDynamicOffset)
    .map(({ binding }) => binding)
    .sort((a, b) => a - b);
  recorder.created<TrackedLayout>(call, layout, { id: recorder.nextObjectId(), device, dynamicBindings });
  return layout;
};

const createPipelineLayout: Handler<Owned, [GPUPipelineLayoutDescriptor]> = (
  recorder,
  call,
  { device },
  self,
  args,
  native,
) => {
  const layout = native.apply(self, args);
  const groupLayouts = Array.from(args[0].bindGroupLayouts, (group) => trackedOf<TrackedLayout>(group));
  recorder.created<TrackedGroupLayouts>(call, layout, { id: recorder.nextObjectId(), device, groupLayouts });
  return layout;
};

/** It stands for the explicit layout, dynamic offsets and all, if the pipeline has one. */
const getBindGroupLayout: Handler<TrackedGroupLayouts, [number]> = (
  recorder,
  call,
  { device, groupLayouts },
  self,
  args,
  native,
) => {
  const layout = native.apply(self, args);
  const dynamicBindings = groupLayouts[args[0]]?.dynamicBindings ?? NO_OFFSETS;
  recorder.created<TrackedLayout>(call, layout, { id: recorder.nextObjectId(), device, dynamicBindings });
  return layout;
};

const createBindGroup: Handler<Owned, [GPUBindGroupDescriptor]> = (recorder, call, { device }, self, args, native) => {
  const group = native.apply(self, args);
  const { layout, entries } = args[0];
  const dynamicBindings = trackedOf<TrackedLayout>(layout)?.dynamicBindings ?? NO_OFFSETS;
  const storage: TrackedBindGroup['storage'][number][] = [];
  const levels: TrackedBindGroup['levels'][number][] = [];
  for (const { binding, resource } of entries) {
    const level = levelBehind(resource);
    if (level) levels.push({ ...level, binding });
    const bare = trackedOf<TrackedBuffer>(resource);
    const range = (bare ? {} : resource) as Partial<GPUBufferBinding>;
    const buffer = bare ?? trackedOf<TrackedBuffer>(range.buffer);
    // Of the objects that can be bound, only buffers have a size.
    if (buffer?.size === undefined || (buffer.usage & BUFFER_USAGE.STORAGE) === 0) continue;
    const offset = Math.trunc(range.offset ?? 0);
    const size = Math.trunc(range.size ?? buffer.size - offset);
    storage.push({ binding, buffer, offset, size, dynamicIndex: dynamicBindings.indexOf(binding) });
  }
  recorder.created<TrackedBindGroup>(call, group, { id: recorder.nextObjectId(), device, storage, levels });
  return group;
};

export type SetBindGroupArgs = [
  index: number,
  group: GPUBindGroup | null | undefined,
  offsets?: Iterable<number>,
  start?: number,
  length?: number,
];

export function setGroup(state: BindState, index: number, bound: BoundGroup): void {
  const groups = state.groups.slice();
  groups[index] = bound;
  state.groups = groups;
}

/** Notes a `setBindGroup` that WebGPU has accepted, and logs both of its forms alike. */
export function bindGroup(
  call: Call,
  state: BindState,
  [index, real = null, given, start, length]: SetBindGroupArgs,
): void {
  let offsets = NO_OFFSETS;
  if (given instanceof Uint32Array && start !== undefined) offsets = [...given.subarray(start, start + (length ?? 0))];
  else if (given) offsets = Array.from(given, Math.trunc);
  setGroup(state, index, { real, offsets });
  if (given && !(Array.isArray(given) && given.every(Number.isInteger))) call.logged = [index, plain(real), offsets];
}

/** The levels of storage textures that a launch in this state may write. */
export function writtenLevels({ pipeline, groups }: BindState): WrittenLevel[] {
  const writable = trackedOf<TrackedShader>(pipeline)?.writable ?? WRITES_NOTHING;
  const written: WrittenLevel[] = [];
  groups.forEach((bound, group) => {
    for (const level of trackedOf<TrackedBindGroup>(bound?.real)?.levels ?? [])
      if (writable(group, level.binding)) written.push(level);
  });
  return written;
}

/** The ranges that a launch or draw in this state may write. */
export function writtenRanges({ pipeline, groups }: BindState): WrittenRange[] {
  const writable = trackedOf<TrackedShader>(pipeline)?.writable ?? WRITES_NOTHING;
  const ranges: WrittenRange[] = [];
  groups.forEach((bound, group) => {
    for (const { binding, buffer, offset, size, dynamicIndex } of trackedOf<TrackedBindGroup>(bound?.real)?.storage ??
      []) {
      const start = offset + (bound?.offsets[dynamicIndex] ?? 0);
      // A range outside the buffer is the program's error to get, not our copy's.
      const isValid = size > 0 && start + size <= buffer.size && (start | size) % 4 === 0;
      if (isValid && writable(group, binding)) ranges.push({ buffer, offset: start, size });
    }
  });
  return ranges;
}

export const bindingHandlers: Handlers = {
  'GPUDevice.createShaderModule': createShaderModule,
  'GPUDevice.createComputePipeline': createPipeline('compute'),
  'GPUDevice.createRenderPipeline': createPipeline('fragment'),
  'GPUDevice.createComputePipelineAsync': createPipelineAsync('compute'),
  'GPUDevice.createRenderPipelineAsync': createPipelineAsync('fragment'),
  'GPUDevice.createBindGroupLayout': createBindGroupLayout,
  'GPUDevice.createPipelineLayout': createPipelineLayout,
  'GPUComputePipeline.getBindGroupLayout': getBindGroupLayout,
  'GPURenderPipeline.getBindGroupLayout': getBindGroupLayout,
  'GPUDevice.createBindGroup': createBindGroup,
};
