import { resolve } from 'node:path';
import { findTest } from '../../analysis/pipeline-test.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { recordingsFolder } from '../paths.ts';
import { recordPipelineTest } from './record-test.ts';

export function pipelineHandlers(kit: HandlerKit): Handlers<'recordTest' | 'getTest'> {
  return {
    recordTest: kit.job('recordTest', async (job, { path, folder }) => {
      const { trace } = await recordPipelineTest(job, resolve(folder, path), { folder: recordingsFolder() });
      return trace;
    }),
    getTest: kit.query(({ trace }) => findTest(trace)),
  };
}
