/** How `watch` and `print` choose threads, and run them. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Grid } from '../../shared/model.ts';
import { SUBGROUP_SIZES } from '../../shared/replay.ts';
import { USUAL_WATCH_LIMIT } from '../../shared/watch.ts';
import { positiveWholeNumber, wholeNumber } from './output.ts';
import { workLimitOption } from './replay-options.ts';

export interface ThreadFlags {
  readonly thread?: Grid;
  readonly subgroupSize?: string;
  readonly json?: true;
}

function coordinates(text: string): Grid {
  if (!/^\d+(,\d+){0,2}$/.test(text)) throw new InvalidArgumentError('It must be X, X,Y or X,Y,Z.');
  const [x = 0, y = 0, z = 0] = text.split(',').map(wholeNumber);
  return [x, y, z];
}

export function withThreadOptions(command: Command, items: string): Command {
  return command
    .option('--workgroup <x,y,z>', 'run this workgroup alone', coordinates)
    .option('--thread <x,y,z>', 'only this thread of each workgroup', coordinates)
    .option('--limit <n>', `the most ${items} to print`, positiveWholeNumber, USUAL_WATCH_LIMIT)
    .option('--seed <n>', 'orders the threads; 1 is forward, 2 backward, others random', wholeNumber)
    .addOption(
      new Option('--subgroup-size <threads>', "(default: the recording's)").choices(SUBGROUP_SIZES.map(String)),
    )
    .addOption(workLimitOption())
    .option('--json', 'print one JSON document');
}

/** For a schema to parse. */
export function threadRequest(flags: ThreadFlags): object {
  return { ...flags, local: flags.thread, subgroupSize: flags.subgroupSize && Number(flags.subgroupSize) };
}
