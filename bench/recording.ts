import { formatCount } from '../shared/format.ts';
import { judged, median, ms, report, rounds, runPlain, runRecorded, type Program } from './harness.ts';

const LAUNCHES = 20_000;
const STYLES = ['one-pass', 'pass-each', 'submit-each'];

function overheadRow(
  name: string,
  program: Program,
  flags: string[],
  baseline: Program,
  atMost: number,
  count: number,
): string[] {
  // In turn, so that a change in the machine's load falls on both.
  const pairs = rounds(count, () => ({ plain: runPlain(baseline), recorded: runRecorded(program, flags) }));
  const isWhole = pairs.every(({ recorded: { run } }) => run.withoutContents + run.withoutTime === 0);
  if (flags.length === 0 && !isWhole) throw new Error(`${name}: the recording skipped copies or timestamps.`);
  const plain = median(pairs.map((pair) => pair.plain.phaseMs));
  const recorded = median(pairs.map((pair) => pair.recorded.phaseMs));
  const finish = median(pairs.map((pair) => pair.recorded.finishMs));
  return [
    name,
    baseline === program ? 'unrecorded' : 'by hand',
    ms(plain),
    ms(recorded),
    ...judged(recorded / plain, { atMost }),
    ms(finish),
  ];
}

export function recordingOverhead(): void {
  const sph: Program = ['sph.mjs', 21];
  const rows = [overheadRow('SPH, 9,261 particles', sph, [], sph, 1.15, 3)];
  for (const style of STYLES) {
    const tiny: Program = ['tiny-launches.mjs', LAUNCHES, style, LAUNCHES];
    const name = `${formatCount(LAUNCHES)} tiny launches, ${style}`;
    rows.push(
      overheadRow(`${name}, --light`, tiny, ['--light'], tiny, 1.3, 5),
      overheadRow(name, tiny, [], [...tiny, 'by-hand'], 2, 3),
    );
  }
  report(
    "Recording: the program's GPU phase, medians",
    ['Program', 'Against', 'Baseline', 'Recorded', 'Ratio', 'Target', 'Finishing the trace'],
    rows,
    2,
  );
}

export function recordingMemory(): void {
  const counts = [100_000, 1_000_000];
  const rows = [1000, Infinity].map((waitEvery) => {
    const [few, many] = counts.map((count) => {
      const program: Program = ['tiny-launches.mjs', count, 'submit-each', waitEvery];
      return { plain: runPlain(program), recorded: runRecorded(program) };
    });
    if (!few || !many) throw new Error('Two sizes are needed.');
    const both = (peak: (pair: NonNullable<typeof few>) => number): string =>
      `${peak(few).toFixed(0)}, ${peak(many).toFixed(0)}`;
    // What the program itself grows by is not the recorder's.
    const growth = (many.recorded.peakMiB - Math.max(0, many.plain.peakMiB - few.plain.peakMiB)) / few.recorded.peakMiB;
    return [
      waitEvery === Infinity ? 'never waits' : `waits every ${formatCount(waitEvery)} launches`,
      both(({ plain }) => plain.peakMiB),
      both(({ recorded }) => recorded.peakMiB),
      ...judged(growth, { atMost: 1.25 }),
      both(({ recorded }) => recorded.writerPeakMiB),
    ];
  });
  const title = `Recording: peak resident MiB at ${counts.map(formatCount).join(' and ')} launches`;
  report(title, ['Program', 'Unrecorded', 'Recorded', 'Growth beyond its own', 'Target', 'Trace writer'], rows);
}
