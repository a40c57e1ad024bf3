import type { Command } from 'commander';
import { summaryOf } from '../engine/queries/traces.ts';
import { reduce } from '../engine/replay/reduce.ts';
import { runOption } from './moment-options.ts';
import { print, printJson, wholeNumber } from './output.ts';
import { describeTrace } from './summary.ts';
import { inWorkspace } from './workspace.ts';

interface Flags {
  readonly run: number;
  readonly launch: number;
  readonly output?: string;
  readonly force?: true;
  readonly json?: true;
}

export function registerReduce(program: Command): void {
  program
    .command('reduce')
    .description('write a small trace that holds one launch and its exact inputs')
    .argument('<trace>')
    .requiredOption('--launch <n>', 'the launch', wholeNumber)
    .addOption(runOption())
    .option('-o, --output <trace>', 'where to write (default: an unused name beside the trace)')
    .option('--force', 'replace the output if it exists')
    .option('--json', 'print one JSON document')
    .action((path: string, { run, launch, output, force, json }: Flags) =>
      inWorkspace(async (workspace) => {
        const small = await reduce(workspace, { trace: path, run }, launch, output, force === true);
        const summary = await summaryOf(small);
        if (json) printJson(summary);
        else print(`Wrote ${describeTrace(summary)}`);
      }),
    );
}
