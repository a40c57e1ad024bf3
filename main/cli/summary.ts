import { backendNamed, NO_API, type ApiTraits, type TraceDrivers } from '../../shared/drivers.ts';
import { describeAdapter, formatBytes, formatCount, plural } from '../../shared/format.ts';
import type { RunSummary, TraceSummary } from '../../shared/model.ts';
import { driversFor } from '../engine/drivers.ts';

function launches(count: number): string {
  return plural(count, 'launch', 'launches');
}

function caveats(run: RunSummary, { title }: ApiTraits): string[] {
  const { instrumentation, withoutContents, withoutTime } = run;
  const lines = [
    !run.complete && `Incomplete: ${run.ending}.`,
    run.complete && (run.replay?.verdict ?? false),
    run.kind === 'recording' &&
      run.devices.length === 0 &&
      `The recorder saw no ${title} device. \`kernelscope doctor\` lists the adapters.`,
    run.errors > 0 && `${title} raised ${plural(run.errors, 'error')}.`,
    run.refused + run.dropped > 0 && `It refused ${launches(run.refused)} and dropped ${formatCount(run.dropped)}.`,
    run.unsubmitted > 0 && `Encoded and never submitted: ${launches(run.unsubmitted)}.`,
    !instrumentation.contents && 'Launch outputs were not copied.',
    !instrumentation.timestamps && 'Launches were not timed.',
    instrumentation.contents &&
      withoutContents > 0 &&
      `Output was not copied for ${launches(withoutContents)}: over the budget, too many in flight, or never waited for.`,
    instrumentation.timestamps && withoutTime > 0 && `GPU time is missing for ${launches(withoutTime)}.`,
  ];
  return lines.filter((line) => line !== false);
}

function settingsOf({ replay, backend }: RunSummary, { backends }: TraceDrivers): string {
  if (!replay) return '';
  const alias = replay.alias
    ? [`aliasing by ${replay.alias === 'd3d11' ? 'a model of Direct3D 11' : "Vulkan's rule"}`]
    : [];
  return ` (${[`sync ${replay.sync}`, ...(backendNamed(backends, backend)?.choosesSchedule ? [`seed ${replay.seed}`] : []), ...alias, ...replay.edits.map(({ name }) => `${name} edited`)].join(', ')})`;
}

export function describeRun(run: RunSummary): string {
  const drivers = driversFor(run.api);
  const counts = [
    launches(run.launches),
    plural(run.barriers, drivers.api.impliesBarriers ? 'implied barrier' : 'barrier'),
    plural(run.submits, 'submit'),
    plural(run.waits, 'wait'),
    ...(run.frames > 0 ? [plural(run.frames, 'frame')] : []),
  ];
  const adapters = new Set(run.devices.map(({ adapter }) => `On ${describeAdapter(adapter)}.`));
  const lines = [...adapters, ...caveats(run, drivers.api)].map((line) => `  ${line}`);
  return [
    `Run ${run.id}, ${run.kind}${run.backend === NO_API ? '' : ` on ${run.backend}`}${settingsOf(run, drivers)}: ${counts.join(', ')}.`,
    ...lines,
  ].join('\n');
}

export function describeTrace({ path, bytes, runs }: TraceSummary): string {
  return [`${path} (${formatBytes(bytes)})`, ...runs.map(describeRun)].join('\n');
}
