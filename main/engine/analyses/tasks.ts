import { SMALL_YOUNG_HEAP } from '../../host/system.ts';
import { taskRunner } from '../kernel-process/run-task.ts';
import type { AnalysisTasks } from './analysis.worker.ts';

export const runAnalysis = taskRunner<AnalysisTasks>('analysis', SMALL_YOUNG_HEAP);
