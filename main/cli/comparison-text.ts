import { describeTolerance, type BufferDifference, type Comparison, type Divergence } from '../../shared/comparison.ts';
import { formatCount, formatDuration, nameOf, plural } from '../../shared/format.ts';
import type { RunSummary } from '../../shared/model.ts';
import type { SyncCost } from '../../shared/replay.ts';
import { table } from './output.ts';

const MOST_REACHED = 10;

export function timeKind({ devices }: RunSummary): string {
  return devices.some(({ adapter }) => adapter.software) ? 'on a software adapter' : 'GPU time';
}

function exampleTable(role: string, { variable, buffer, examples }: BufferDifference): string {
  const rows = examples.map(({ path, left, right }) => [path || variable || '', left, right]);
  return table([`${role} ${nameOf(buffer)}`, 'Left', 'Right'], rows, ['Left', 'Right']);
}

function describeDivergence({ explanation, output, inputs }: Divergence): string[] {
  return [
    explanation,
    ...inputs.map((input) => exampleTable('Input', input)),
    ...(output ? [exampleTable('Output', output)] : []),
  ];
}

function describeSpread({ launches, reached, readbacks }: Comparison): string[] {
  const { differing, paired, onlyLeft, onlyRight } = launches;
  const alone =
    onlyLeft + onlyRight > 0
      ? ` ${formatCount(onlyLeft)} are on the left only, and ${formatCount(onlyRight)} on the right.`
      : '';
  const counts = `It reaches ${formatCount(differing)} of ${plural(paired, 'launch', 'launches')} and ${readbacks.differing} of ${plural(readbacks.compared, 'readback')}.`;
  const head = ['Buffer', 'From launch', 'Differing at its last'];
  const rows = reached
    .slice(0, MOST_REACHED)
    .map((row) => [
      nameOf(row.buffer),
      String(row.firstLaunch),
      `${formatCount(row.differingValues)} of ${formatCount(row.totalValues)}`,
    ]);
  const more = reached.length > MOST_REACHED ? '\nand more, which --json lists' : '';
  return [counts + alone, ...(rows.length > 0 ? [table(head, rows, head.slice(1)) + more] : [])];
}

export function describeSyncCost({ recordedNs, changedNs, repeats, withinNoise }: SyncCost, run: RunSummary): string {
  const change = withinNoise ? 'no measurable difference' : `${(changedNs / recordedNs).toFixed(2)}x`;
  const method = `${repeats > 1 ? `medians of ${repeats} replays` : 'one replay each'}${timeKind(run).includes('software') ? ', on a software adapter' : ''}`;
  return `Time: ${formatDuration(recordedNs)} as recorded and ${formatDuration(changedNs)} with sync ${run.replay?.sync}, ${change} (${method}).`;
}

export function describeComparison(comparison: Comparison): string {
  const { summary, firstDivergence, laterDivergence, left, right, tolerance } = comparison;
  return [
    [
      summary,
      ...(firstDivergence && tolerance !== null
        ? [`Floats were compared within a tolerance of ${describeTolerance(comparison)}.`]
        : []),
      ...(left.rebuilt || right.rebuilt ? ['Contents that were not recorded come from a replay.'] : []),
    ].join('\n'),
    ...(firstDivergence ? [...describeDivergence(firstDivergence), ...describeSpread(comparison)] : []),
    ...(laterDivergence
      ? ['The order of atomics does not explain a later difference.', ...describeDivergence(laterDivergence)]
      : []),
  ].join('\n\n');
}
