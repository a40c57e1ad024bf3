import type { Command } from 'commander';
import { deleteRuns } from '../engine/queries/traces.ts';
import { print, printJson, wholeNumber } from './output.ts';
import { describeTrace } from './summary.ts';

export function registerRuns(program: Command): void {
  program
    .command('delete')
    .description('delete replays from a trace')
    .argument('<trace>')
    .argument('<runs...>', 'their ids', (text, earlier: number[] = []) => [...earlier, wholeNumber(text)])
    .option('--json', 'print one JSON document')
    .action(async (path: string, runs: number[], { json }: { json?: true }) => {
      const summary = await deleteRuns(path, runs);
      if (json) printJson(summary);
      else print(describeTrace(summary));
    });
}
