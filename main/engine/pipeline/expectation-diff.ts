/** An expectation's two buffers as the test's file lays them out, so without the padding that the kernel needs. */
import { UserError } from '../../../shared/errors.ts';
import type { Moment } from '../../../shared/model.ts';
import type { Packing, TestReport } from '../../../shared/pipeline.ts';
import { between, endOf } from '../../../shared/ranges.ts';
import type { BufferDiff, Side } from '../../analysis/buffers/buffer-diff.ts';
import { bufferAt } from '../../analysis/buffers/moments.ts';
import { findTest } from '../../analysis/pipeline-test.ts';
import { deviceOffset, toHost } from '../../formats/pipeline/repacking.ts';
import { agreesAt } from '../../formats/pipeline/rules.ts';
import { parseTest, type TestBuffer, type TestResult } from '../../formats/pipeline/test-file.ts';
import type { Catalog } from '../../trace/catalog.ts';

type Judged = Omit<BufferDiff, 'rows'>;

/** Each page of rows asks again. */
const opened = new WeakMap<Catalog, { readonly key: string; readonly diff: Judged }>();

function sideInFile(catalog: Catalog, id: number, moment: Moment, buffer: TestBuffer, packing: Packing | null): Side {
  const stored = bufferAt(catalog.trace, id, moment);
  const whole = { offset: 0, size: catalog.bufferSize(id) };
  const { bytes: onDevice, missing } = stored.read(whole);
  const bytes = packing ? toHost(packing, onDevice, buffer.bytes) : onDevice.subarray(0, buffer.bytes.length);
  const end = missing.length > 0 ? 0 : bytes.length;
  return {
    read(range) {
      const part = new Uint8Array(range.size);
      part.set(bytes.subarray(range.offset, endOf(range)));
      return { bytes: part, missing: endOf(range) > end ? [between(Math.max(end, range.offset), endOf(range))] : [] };
    },
    provenance: () => stored.provenance(whole),
  };
}

function open(catalog: Catalog, report: TestReport | null, index: number, moment: Moment): Judged {
  const { actual, expected, scalar, packings } = report?.expectations[index] ?? {};
  if (!report || !actual || !expected || !scalar || !packings)
    throw new UserError(`${catalog.trace.path} has no expectation ${index}.`);
  const result = parseTest(report.text).results[index] as TestResult;
  const sizes = { left: result.actual.bytes.length, right: result.expected.bytes.length };
  const packing = packings.actual;
  return {
    range: { offset: 0, size: Math.max(sizes.left, sizes.right) },
    left: sideInFile(catalog, actual.id, moment, result.actual, packing),
    right: sideInFile(catalog, expected.id, moment, result.expected, packings.expected),
    rule: {
      sizes,
      scalar,
      agrees: (left, right, offset) => agreesAt(result, left, right, offset),
      storedAt(range) {
        if (endOf(range) > sizes.left) return null;
        if (!packing) return range.offset;
        const start = deviceOffset(packing, range.offset);
        return deviceOffset(packing, endOf(range) - 1) === start + range.size - 1 ? start : null;
      },
    },
  };
}

export function expectationDiff(catalog: Catalog, index: number, moment: Moment): Judged {
  const key = JSON.stringify([index, moment]);
  const known = opened.get(catalog);
  const diff = known?.key === key ? known.diff : open(catalog, findTest(catalog.trace), index, moment);
  opened.set(catalog, { key, diff });
  return diff;
}
