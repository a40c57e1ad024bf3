import type { Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { summarizeTrace, withTrace } from '../engine/open-traces.ts';
import { deleteRun, getRun, RECORDING } from '../trace/runs.ts';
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
      const summary = await withTrace(path, ({ trace }) => {
        if (trace.readOnly) throw new UserError(`${path} is read-only.`);
        // A mistake anywhere in the list deletes nothing.
        const ids = [...new Set(runs)].map((run) => getRun(trace, run).id);
        for (const run of ids.includes(RECORDING) ? [RECORDING] : ids) deleteRun(trace, run);
        return summarizeTrace(trace);
      });
      if (json) printJson(summary);
      else print(describeTrace(summary));
    });
}
