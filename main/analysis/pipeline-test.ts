import type { TestReport } from '../../shared/pipeline.ts';
import { listObjects } from '../trace/objects.ts';
import type { Trace } from '../trace/trace.ts';

/** The pipeline test that a trace was made from, if it was. */
export function findTest(trace: Trace): TestReport | null {
  return listObjects<{ test?: TestReport }>(trace, 'shader', 0, 1)[0]?.descriptor.test ?? null;
}
