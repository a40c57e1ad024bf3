import { ROOFS } from '../../shared/bounds.ts';
import { briefBound, describeRoofs, formatShare, labelledFigures } from '../../shared/bounds-text.ts';
import { backendNamed } from '../../shared/drivers.ts';
import { describeLine } from '../../shared/findings.ts';
import { describeAdapter, formatCount, formatDuration, plural } from '../../shared/format.ts';
import { formatMeasure, MEASURES, type Measure } from '../../shared/line-measures.ts';
import {
  STYLE_TITLES,
  type BackendProfile,
  type KernelCounts,
  type KernelProfile,
  type LineCounts,
  type Profile,
} from '../../shared/profile.ts';
import {
  describeDoubts,
  describeOutputs,
  describeRatio,
  describeTimeCheck,
  nameOfVariant,
  titleOfRatio,
} from '../../shared/ratio-text.ts';
import {
  describeRecordings,
  TIMES_HEAD,
  TIMES_NOTE,
  timesRow,
  type RecordedTimes,
} from '../../shared/recorded-times.ts';
import { ALL_BACKENDS } from '../engine/drivers.ts';
import { table } from './output.ts';

const MOST_KERNELS = 20;
const MOST_COUNTED = 3;
const MOST_LINES = 6;
const LINE_COLUMNS = 70;

const COLUMNS: Readonly<Record<Measure, string>> = {
  ...{ bytes: 'Bytes', loads: 'Loads', stores: 'Stores', atomics: 'Atomics', workgroupAccesses: 'Workgroup' },
  ...{ coalescing: 'Coalescing', operations: 'Operations', flops: 'FLOPs', sectors: 'Sectors' },
  ...{ bankConflicts: 'Conflicts', idleLanes: 'Idle lanes', contendedAtomics: 'Contended' },
};

/** The line with the most of each of these is shown, and then those with the next most. */
const RANKED = ['flops', 'operations', 'bytes', 'workgroupAccesses', 'idleLanes', 'atomics'] as const;

function linesToShow(lines: readonly LineCounts[]): LineCounts[] {
  const rankings = RANKED.map((measure) =>
    lines.filter((line) => line[measure]).sort((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0)),
  );
  const inTurn = Array.from({ length: MOST_LINES }, (_, rank) => rankings.flatMap((ranking) => ranking[rank] ?? []));
  return [...new Set(inTurn.flat())].slice(0, MOST_LINES).sort((a, b) => a.line - b.line);
}

const time = (ns: number | null, otherwise = 'not measured'): string => (ns === null ? otherwise : formatDuration(ns));

function describeBound({ name, evidence, advice, compiled, doubt }: KernelProfile): string[] {
  if (!evidence) return [];
  const { summary, roof, lines, uses } = evidence;
  const shares = uses.flatMap((use) =>
    use.share === null ? [] : `${ROOFS[use.roof].title} ${formatShare(use.share)}`,
  );
  const blamed = lines.map(
    (line) =>
      `${describeLine(line)}, ${formatShare(line.share)} of ${roof && ROOFS[roof].title}: ${line.text.trim().slice(0, LINE_COLUMNS)}`,
  );
  const details = [
    ...blamed,
    ...(advice ? [advice] : []),
    ...labelledFigures(evidence, compiled).map(([label, figures]) => `${label}: ${figures}.`),
    ...(shares.length > 0 ? [`Of each roof, derived: ${shares.join(', ')}.`] : []),
  ];
  return [[`${name}. ${summary}${doubt ? ' Its time is in doubt.' : ''}`, ...details].join('\n  ')];
}

function describeBackend(whole: Profile, profile: BackendProfile): string {
  const { backend, edited, adapter, verified, verdict, repeats, warmedUp, breakdown, styles, roofs } = profile;
  const own = whole.kernels.filter((kernel) => kernel.backend === backend && kernel.edited === edited);
  const caveat = backendNamed(ALL_BACKENDS, backend)?.caveat;
  const detailed = whole.counts.slice(0, MOST_COUNTED).map(({ kernel }) => kernel);
  const isHeld = own.some(({ recordedNs }) => recordedNs !== null);
  const head = [
    'Kernel',
    'Launches',
    adapter.software ? 'Median (software)' : 'Median',
    ...(isHeld ? ['Recorded'] : []),
    'Middle half',
    'Slowest',
    'Total',
    'Share',
    ...(roofs ? ['Bound'] : []),
  ];
  const rows = own
    .slice(0, MOST_KERNELS)
    .map((kernel) => [
      kernel.name,
      formatCount(kernel.launches),
      time(kernel.medianNs),
      ...(isHeld ? [time(kernel.recordedNs)] : []),
      `${time(kernel.lowerQuartileNs)} to ${time(kernel.upperQuartileNs)}`,
      kernel.slowest?.[0] ? `${time(kernel.slowest[0].ns)}, launch ${kernel.slowest[0].launch}` : '',
      time(kernel.totalNs),
      `${(100 * kernel.share).toFixed(1)}%`,
      ...(roofs ? [briefBound(kernel)] : []),
    ]);
  const parts = [
    `kernels ${time(breakdown.kernelsNs)}`,
    `transfers ${time(breakdown.transfersNs)}`,
    `launch overhead ${time(breakdown.launchOverheadNs, breakdown.transfersNs === null ? undefined : 'within the noise')}`,
  ];
  const styleHead = [`Launch style, on ${backend}`, 'One pass', 'Overhead a launch (derived)'];
  const styleRows = styles.map((row) => [
    STYLE_TITLES[row.style],
    time(row.totalNs),
    time(row.overheadPerLaunchNs, 'within the noise'),
  ]);
  return [
    [
      `${nameOfVariant(profile)} on ${describeAdapter(adapter)}; ${warmedUp ? `${plural(repeats, 'repeat')} after a warm-up` : 'one pass, too slow to repeat'}.`,
      ...(caveat ? [caveat] : []),
      `${verified ? 'Outputs verified' : describeOutputs(profile).toUpperCase()}. ${verdict}`,
      describeTimeCheck(whole, profile),
      ...(roofs ? [describeRoofs(roofs)] : []),
    ].join('\n'),
    table(head, rows, head.slice(1, roofs ? -1 : undefined)) +
      (own.length > MOST_KERNELS ? `\nand ${own.length - MOST_KERNELS} more, which --json lists` : ''),
    ...own.filter(({ name }) => detailed.includes(name)).flatMap(describeBound),
    `One pass takes ${time(breakdown.totalNs)}: ${parts.join(', ')}.\n` +
      `The host encodes for ${time(breakdown.encodingNs)} and waits for ${time(breakdown.waitsNs)}. Compiling took ${time(breakdown.compileNs)} beforehand.`,
    ...(styles.length > 0 ? [table(styleHead, styleRows, styleHead.slice(1))] : []),
  ].join('\n\n');
}

function describeRatios({ ratios, hardware }: Profile): string[] {
  const titles = [...new Set(ratios.map(titleOfRatio))];
  const kernels = [...[...new Set(ratios.flatMap(({ kernel }) => kernel ?? []))].slice(0, MOST_KERNELS), null];
  const cell = (kernel: string | null, title: string): string => {
    const found = ratios.find((ratio) => ratio.kernel === kernel && titleOfRatio(ratio) === title);
    return found ? describeRatio(found) : '';
  };
  const rows = kernels.map((kernel) => [kernel ?? 'All kernels', ...titles.map((title) => cell(kernel, title))]);
  return [...(titles.length > 0 ? [table(['Kernel', ...titles], rows)] : []), ...(hardware ? [hardware.note] : [])];
}

function describeCounts({ kernel, launch, workgroups, workgroupsCounted, lines, problem }: KernelCounts): string {
  const title = `${kernel}: counted on the CPU, not timed, in ${formatCount(workgroupsCounted)} of launch ${launch}'s ${plural(workgroups, 'workgroup')}.`;
  const shown = linesToShow(lines);
  const measures = MEASURES.filter((measure) => shown.some((line) => line[measure]));
  const head = ['Line', ...measures.map((measure) => COLUMNS[measure]), 'Source'];
  const rows = shown.map((line) => [
    formatCount(line.line),
    ...measures.map((measure) => (line[measure] ? formatMeasure(measure, line[measure]) : '')),
    line.text.trim().slice(0, LINE_COLUMNS),
  ]);
  return [
    title,
    ...(problem ? [problem] : []),
    ...(rows.length > 0 ? [table(head, rows, head.slice(0, -1))] : []),
  ].join('\n');
}

function describeLines({ counts, findings }: Pick<Profile, 'counts' | 'findings'>): string[] {
  const found = findings.map(({ kernel, kind, message }) => `${kind} in ${kernel}: ${message}`);
  return [...counts.slice(0, MOST_COUNTED).map(describeCounts), ...(found.length > 0 ? [found.join('\n')] : [])];
}

export function describeRecordedTimes(times: RecordedTimes): string {
  const shown = times.ratios.filter(({ kernel }, i) => i < MOST_KERNELS || kernel === null);
  const more = times.ratios.length - shown.length;
  return [
    [...describeRecordings(times), times.hardware.note, ...times.remarks].join('\n'),
    table(TIMES_HEAD, shown.map(timesRow), TIMES_HEAD.slice(1, -1)) +
      (more > 0 ? `\nand ${more} more, which --json lists` : ''),
    TIMES_NOTE,
  ].join('\n\n');
}

export function describeProfile(profile: Profile): string {
  const doubts = describeDoubts(profile);
  return [
    ...profile.backends.map((backend) => describeBackend(profile, backend)),
    ...describeRatios(profile),
    ...(doubts.length > 0 ? [doubts.join('\n')] : []),
    ...describeLines(profile),
    ...(profile.edit ? [`With the edit, in run ${profile.edit.run}:`, ...describeLines(profile.edit)] : []),
    ...profile.remarks,
  ].join('\n\n');
}
