import { serveTasks, type Tasks } from '../kernel-process/serve-tasks.ts';
import { compileTest, runTest, type TestFile } from './run-test.ts';

const TASKS = { compileTest: (_session, test: TestFile) => compileTest(test), runTest } satisfies Tasks;
export type PipelineTasks = typeof TASKS;
serveTasks(TASKS);
