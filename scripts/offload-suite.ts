/** Runs a checkout of llvm/offload-test-suite: `npm run suite -- FOLDER [PATTERN] [--check]`. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gatherFindings } from '../main/analysis/findings/gather.ts';
import { findingsFor } from '../main/engine/drivers.ts';
import { gpuEnvironment } from '../main/host/adapters.ts';
import { withTrace } from '../main/engine/open-traces.ts';
import { makeTemporaryFolder } from '../main/host/paths.ts';
import { compileTest, runTest } from '../main/engine/pipeline/run-test.ts';
import { Session } from '../main/engine/kernel-process/session.ts';
import { readText } from '../main/host/text-file.ts';
import { isMeantToFail } from '../main/formats/pipeline/run-lines.ts';
import { RECORDING } from '../main/trace/runs.ts';
import { messageOf } from '../shared/errors.ts';
import { describeExpectation, describeVerdict, isTestFile, type TestReport } from '../shared/pipeline.ts';
import { replaySettings } from '../shared/replay.ts';

const VERDICTS = ['passed', 'failed', 'unchecked', 'unsupported'] as const;
const TEST_TIMEOUT_MS = 60_000;
/** Neither Slang nor Dawn gives all its memory back. */
const TESTS_PER_PROCESS = 150;

interface Result {
  readonly verdict: (typeof VERDICTS)[number];
  readonly reason: string;
  readonly notes: readonly string[];
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: 'boolean' } } });
const [root, pattern = ''] = positionals;
if (root === undefined) throw new Error('Usage: npm run suite -- FOLDER [PATTERN] [--check]');

/** A compute test with Results, on single buffers of 32-bit values. */
function isPlain(text: string): boolean {
  const other = /Format:\s*\w+(8|16|64)\b|Kind:\s*(\w*Texture|Sampler|Acceleration)|ArraySize:/;
  return /Stage:\s*Compute/.test(text) && /^Results:/m.test(text) && !other.test(text);
}

function resultOf({ passed, expectations, text, backend, remarks }: TestReport, notes: readonly string[]): Result {
  const failed = expectations.find((expectation) => !expectation.passed);
  if (passed === null) return { verdict: 'unchecked', reason: describeVerdict({ passed, expectations }), notes };
  const shouldFail = isMeantToFail(text);
  if (!failed && shouldFail) return { verdict: 'failed', reason: 'It is meant to fail, and passed.', notes };
  if (!failed || shouldFail)
    return { verdict: 'passed', reason: `on ${backend}${failed ? ', failing as it is meant to' : ''}`, notes };
  const [first] = failed.examples;
  const example = first ? ` [${first.index}] is ${first.actual}, not ${first.expected}.` : '';
  return {
    verdict: 'failed',
    reason: `on ${backend}: ${describeExpectation(failed)}${example}`,
    notes: [...remarks, ...notes],
  };
}

async function runOne(session: Session, file: string, folder: string): Promise<Result> {
  const output = join(folder, 'test.ktrace');
  try {
    const test = { file: '', text: readText(file) };
    writeFileSync(output, '');
    const translation = await compileTest(test);
    const report = await runTest(session, { ...test, translation, folder, output, settings: replaySettings.parse({}) });
    if (!values.check) return resultOf(report, []);
    const settings = { run: RECORDING, layouts: {}, suppressions: [], full: false };
    const { findings } = await withTrace(output, async (catalog) =>
      gatherFindings(catalog, await findingsFor(catalog.api.name), settings, session.job),
    );
    return resultOf(
      report,
      findings.map(({ severity, kind, message }) => `${severity}: ${kind}: ${message}`),
    );
  } catch (error) {
    return {
      verdict: 'unsupported',
      reason: messageOf(error)
        .replace(/^:(\d+: | )/, '')
        .replace(/\s+/g, ' '),
      notes: [],
    };
  }
}

function serve(): void {
  const session = new Session(() => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', async ([file, folder]: [string, string]) =>
    process.send?.(await runOne(session, file, folder)),
  );
}

/** One process runs test after test, and is replaced when one of them hangs or crashes it. */
async function* runAll(files: readonly string[], folder: string): AsyncGenerator<[string, Result]> {
  const env = { ...process.env, ...(await gpuEnvironment()) };
  const waiting = [...files];
  while (waiting.length > 0) {
    const worker = fork(fileURLToPath(import.meta.url), process.argv.slice(2), {
      env,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const ended = once(worker, 'exit').then(() => []);
    for (let count = 0; count < TESTS_PER_PROCESS && waiting.length > 0; count++) {
      const file = waiting.shift() as string;
      const timer = setTimeout(() => worker.kill('SIGKILL'), TEST_TIMEOUT_MS);
      worker.send([resolve(root as string, file), folder]);
      const [result] = (await Promise.race([once(worker, 'message'), ended])) as [Result?];
      clearTimeout(timer);
      yield [file, result ?? { verdict: 'failed', reason: 'The compiler or the driver hung or crashed.', notes: [] }];
      if (!result) break;
    }
    worker.kill('SIGKILL');
    await ended;
  }
}

async function main(suite: string): Promise<void> {
  const files = readdirSync(suite, { recursive: true, encoding: 'utf8' })
    .filter((file) => isTestFile(file) && new RegExp(pattern).test(file))
    .sort();
  const [all, plain]: [Result[], Result[]] = [[], []];
  const folder = makeTemporaryFolder();
  try {
    for await (const [file, result] of runAll(files, folder)) {
      const counts = isPlain(readText(join(suite, file)));
      all.push(result);
      if (counts) plain.push(result);
      console.log(
        [`${result.verdict.padEnd(11)} ${file}${counts ? ' (plain)' : ''}: ${result.reason}`, ...result.notes].join(
          '\n    ',
        ),
      );
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  const tally = (results: readonly Result[]): string =>
    VERDICTS.map((verdict) => `${results.filter((result) => result.verdict === verdict).length} ${verdict}`).join(', ');
  console.log(`\nAll ${all.length} tests: ${tally(all)}.`);
  console.log(`The ${plain.length} plain 32-bit compute tests with Results: ${tally(plain)}.`);
}

if (process.send) serve();
else await main(root);
