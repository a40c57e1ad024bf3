/** `replay --set`. */
import { InvalidArgumentError, Option } from 'commander';
import type { Sweep, SweepRow } from '../../shared/comparison.ts';
import { describeTunings, type Tuning } from '../../shared/tuning.ts';
import { table } from './output.ts';

function collect(text: string, earlier: readonly Tuning[][] = []): Tuning[][] {
  const [, kernel = '', name = '', values] = /^(.+):([^:=]+)=([^:=]+)$/s.exec(text) ?? [];
  if (!values) throw new InvalidArgumentError('It must be KERNEL:NAME=VALUE, or a list of values with commas.');
  if (earlier.some(([other]) => other?.kernel === kernel && other.name === name))
    throw new InvalidArgumentError(`${name} is set twice.`);
  return [...earlier, values.split(',').map((value) => ({ kernel, name, value: value.trim() }))];
}

export function setOption(): Option {
  const help = "a kernel's constant, uniform value or grid; a list is a sweep; may be repeated";
  return new Option('--set <kernel:name=values>', help).argParser(collect);
}

export function describeSpeedup({ speedup, withinNoise }: Pick<SweepRow, 'speedup' | 'withinNoise'>): string {
  if (speedup === null) return '';
  if (withinNoise) return 'within the noise';
  return speedup > 1 ? `${speedup.toFixed(2)}x faster` : `${(1 / speedup).toFixed(2)}x slower`;
}

export function describeSweep({ rows, fastest, isFastestChecked }: Sweep, kind: string): string {
  const output = ({ run, equal }: SweepRow): string =>
    run === null ? 'did not run' : equal === null ? 'not all compared' : equal ? 'agrees' : 'differs';
  const cells = rows.map((row) => [
    describeTunings(row.tunings),
    String(row.run ?? ''),
    output(row),
    describeSpeedup(row),
  ]);
  const best = rows[fastest ?? -1];
  const checked = `Its output agrees, and no fault appears${isFastestChecked ? '' : ' in what could be checked'}.`;
  return [
    table(['Setting', 'Run', 'Output', `Median launch, ${kind}`], cells, ['Run']),
    ...rows.flatMap(({ tunings, problem }) => (problem === null ? [] : `${describeTunings(tunings)}: ${problem}`)),
    best
      ? `The fastest is ${describeTunings(best.tunings)}. ${checked}`
      : 'None is both right and measurably faster than the original.',
  ].join('\n\n');
}
