import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { plural } from '../../shared/format.ts';
import { summarizeTrace, withTrace } from '../engine/open-traces.ts';
import { DEFAULT_BUDGET_MIB } from '../engine/record/budget.ts';
import { record, type RecordOptions } from '../engine/record/record.ts';
import { recordUntilFailure } from '../engine/record/until-failure.ts';
import type { ProgramExit } from '../engine/record/writer-messages.ts';
import { printable, printJson, positiveWholeNumber, wholeNumber } from './output.ts';
import { describeTrace } from './summary.ts';

interface Flags {
  readonly output?: string;
  readonly force?: true;
  readonly light?: true;
  readonly budget: number;
  readonly untilFail?: number;
  readonly json?: true;
}

/** Signals are for the program, whose end then ends us. Once it is gone they mean what they usually do. */
export function forwardSignals(program: ChildProcess): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // A terminal has already sent its Ctrl-C to the program.
    const forward = (): void => void (signal === 'SIGINT' && isatty(0) ? null : program.kill(signal));
    process.on(signal, forward);
    program.on('exit', () => process.off(signal, forward));
  }
}

/** As a shell reports it. */
function statusOf({ code, signal }: ProgramExit): number {
  return signal ? 128 + constants.signals[signal] : (code ?? 0);
}

async function recordCommand(command: string[], flags: Flags): Promise<void> {
  const { output, force, light, budget, untilFail, json } = flags;
  const folder = process.cwd();
  const options: RecordOptions = {
    command,
    folder,
    output: output === undefined ? { folder } : { path: output, replace: force === true },
    light: light === true,
    budgetMib: budget,
    // With --json, standard output is ours alone.
    spawn: { stdio: ['inherit', json ? 2 : 'inherit', 'inherit'] },
    onStart: forwardSignals,
  };
  const { recorded, attempts } =
    untilFail === undefined
      ? { recorded: await record(options), attempts: 1 }
      : await recordUntilFailure(options, untilFail);
  if (!recorded) {
    if (json) printJson({ path: null, runs: [], attempts, exitStatus: 0 });
    return console.error(`None of ${plural(attempts, 'run')} failed, so no trace was kept.`);
  }
  if (untilFail !== undefined) console.error(`Run ${attempts} of the program failed.`);
  const summary = await withTrace(recorded.trace, ({ trace }) => summarizeTrace(trace));
  process.exitCode = statusOf(recorded);
  if (json) printJson({ ...summary, attempts, exitStatus: process.exitCode });
  else console.error(printable(`Recorded ${describeTrace(summary)}`));
}

export function registerRecord(program: Command): void {
  program
    .command('record')
    .description('run a program and record its WebGPU calls')
    .usage('[options] -- node app.mjs [args...]')
    .argument('<command...>')
    .passThroughOptions()
    .option('-o, --output <trace>', "where to write (default: an unused name after the program's, in this folder)")
    .option('--force', 'replace the output if it exists')
    .option('--light', 'take no timestamps and no copies of launch outputs, and sample call sites')
    .option('--budget <MiB>', 'the most launch output to copy', wholeNumber, DEFAULT_BUDGET_MIB)
    .option('--until-fail <n>', 'run it up to n times, and keep the trace of the run that fails', positiveWholeNumber)
    .option('--json', "print one JSON document, and the program's output on standard error")
    .action(recordCommand);
}
