import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { plural } from '../../shared/format.ts';
import { isTestFile } from '../../shared/pipeline.ts';
import { describeUnrecorded, RECORDED_APIS } from '../engine/drivers.ts';
import { DEFAULT_BUDGET_MIB } from '../../shared/budget.ts';
import { summaryOf } from '../engine/queries/traces.ts';
import { describeFalseStart, record, type RecordOptions, type Recorded } from '../engine/record/record.ts';
import { recordUntilFailure } from '../engine/record/until-failure.ts';
import { withCheckOptions } from './check.ts';
import { decimalNumber, printable, printJson, positiveWholeNumber, wholeNumber } from './output.ts';
import { checkIfAsked, requireCheckFlags, type CheckFlags } from './record-check.ts';
import { recordUrl } from './record-page.ts';
import { recordTest } from './record-test.ts';
import { describeTrace } from './summary.ts';

interface Flags extends CheckFlags {
  readonly light?: true;
  readonly budget: number;
  readonly untilFail?: number;
  readonly url?: string;
  readonly headless?: true;
  readonly duration?: number;
  readonly launches?: number;
}

/** Signals are for the program, whose end then ends us. Once it is gone they mean what they usually do. */
export function forwardSignals(program: ChildProcess): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // A terminal has already sent its Ctrl-C to the program. So has a Windows console, where `kill` gives no warning.
    const isDelivered = process.platform === 'win32' || (signal === 'SIGINT' && isatty(0));
    const forward = (): void => void (isDelivered ? null : program.kill(signal));
    process.on(signal, forward);
    program.on('exit', () => process.off(signal, forward));
  }
}

/** As a shell reports it. */
function statusOf({ code, signal }: Recorded): number {
  return signal ? 128 + constants.signals[signal] : (code ?? 0);
}

function recordingOf({
  output,
  force,
  light,
  budget,
}: Flags): Pick<RecordOptions, 'folder' | 'output' | 'light' | 'budgetMib'> {
  const folder = process.cwd();
  const where = output === undefined ? { folder } : { path: output, replace: force === true };
  return { folder, output: where, light: light === true, budgetMib: budget };
}

async function report(path: string, flags: Flags, status = 0, attempts = 1): Promise<void> {
  const summary = await summaryOf(path);
  if (!flags.json) console.error(printable(`Recorded ${describeTrace(summary)}`));
  if (summary.runs[0]?.devices.length === 0) for (const line of describeUnrecorded()) console.error(line);
  const checked = await checkIfAsked(path, status, flags);
  if (flags.json) printJson({ ...summary, ...checked, attempts, exitStatus: process.exitCode });
}

async function recordProgram(command: string[], flags: Flags): Promise<void> {
  const { untilFail, json } = flags;
  const options: RecordOptions = {
    command,
    ...recordingOf(flags),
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
  const exitStatus = statusOf(recorded);
  if (recorded.trace !== null) return report(recorded.trace, flags, exitStatus, attempts);
  process.exitCode = exitStatus;
  if (json) printJson({ path: null, runs: [], attempts, exitStatus });
  for (const line of [describeFalseStart(recorded), ...describeUnrecorded()]) console.error(line);
}

async function recordCommand(words: string[], _flags: Flags, parser: Command): Promise<void> {
  const [first = '', ...rest] = words;
  // What follows a program is its own, but a pipeline test takes no arguments.
  if (isTestFile(first) && !process.argv.includes('--')) {
    const { operands, unknown } = parser.parseOptions(rest);
    if (operands.length + unknown.length > 0)
      throw new UserError(`A pipeline test takes no "${operands[0] ?? unknown[0]}".`);
    if (['light', 'budget', 'untilFail'].some((name) => parser.getOptionValueSource(name) === 'cli'))
      console.error('--light, --budget and --until-fail have no effect on a pipeline test.');
    requireCheckFlags(parser);
    return recordTest(first, parser.opts<Flags>());
  }
  requireCheckFlags(parser);
  const flags = parser.opts<Flags>();
  const { url, headless, duration: durationSeconds, launches, untilFail, json } = flags;
  if (url === undefined) {
    if (headless ?? durationSeconds ?? launches)
      throw new UserError('--headless, --duration and --launches go with --url.');
    return recordProgram(words, flags);
  }
  if (words.length > 0 || untilFail) throw new UserError('--url takes neither a command nor --until-fail.');
  return report(
    await recordUrl(
      { ...recordingOf(flags), url, headless: headless === true, durationSeconds, launches },
      json === true,
    ),
    flags,
  );
}

export function registerRecord(program: Command): void {
  const command = program
    .command('record')
    .description(`record the ${RECORDED_APIS} calls of a program or a page, or run a pipeline test`)
    .usage('[options] -- node app.mjs [args...] | --url URL | FILE.test')
    .argument('[command...]')
    .passThroughOptions()
    .option('-o, --output <trace>', "where to write (default: an unused name after the program's, in this folder)")
    .option('--force', 'replace the output if it exists')
    .option('--light', 'take no timestamps and no copies of launch outputs, and sample call sites')
    .option('--budget <MiB>', 'the most launch output to copy', wholeNumber, DEFAULT_BUDGET_MIB)
    .option('--until-fail <n>', 'run it up to n times, and keep the trace of the run that fails', positiveWholeNumber)
    .option('--url <url>', 'record this page in Chrome, Chromium or Edge, with a fresh profile')
    .option('--headless', "do not show the page's window")
    .option('--duration <seconds>', 'stop recording the page after this long', (text) =>
      Math.max(0.001, decimalNumber(text)),
    )
    .option('--launches <n>', 'stop recording the page once it has made this many', positiveWholeNumber)
    .option('--check', 'check the trace too, with the options below, and fail if the program or the check does')
    .option('--sarif <file>', 'write the findings as SARIF too');
  withCheckOptions(command).action(recordCommand);
}
