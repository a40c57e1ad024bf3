import type { Command } from 'commander';
import { formatCount, plural } from '../../shared/format.ts';
import { formatCoordinates } from '../../shared/thread-text.ts';
import { watchRequest, type Watched, type WatchRequest } from '../../shared/watch.ts';
import { watchLaunch } from '../engine/debugger/handlers.ts';
import { runOption } from './moment-options.ts';
import { positiveWholeNumber, print, printJson, table, wholeNumber } from './output.ts';
import { threadRequest, withThreadOptions, type ThreadFlags } from './thread-options.ts';
import { NOT_ALL_EXAMINED } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = ThreadFlags & { readonly if?: string };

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
  withThreadOptions(program.command('watch'), 'values')
    .description('print an expression each time that a thread of a launch comes to a line')
    .argument('<trace>')
    .argument('<expression>')
    .requiredOption('--launch <n>', 'the launch', wholeNumber)
    .requiredOption('--line <n>', "a line of its kernel's source", positiveWholeNumber)
    .option('--if <condition>', 'only where this is true')
    .addOption(runOption())
    .action(async (trace: string, expression: string, flags: Flags) => {
      const request = watchRequest.parse({ ...threadRequest(flags), expression, condition: flags.if });
      const watched = await inWorkspace((workspace) => watchLaunch(workspace, { trace, ...request }));
      if (watched.cutShort !== null) process.exitCode = NOT_ALL_EXAMINED;
      if (flags.json) printJson(watched);
      else print(describe(request, watched));
    });
}
