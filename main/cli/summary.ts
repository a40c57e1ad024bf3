import { backendNamed, describeTimesOnly, type ApiTraits } from '../../shared/drivers.ts';
import { describeAdapter, formatBytes, formatCount, plural } from '../../shared/format.ts';
import type { RunSummary, TraceSummary } from '../../shared/model.ts';
import { countLaunches, describeCounts, describeRunInFull } from '../../shared/run-text.ts';
import { driversFor } from '../engine/drivers.ts';

function caveats(run: RunSummary, api: ApiTraits): string[] {
  const { title } = api;
  const { instrumentation, withoutContents, withoutTime } = run;
  const lines = [
    !run.complete && `Incomplete: ${run.ending}.`,
    run.complete && (run.replay?.verdict ?? false),
    run.kind === 'recording' &&
      run.devices.length === 0 &&
      !api.isTimesOnly &&
      `The recorder saw no ${title} device. \`kernelscope doctor\` lists the adapters.`,
    run.errors > 0 && `${title} raised ${plural(run.errors, 'error')}.`,
    run.refused + run.dropped > 0 &&
      `It refused ${countLaunches(run.refused)} and dropped ${formatCount(run.dropped)}.`,
    run.unsubmitted > 0 && `Encoded and never submitted: ${countLaunches(run.unsubmitted)}.`,
    !instrumentation.contents && (api.isTimesOnly ? describeTimesOnly(api) : 'Launch outputs were not copied.'),
    !instrumentation.timestamps && 'Launches were not timed.',
    instrumentation.contents &&
      withoutContents > 0 &&
      `Output was not copied for ${countLaunches(withoutContents)}: over the budget, too many in flight, or never waited for.`,
    instrumentation.timestamps && withoutTime > 0 && `GPU time is missing for ${countLaunches(withoutTime)}.`,
  ];
  return lines.filter((line) => line !== false);
}

export function describeRun(run: RunSummary): string {
  const { api, backends } = driversFor(run.api);
  const counts = [...describeCounts(run, api), ...(run.frames > 0 ? [plural(run.frames, 'frame')] : [])];
  const adapters = new Set(run.devices.map(({ adapter }) => `On ${describeAdapter(adapter)}.`));
  const heading = `${describeRunInFull(run, backendNamed(backends, run.backend))}: ${counts.join(', ')}.`;
  return [heading, ...adapters, ...caveats(run, api)].join('\n  ');
}

export function describeTrace({ path, bytes, runs }: TraceSummary): string {
  return [`${path} (${formatBytes(bytes)})`, ...runs.map(describeRun)].join('\n');
}
