/**
 * Timestamps belong to a pass and copies cannot be inside one, so the program's pass becomes one real pass for each
 * launch. A real pass is open for as long as the program's is, which leaves WebGPU to judge every misuse.
 */
import { withImmediates, type Immediates } from '../../../../shared/immediates.ts';
import { bindGroup, writtenLevels, writtenRanges, type SetBindGroupArgs } from './bindings.ts';
import type { Snapshot, Timer } from './collector.ts';
import { hasRoomInJournal, watchUntilSubmitted } from './encoders.ts';
import { bytesOf, plain } from './plain.ts';
import type { Handler, Handlers, Native, Recorder } from './recorder.ts';
import type { BindState, TrackedEncoder } from './tracked.ts';

export interface TrackedPass extends TrackedEncoder, BindState {
  real: GPUComputePassEncoder;
  label: string | undefined;
  /** The program's own end-of-pass timestamp, which has to follow the last real pass. */
  readonly endStamp: GPUComputePassTimestampWrites | null;
  immediates: Immediates;
  readonly debugGroups: string[];
  /** Of the open real pass. */
  timer: Timer | null;
  /** To encode when the open real pass ends. */
  snapshots: readonly Snapshot[];
  /** The open real pass holds a launch that is timed or copied, so it can take no other. */
  isSealed: boolean;
  isSplit: boolean;
  isEnded: boolean;
}

const NO_IMMEDIATES: Immediates = [];
const NO_GROUPS: BindState['groups'] = [];
const NO_SNAPSHOTS: readonly Snapshot[] = [];

function restore(real: GPUComputePassEncoder, { pipeline, groups }: BindState, immediates: Immediates): void {
  if (pipeline) real.setPipeline(pipeline as GPUComputePipeline);
  groups.forEach((bound, index) => {
    if (bound?.offsets.length) real.setBindGroup(index, bound.real, bound.offsets);
    else if (bound?.real) real.setBindGroup(index, bound.real);
  });
  for (const [offset, bytes] of immediates) real.setImmediates(offset, Uint8Array.from(bytes));
}

function takeTimer(encoder: TrackedEncoder): Timer | null {
  watchUntilSubmitted(encoder);
  return encoder.device.collector.timer(encoder.encoding.ticket);
}

function encodeSnapshots(pass: TrackedPass): void {
  for (const snapshot of pass.snapshots) snapshot.encode(pass.encoding.real);
  pass.snapshots = NO_SNAPSHOTS;
}

function split(recorder: Recorder, pass: TrackedPass): void {
  recorder.quietly(() => {
    pass.debugGroups.forEach(() => pass.real.popDebugGroup());
    pass.real.end();
    encodeSnapshots(pass);
    pass.timer = takeTimer(pass);
    pass.real = pass.encoding.real.beginComputePass({ label: pass.label, timestampWrites: pass.timer?.writes });
    for (const label of pass.debugGroups) pass.real.pushDebugGroup(label);
    restore(pass.real, pass, pass.immediates);
  });
  pass.isSplit = true;
}

const beginComputePass: Handler<TrackedEncoder, [GPUComputePassDescriptor?]> = (
  recorder,
  call,
  encoder,
  self,
  args,
  native,
) => {
  const { device } = encoder;
  const label = args[0]?.label;
  const own = args[0]?.timestampWrites;
  const timer = !own && device.collector.canTime ? takeTimer(encoder) : null;
  const real = (
    timer ? native.call(self, { label, timestampWrites: timer.writes }) : native.apply(self, args)
  ) as GPUComputePassEncoder;
  const endOfPassWriteIndex = own?.endOfPassWriteIndex;
  const endStamp = own && endOfPassWriteIndex !== undefined ? { querySet: own.querySet, endOfPassWriteIndex } : null;
  recorder.created(call, real, newPass(recorder, encoder, real, label, endStamp, timer));
  return real;
};

export function newPass(
  recorder: Recorder,
  { device, encoding }: TrackedEncoder,
  real: GPUComputePassEncoder,
  label: string | undefined,
  endStamp: TrackedPass['endStamp'] = null,
  timer: Timer | null = null,
): TrackedPass {
  return {
    id: recorder.nextObjectId(),
    device,
    encoding,
    real,
    label,
    endStamp,
    pipeline: null,
    groups: NO_GROUPS,
    immediates: NO_IMMEDIATES,
    debugGroups: [],
    timer,
    snapshots: NO_SNAPSHOTS,
    isSealed: false,
    isSplit: false,
    isEnded: false,
  };
}

export function journalLaunch(call: number, pass: TrackedPass, args: unknown[], native: Native): void {
  const { label, pipeline, groups, immediates } = pass;
  const encodeAlone = (encoder: GPUCommandEncoder): void => {
    const alone = encoder.beginComputePass({ label });
    restore(alone, { pipeline, groups }, immediates);
    native.apply(alone, args);
    alone.end();
  };
  pass.encoding.journal.push([call, encodeAlone]);
}

const dispatch: Handler<TrackedPass, unknown[]> = (recorder, call, pass, _self, args, native) => {
  const instruments = !recorder.options.light && !pass.isEnded;
  if (instruments && (pass.isSealed || (!pass.timer && pass.device.collector.canTime))) split(recorder, pass);
  pass.isSealed = false;
  native.apply(pass.real, args);
  // The log has null for an omitted count, which is 1, but a given null counts as 0.
  if (args.includes(null)) call.logged = args.map((arg) => (arg === null ? 0 : plain(arg)));

  if (hasRoomInJournal(pass.encoding)) journalLaunch(call.id, pass, args, native);
  if (!instruments) return;
  if (pass.timer) call.timer = pass.timer.slot;
  else watchUntilSubmitted(pass);
  pass.snapshots = recorder.snapshot(call, pass, pass.encoding.ticket, [
    ...writtenRanges(pass),
    ...writtenLevels(pass),
  ]);
  pass.isSealed = pass.timer !== null || pass.snapshots.length > 0;
};

const end: Handler<TrackedPass> = (recorder, _call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  const endStamp = pass.isSplit && !pass.isEnded ? pass.endStamp : null;
  pass.isEnded = true;
  if (pass.snapshots.length === 0 && !endStamp) return;
  recorder.quietly(() => {
    if (endStamp) pass.encoding.real.beginComputePass({ timestampWrites: endStamp }).end();
    encodeSnapshots(pass);
  });
};

const setPipeline: Handler<TrackedPass, [GPUComputePipeline]> = (_recorder, _call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  pass.pipeline = args[0];
};

const setBindGroup: Handler<TrackedPass, SetBindGroupArgs> = (_recorder, call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  bindGroup(call, pass, args);
};

export type SetImmediatesArgs = [offset: number, data: AllowSharedBufferSource, dataOffset?: number, size?: number];

const setImmediates: Handler<TrackedPass, SetImmediatesArgs> = (_recorder, call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  const [offset, ...source] = args;
  const bytes = [...bytesOf(...source)];
  pass.immediates = withImmediates(pass.immediates, offset, bytes);
  call.logged = [offset, bytes];
};

const pushDebugGroup: Handler<TrackedPass, [string]> = (_recorder, _call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  pass.debugGroups.push(args[0]);
};

const popDebugGroup: Handler<TrackedPass> = (_recorder, _call, pass, _self, args, native) => {
  native.apply(pass.real, args);
  pass.debugGroups.pop();
};

const setLabel: Handler<TrackedPass, [string]> = (_recorder, _call, pass, self, args, native) => {
  for (const real of new Set([self, pass.real])) native.apply(real, args);
  pass.label = args[0];
};

const insertDebugMarker: Handler<TrackedPass> = (_recorder, _call, pass, _self, args, native) =>
  native.apply(pass.real, args);

export const computePassHandlers: Handlers = {
  'GPUCommandEncoder.beginComputePass': beginComputePass,
  'GPUComputePassEncoder.dispatchWorkgroups': dispatch,
  'GPUComputePassEncoder.dispatchWorkgroupsIndirect': dispatch,
  'GPUComputePassEncoder.label': setLabel,
  'GPUComputePassEncoder.end': end,
  'GPUComputePassEncoder.setPipeline': setPipeline,
  'GPUComputePassEncoder.setBindGroup': setBindGroup,
  'GPUComputePassEncoder.setImmediates': setImmediates,
  'GPUComputePassEncoder.pushDebugGroup': pushDebugGroup,
  'GPUComputePassEncoder.popDebugGroup': popDebugGroup,
  'GPUComputePassEncoder.insertDebugMarker': insertDebugMarker,
};
