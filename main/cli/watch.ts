import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatCount, plural } from '../../shared/format.ts';
import type { Grid } from '../../shared/model.ts';
import { SUBGROUP_SIZES } from '../../shared/replay.ts';
import { formatCoordinates } from '../../shared/thread-text.ts';
import { USUAL_WATCH_LIMIT, watchRequest, type Watched, type WatchRequest } from '../../shared/watch.ts';
import { watchLaunch } from '../engine/debugger/handlers.ts';
import { runOption } from './moment-options.ts';
import { positiveWholeNumber, print, printJson, table, wholeNumber } from './output.ts';
import { workLimitOption } from './replay-options.ts';
import { NOT_ALL_EXAMINED } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = Partial<WatchRequest> & { readonly if?: string; readonly thread?: Grid; readonly json?: true };

function coordinates(text: string): Grid {
  if (!/^\d+(,\d+){0,2}$/.test(text)) throw new InvalidArgumentError('It must be X, X,Y or X,Y,Z.');
  const [x = 0, y = 0, z = 0] = text.split(',').map(wholeNumber);
  return [x, y, z];
}

function describe(
  { expression, line, condition }: WatchRequest,
  { values, omitted, side, type, cutShort }: Watched,
): string {
  const rows = values.map(({ thread, text }) => [
    formatCoordinates(thread.workgroup),
    formatCoordinates(thread.local),
    text,
  ]);
  const met = condition === undefined ? '' : ' with the condition true';
  return [
    ...(rows.length > 0
      ? [
          `${expression}: ${type}, ${side} line ${line}`,
          table(['Workgroup', 'Thread', 'Value'], rows, ['Workgroup', 'Thread']),
        ]
      : [`No thread came to line ${line}${met}.`]),
    ...(omitted > 0
      ? [`That is ${formatCount(rows.length)} of ${plural(rows.length + omitted, 'value')}; --limit shows more.`]
      : []),
    ...(cutShort === null ? [] : [cutShort]),
  ].join('\n');
}

export function registerWatch(program: Command): void {
  program
    .command('watch')
    .description('print an expression each time that a thread of a launch comes to a line')
    .argument('<trace>')
    .argument('<expression>')
    .requiredOption('--launch <n>', 'the launch', wholeNumber)
    .requiredOption('--line <n>', "a line of its kernel's source", positiveWholeNumber)
    .option('--if <condition>', 'only where this is true')
    .option('--workgroup <x,y,z>', 'run this workgroup alone', coordinates)
    .option('--thread <x,y,z>', 'only this thread of each workgroup', coordinates)
    .option('--limit <n>', 'the most values to print', positiveWholeNumber, USUAL_WATCH_LIMIT)
    .addOption(runOption())
    .option('--seed <n>', 'orders the threads; 1 is forward, 2 backward, others random', wholeNumber)
    .addOption(
      new Option('--subgroup-size <threads>', "(default: the recording's)").choices(SUBGROUP_SIZES.map(String)),
    )
    .addOption(workLimitOption())
    .option('--json', 'print one JSON document')
    .action(async (trace: string, expression: string, flags: Flags) => {
      const subgroupSize = flags.subgroupSize && Number(flags.subgroupSize);
      const request = watchRequest.parse({
        ...flags,
        expression,
        subgroupSize,
        condition: flags.if,
        local: flags.thread,
      });
      const watched = await inWorkspace((workspace) => watchLaunch(workspace, { trace, ...request }));
      if (watched.cutShort !== null) process.exitCode = NOT_ALL_EXAMINED;
      if (flags.json) printJson(watched);
      else print(describe(request, watched));
    });
}
