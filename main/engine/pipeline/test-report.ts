import type { ObjectRef } from '../../../shared/model.ts';
import type { Expectation, TestReport } from '../../../shared/pipeline.ts';
import { mismatchesOf } from '../../formats/pipeline/mismatches.ts';
import { deviceOffset, toHost } from '../../formats/pipeline/repacking.ts';
import { judge } from '../../formats/pipeline/rules.ts';
import { isMeantToFail } from '../../formats/pipeline/run-lines.ts';
import { hasCheckLines } from '../../formats/pipeline/sections.ts';
import type { TestBuffer, TestResult } from '../../formats/pipeline/test-file.ts';
import type { Output } from '../../replay/backend.ts';
import { onDevice, type TestPlan, TEST_API } from './test-trace.ts';

/** What ran a test in place of the adapter. */
export interface Fallback {
  readonly backend: string;
  readonly why: string;
}

/** In the layout of the test's file. */
function finalBytes(plan: TestPlan, outputs: readonly Output[], buffer: TestBuffer): Uint8Array {
  const { id, repacking, bytes } = onDevice(plan, buffer);
  const after = bytes.slice();
  for (const output of outputs) if (output.buffer === id) after.set(output.bytes, output.offset);
  return repacking ? toHost(repacking, after, buffer.bytes) : after.subarray(0, buffer.bytes.length);
}

export function reportOn(plan: TestPlan, outputs: readonly Output[], fallback: Fallback | null): TestReport {
  const { file, test, bound } = plan;
  const refOf = (buffer: TestBuffer): ObjectRef => ({ id: onDevice(plan, buffer).id, label: buffer.Name });
  const expectationOf = (result: TestResult): Expectation => {
    const { actual, expected } = result;
    const { repacking, bytes } = onDevice(plan, actual);
    const judged = judge(result, finalBytes(plan, outputs, actual), finalBytes(plan, outputs, expected));
    return {
      ...judged,
      actual: refOf(actual),
      expected: refOf(expected),
      size: Math.min(bytes.length, onDevice(plan, expected).bytes.length),
      packings: { actual: repacking, expected: onDevice(plan, expected).repacking },
      examples: judged.examples.map((each) =>
        repacking ? { ...each, offset: deviceOffset(repacking, each.offset) } : each,
      ),
    };
  };
  const expectations = test.results.map(expectationOf);
  const isWhole = expectations.length > 0 && !hasCheckLines(test.text);
  const mismatches = bound.flatMap((slot) => {
    const { name: variable, group, binding } = slot.declared;
    return mismatchesOf(slot, test.results).map(({ buffer, ...rest }) => ({
      ...rest,
      buffer: refOf(buffer),
      variable,
      slot: { group, binding },
    }));
  });
  return {
    file,
    text: test.text,
    language: test.language,
    backend: fallback?.backend ?? TEST_API,
    passed: expectations.every(({ passed }) => passed) && (isWhole || null),
    expectations,
    mismatches,
    remarks: [
      ...(fallback ? [`It ran on the ${fallback.backend} backend. ${fallback.why}`] : []),
      ...plan.remarks,
      ...(isMeantToFail(test.text)
        ? ['Its RUN line has `not`, so it is meant to fail. This verdict is not inverted.']
        : []),
    ],
  };
}
