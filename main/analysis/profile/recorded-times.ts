/** Sets the GPU times of two recordings side by side. Nothing is run, so they may be of any API and machine. */
import { UserError } from '../../../shared/errors.ts';
import { isSameGpuName } from '../../../shared/format.ts';
import type { RunSummary } from '../../../shared/model.ts';
import {
  SIDE_NAMES,
  type RecordedKernel,
  type RecordedRatio,
  type RecordedTimes,
  type TimedRecording,
} from '../../../shared/recorded-times.ts';
import { SOFTWARE_CAVEAT } from '../../../shared/run-text.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { launchesOf } from '../../trace/commands.ts';
import { kernelName } from '../../trace/describe.ts';
import { portableName } from '../../trace/kernel-names.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { median } from '../statistics.ts';
import { pairKernels, type Launched } from './kernel-pairs.ts';
import { isSlight, judgeLaunchTimes, settled, sum } from './launch-ratio.ts';

export interface Gathered {
  readonly recording: TimedRecording;
  readonly instrumentation: RunSummary['instrumentation'];
  readonly isTimesOnly: boolean;
  /** By the name that a kernel has in any trace. */
  readonly kernels: ReadonlyMap<string, Launched>;
}

export function gatherTimes(catalog: Catalog, path: string): Gathered {
  const { api, devices, complete, instrumentation } = getRun(catalog.trace, RECORDING);
  const kernels = new Map<string, Launched>();
  const byId = new Map<number, Launched>();
  const used = new Set<number>();
  for (const { operation, status, device, durationNs } of launchesOf(catalog.trace, RECORDING)) {
    if (status !== 'ran') continue;
    let launched = byId.get(operation.kernel);
    if (!launched) {
      const key = portableName(catalog.kernel(operation.kernel));
      launched = kernels.get(key) ?? { name: kernelName(catalog, operation.kernel), times: [] };
      kernels.set(key, launched);
      byId.set(operation.kernel, launched);
    }
    launched.times.push(durationNs ?? NaN);
    used.add(device);
  }
  if (kernels.size === 0) throw new UserError(`${path} has no launch that ran.`);
  if (![...kernels.values()].some(({ times }) => times.some(Number.isFinite))) {
    const why = instrumentation.timestamps ? 'its adapter gave none' : 'it was recorded without them';
    throw new UserError(`${path} holds no GPU times: ${why}.`);
  }
  const named = new Map(devices.filter(({ id }) => used.has(id)).map(({ adapter }) => [adapter.device, adapter]));
  const recording = { path, api, adapters: [...named.values()], complete };
  return { recording, instrumentation, isTimesOnly: catalog.api.isTimesOnly === true, kernels };
}

function figuresOf(launched: Launched | undefined): RecordedKernel | null {
  if (!launched) return null;
  const times = settled(launched.times).filter(Number.isFinite);
  const [medianNs, totalNs] = times.length > 0 ? [median(times), sum(times)] : [null, null];
  return { name: launched.name, launches: launched.times.length, medianNs, totalNs };
}

function kernelRow(first: Launched | undefined, second: Launched | undefined, objection: string | null): RecordedRatio {
  const row = { kernel: (first ?? second)?.name ?? '', sides: [figuresOf(first), figuresOf(second)] as const };
  if (first && second && !objection) return { ...row, ...judgeLaunchTimes(first.times, second.times) };
  const withheld = first && second ? objection : `only ${SIDE_NAMES[first ? 0 : 1]} has it`;
  return { ...row, ratio: null, withheld, withinNoise: false };
}

function totalRow(rows: readonly RecordedRatio[]): RecordedRatio[] {
  const rated = rows.filter(({ ratio }) => ratio !== null);
  if (rated.length === 0) return [];
  const totalOf = (side: 0 | 1): RecordedKernel & { totalNs: number } => ({
    name: '',
    launches: sum(rated.map(({ sides }) => sides[side]?.launches ?? 0)),
    medianNs: null,
    totalNs: sum(rated.map(({ sides }) => sides[side]?.totalNs ?? 0)),
  });
  const [first, second] = [totalOf(0), totalOf(1)];
  const ratio = first.totalNs / second.totalNs;
  return [{ kernel: null, sides: [first, second], ratio, withheld: null, withinNoise: isSlight(ratio) }];
}

function compareHardware(recordings: readonly TimedRecording[]): RecordedTimes['hardware'] {
  const names = recordings.flatMap(({ adapters }) => adapters.map(({ device }) => device));
  const [first = ''] = names;
  if (names.includes('')) return { sameGpu: null, note: 'An adapter has no name, so they may be different GPUs.' };
  if (!names.every((name) => isSameGpuName(name, first)))
    return { sameGpu: false, note: 'They ran on different adapters, so a ratio is of the hardware too.' };
  return { sameGpu: null, note: 'They ran on the same model of adapter. A recording does not say on which card.' };
}

function describeTimers(timesOnly: 0 | 1): string {
  return (
    `${SIDE_NAMES[timesOnly]}'s times are of the kernel alone. ${SIDE_NAMES[1 - timesOnly]}'s lie between two ` +
    'timestamps, so they include the microseconds that a launch takes to start, and outputs were copied between its launches.'
  );
}

export function setSideBySide(first: Gathered, second: Gathered): RecordedTimes {
  const isAlike = first.instrumentation.contents === second.instrumentation.contents;
  const objection =
    isAlike || first.isTimesOnly || second.isTimesOnly ? null : 'only one copied outputs between launches';
  const isAcrossApis = first.recording.api !== second.recording.api;
  const weightOf = ({ sides }: RecordedRatio): number => Math.max(...sides.map((side) => side?.totalNs ?? 0));
  const rows = pairKernels(first.kernels, second.kernels, isAcrossApis)
    .map(([ours, theirs]) => kernelRow(ours, theirs, objection))
    .sort((a, b) => weightOf(b) - weightOf(a));
  const recordings = [first.recording, second.recording] as const;
  const remarks = recordings.flatMap(({ adapters, complete }, i) => [
    ...(adapters.some(({ software }) => software) ? [`${SIDE_NAMES[i]}: ${SOFTWARE_CAVEAT}`] : []),
    ...(complete ? [] : [`${SIDE_NAMES[i]}: The recording is incomplete.`]),
  ]);
  if (first.isTimesOnly !== second.isTimesOnly) remarks.push(describeTimers(first.isTimesOnly ? 0 : 1));
  return { recordings, ratios: [...rows, ...totalRow(rows)], hardware: compareHardware(recordings), remarks };
}
