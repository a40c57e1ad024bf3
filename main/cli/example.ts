import type { Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { EXAMPLES, traceExample } from '../engine/examples.ts';
import { summaryOf } from '../engine/queries/traces.ts';
import { examplesFolder, recordingsFolder } from '../host/paths.ts';
import { record } from '../engine/record/record.ts';
import { openTrace } from './open.ts';
import { print } from './output.ts';
import { forwardSignals } from './record.ts';
import { describeTrace } from './summary.ts';

async function recordExample(command: string[]): Promise<string> {
  const { trace, code } = await record({
    command,
    folder: examplesFolder,
    output: { folder: recordingsFolder() },
    light: false,
    spawn: { stdio: 'inherit' },
    onStart: forwardSignals,
  });
  if (code !== 0 || trace === null)
    throw new UserError('The example failed. `kernelscope doctor` says what this machine lacks.');
  return trace;
}

export function registerExample(program: Command): void {
  program
    .command('example')
    .description('record a bundled example and open it')
    .argument('[name]', EXAMPLES.map(({ id }) => id).join(', '), EXAMPLES[0].id)
    .action(async (id: string) => {
      const trace = await traceExample(id, recordExample);
      print(describeTrace(await summaryOf(trace)));
      // The app's engine inherits it, and the app then opens on the explanation.
      process.env.KERNELSCOPE_EXAMPLE = id;
      await openTrace(trace);
    });
}
