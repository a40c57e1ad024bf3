/** The calls that make up a tiny launch, in a light recording. Errors in an open pass wait for its encoder's `finish`. */
import { NO_OFFSETS, setGroup } from './bindings.ts';
import { journalLaunch, newPass, type TrackedPass } from './compute-passes.ts';
import { hasRoomInJournal } from './encoders.ts';
import { DECLINED, nowUs, type Shortcut } from './recorder.ts';
import { track, trackedOf, type BindState, type TrackedEncoder } from './tracked.ts';
import { BRIEF } from './words.ts';

const OMITTED = -1;

function isOpen(pass: TrackedPass): boolean {
  return !pass.isEnded && !pass.encoding.isFinished;
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && value >= 0;
}

const beginComputePass: Shortcut<TrackedEncoder> = (recorder, encoder, self, args, native) => {
  if (args.length > 0 || encoder.encoding.isFinished) return DECLINED;
  const timeUs = nowUs();
  const real = native.call(self) as GPUComputePassEncoder;
  const { id } = track(real, newPass(recorder, encoder, real, undefined));
  recorder.log.addBrief(BRIEF.beginComputePass, recorder.nextCallId(), timeUs, encoder.id, id, 0, 0);
  return real;
};

const setPipeline: Shortcut<TrackedPass> = (recorder, pass, self, args, native) => {
  const pipeline = trackedOf(args[0]);
  if (args.length !== 1 || !pipeline || !isOpen(pass)) return DECLINED;
  const timeUs = nowUs();
  native.call(self, args[0]);
  pass.pipeline = args[0] as BindState['pipeline'];
  return recorder.log.addBrief(BRIEF.setPipeline, recorder.nextCallId(), timeUs, pass.id, pipeline.id, 0, 0);
};

const setBindGroup: Shortcut<TrackedPass> = (recorder, pass, self, args, native) => {
  const index = args[0];
  const group = trackedOf(args[1]);
  if (args.length !== 2 || !isCount(index) || !group || !isOpen(pass)) return DECLINED;
  const timeUs = nowUs();
  native.call(self, index, args[1]);
  // Only the journal reads them, and it does not empty before the pass is over.
  if (hasRoomInJournal(pass.encoding)) setGroup(pass, index, { real: args[1] as GPUBindGroup, offsets: NO_OFFSETS });
  return recorder.log.addBrief(BRIEF.setBindGroup, recorder.nextCallId(), timeUs, pass.id, index, group.id, 0);
};

const dispatchWorkgroups: Shortcut<TrackedPass> = (recorder, pass, self, args, native) => {
  if (args.length > 3 || !isOpen(pass)) return DECLINED;
  for (let i = 0; i < args.length; i++) if (!isCount(args[i])) return DECLINED;
  const timeUs = nowUs();
  native.apply(self, args);
  const id = recorder.nextCallId();
  if (hasRoomInJournal(pass.encoding)) journalLaunch(id, pass, args, native);
  const grid = args as number[];
  const y = args.length > 1 ? (grid[1] as number) : OMITTED;
  const z = args.length > 2 ? (grid[2] as number) : OMITTED;
  return recorder.log.addBrief(BRIEF.dispatchWorkgroups, id, timeUs, pass.id, grid[0] as number, y, z);
};

const end: Shortcut<TrackedPass> = (recorder, pass, self, args, native) => {
  if (args.length > 0 || !isOpen(pass)) return DECLINED;
  const timeUs = nowUs();
  native.call(self);
  pass.isEnded = true;
  return recorder.log.addBrief(BRIEF.end, recorder.nextCallId(), timeUs, pass.id, 0, 0, 0);
};

export const LIGHT_SHORTCUTS: Readonly<Record<string, Shortcut>> = {
  'GPUCommandEncoder.beginComputePass': beginComputePass,
  'GPUComputePassEncoder.setPipeline': setPipeline,
  'GPUComputePassEncoder.setBindGroup': setBindGroup,
  'GPUComputePassEncoder.dispatchWorkgroups': dispatchWorkgroups,
  'GPUComputePassEncoder.end': end,
};
