/** Runs a pipeline test into a new trace. */
import { renameSync, rmSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import { replaySettings } from '../../../shared/replay.ts';
import type { Progress } from '../../analysis/pace.ts';
import type { CompiledHlsl } from '../../formats/pipeline/hlsl/compile.ts';
import { makeTemporaryFolder } from '../paths.ts';
import { checkReplaceable, claim, claimUnused } from '../record/output-file.ts';
import { Interrupted, runTask } from '../replay/gpu-process.ts';
import { readText } from '../text-file.ts';
import type { TestFile } from './run-test.ts';

/** The largest tests of the suite take about a second. */
const COMPILE_SECONDS = 60;

export type TestOutput = { readonly path: string; readonly replace: boolean } | { readonly folder: string };

async function compileInTime(job: Progress, test: TestFile): Promise<CompiledHlsl | null> {
  const late = new AbortController();
  const error = new UserError(`${test.file}: The compiler had not finished after ${COMPILE_SECONDS} s.`);
  const timer = setTimeout(() => late.abort(error), 1000 * COMPILE_SECONDS);
  const signal = AbortSignal.any([job.signal, late.signal]);
  return runTask({ signal, progress: () => job.progress('Compiling') }, 'compileTest', test).finally(() =>
    clearTimeout(timer),
  );
}

export async function recordPipelineTest(
  job: Progress,
  file: string,
  where: TestOutput,
): Promise<{ trace: string; report: TestReport }> {
  const test = { file, text: readText(file) };
  const wanted = 'path' in where ? resolve(where.path) : undefined;
  const replaces = 'path' in where && where.replace;
  if (wanted === resolve(file)) throw new UserError('The trace cannot replace the test.');
  if (wanted && replaces) checkReplaceable(wanted);
  else if (wanted) claim(wanted);
  const beside = 'path' in where ? dirname(resolve(where.path)) : where.folder;
  // What is to be replaced stays until its replacement is whole.
  const output = wanted && !replaces ? wanted : claimUnused(beside, basename(file, extname(file)));
  let folder: string | undefined;
  try {
    folder = makeTemporaryFolder();
    const hlsl = await compileInTime(job, test);
    const report = await runTask(job, 'runTest', { ...test, hlsl, folder, output, settings: replaySettings.parse({}) });
    renameSync(output, wanted ?? output);
    return { trace: wanted ?? output, report };
  } catch (error) {
    rmSync(output, { force: true });
    throw error instanceof Interrupted ? new UserError(`The test ended early: ${error.message}`) : error;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
