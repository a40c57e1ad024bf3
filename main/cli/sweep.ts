/** `replay --set`. */
import { InvalidArgumentError, Option } from 'commander';
import type { Sweep } from '../../shared/comparison.ts';
import { describeFastest, describeOutput, describeSpeedup } from '../../shared/sweep-text.ts';
import { choicesOf, describeTunings, type Tuning } from '../../shared/tuning.ts';
import { table } from './output.ts';

function collect(text: string, earlier: readonly Tuning[][] = []): Tuning[][] {
  const [, kernel = '', name = '', values] = /^(.+):([^:=]+)=([^:=]+)$/s.exec(text) ?? [];
  if (!values) throw new InvalidArgumentError('It must be KERNEL:NAME=VALUE, or a list of values with commas.');
  if (earlier.some(([other]) => other?.kernel === kernel && other.name === name))
    throw new InvalidArgumentError(`${name} is set twice.`);
  return [...earlier, choicesOf(kernel, name, values)];
}

export function setOption(): Option {
  const help = "a kernel's constant, uniform value or grid; a list is a sweep; may be repeated";
  return new Option('--set <kernel:name=values>', help).argParser(collect);
}

export function describeSweep(sweep: Sweep, kind: string): string {
  const { rows } = sweep;
  const cells = rows.map((row) => [
    describeTunings(row.tunings),
    String(row.run ?? ''),
    describeOutput(row),
    describeSpeedup(row),
  ]);
  return [
    table(['Setting', 'Run', 'Output', `Median launch, ${kind}`], cells, ['Run']),
    ...rows.flatMap(({ tunings, problem }) => (problem === null ? [] : `${describeTunings(tunings)}: ${problem}`)),
    describeFastest(sweep),
  ].join('\n\n');
}
