import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isTestFile } from '../../../shared/pipeline.ts';
import type { Progress } from '../../analysis/pace.ts';
import { findTest } from '../../analysis/pipeline-test.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { recordingsFolder } from '../../host/paths.ts';
import { recordPipelineTest } from './record-test.ts';

/** A command that is only the path of a test never reaches the shell. `node app.test` is not one. */
export function testNamedBy(command: string, folder: string): string | undefined {
  const quoted = /^(["'])([^"']*)\1$/.exec(command)?.[2];
  const path = resolve(folder, quoted ?? command);
  const isOneWord = quoted !== undefined || !/\s/.test(command);
  return isTestFile(path) && (isOneWord || existsSync(path)) ? path : undefined;
}

export async function recordTestJob(job: Progress, file: string, output?: string): Promise<string> {
  const where = output ? { path: output, replace: false } : { folder: recordingsFolder() };
  return (await recordPipelineTest(job, file, where)).trace;
}

export function pipelineHandlers(kit: HandlerKit): Handlers<'recordTest' | 'getTest'> {
  return {
    recordTest: kit.job('recordTest', (job, { path }) => recordTestJob(job, resolve(path))),
    getTest: kit.query(({ trace }) => findTest(trace)),
  };
}
