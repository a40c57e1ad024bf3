import { taskRunner } from '../kernel-process/run-task.ts';
import type { ReplayTasks } from './replay.worker.ts';

export const runReplayTask = taskRunner<ReplayTasks>('replay');
