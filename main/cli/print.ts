import type { Command } from 'commander';
import { describeCap, printRequest, type KernelPrints } from '../../shared/kernel-prints.ts';
import { formatCoordinates } from '../../shared/thread-text.ts';
import { listPrinted } from '../engine/debugger/handlers.ts';
import { chosenRun, withRunOptions, type RunFlags } from './analysed-run.ts';
import { print, printJson, table, wholeNumber } from './output.ts';
import { threadRequest, withThreadOptions, type ThreadFlags } from './thread-options.ts';
import { NOT_ALL_EXAMINED } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

const NUMBERED = ['Launch', 'Workgroup', 'Thread', 'Line'];

function describe(printed: KernelPrints): string {
  const { lines, launches, problems } = printed;
  const rows = lines.map(({ launch, thread, line, text }) => [
    String(launch),
    formatCoordinates(thread.workgroup),
    formatCoordinates(thread.local),
    String(line),
    text,
  ]);
  const nothing = launches > 0 ? 'No thread printed.' : 'No kernel that ran there has a `print` or a debug printf.';
  const cap = describeCap(printed);
  return [
    ...(rows.length > 0 ? [table([...NUMBERED, 'Text'], rows, NUMBERED)] : problems.length > 0 ? [] : [nothing]),
    ...(cap === null ? [] : [`${cap} --limit shows more.`]),
    ...problems.map(({ message }) => message),
  ].join('\n');
}

export function registerPrint(program: Command): void {
  withRunOptions(withThreadOptions(program.command('print'), 'lines'))
    .description("show what kernels print with WGSL's print or SPIR-V's debug printf, by launch and thread")
    .argument('<trace>')
    .option('--launch <n>', 'only this launch', wholeNumber)
    .action(async (trace: string, flags: ThreadFlags & RunFlags) => {
      const request = printRequest.parse(threadRequest(flags));
      const printed = await inWorkspace(async (workspace) =>
        listPrinted(workspace, { trace, ...request, run: await chosenRun(workspace, trace, flags) }),
      );
      if (printed.problems.length > 0) process.exitCode = NOT_ALL_EXAMINED;
      if (flags.json) printJson(printed);
      else print(describe(printed));
    });
}
