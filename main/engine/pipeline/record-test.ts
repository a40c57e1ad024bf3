/** Runs a pipeline test into a new trace. */
import { rmSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import { replaySettings } from '../../../shared/replay.ts';
import type { Progress } from '../../analysis/pace.ts';
import { backendsFor } from '../drivers.ts';
import { DRIVER_NAME } from '../../drivers/webgpu/name.ts';
import type { Translation } from '../../languages/translation.ts';
import { makeTemporaryFolder } from '../../host/paths.ts';
import { isSameFile, openOutput, writeNewTrace, type Destination } from '../../recording/output-file.ts';
import { Interrupted, taskRunner } from '../kernel-process/run-task.ts';
import { readText } from '../../host/text-file.ts';
import type { PipelineTasks } from './pipeline.worker.ts';
import type { TestFile } from './run-test.ts';

/** The largest tests of the suite take about a second. */
const COMPILE_SECONDS = 60;

const runTask = taskRunner<PipelineTasks>('pipeline');

async function compileInTime(job: Progress, test: TestFile): Promise<Translation | null> {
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
  where: Destination,
): Promise<{ trace: string; report: TestReport }> {
  const test = { file, text: readText(file) };
  if ('path' in where && isSameFile(where.path, file)) throw new UserError('The trace cannot replace the test.');
  const folder = makeTemporaryFolder();
  try {
    const trace = openOutput(where, basename(file, extname(file)));
    const report = await writeNewTrace(trace, async (output) => {
      const translation = await compileInTime(job, test);
      const request = { ...test, translation, folder, output, settings: replaySettings.parse({}) };
      return runTask(job, 'runTest', request, backendsFor({ name: DRIVER_NAME })[0]);
    });
    return { trace: trace.path, report };
  } catch (error) {
    throw error instanceof Interrupted ? new UserError(`The test ended early: ${error.message}`) : error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
