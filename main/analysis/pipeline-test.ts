import type { TestReport } from '../../shared/pipeline.ts';
import { findObject, listObjects } from '../trace/objects.ts';
import type { Trace } from '../trace/trace.ts';

/** The pipeline test that a trace was made from, if it was. A reduced trace has lost the buffers of expected values. */
export function findTest(trace: Trace): TestReport | null {
  const test = listObjects<{ test?: TestReport }>(trace, 'shader', 0, 1)[0]?.descriptor.test;
  const isWhole = test?.expectations.every(({ actual, expected }) =>
    [actual, expected].every(({ id }) => findObject(trace, id)),
  );
  return test && isWhole ? test : null;
}
