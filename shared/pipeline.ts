/** A pipeline test as its trace keeps it. docs/pipeline-tests.md has the file's format. */
import type { Scalar } from './data-type.ts';
import { formatCount, plural } from './format.ts';
import type { ObjectRef } from './model.ts';

export interface DifferingValue {
  readonly index: number;
  /** Into the trace's buffer. */
  readonly offset: number;
  readonly actual: string;
  readonly expected: string;
}

/** Where each scalar of an element lies in the test's file, and in the buffer of a kernel that needs padding. */
export interface Packing {
  readonly leaves: readonly { readonly size: number; readonly host: number; readonly device: number }[];
  readonly hostStride: number;
  readonly deviceStride: number;
}

/** One entry of `Results`, judged. */
export interface Expectation {
  readonly name: string;
  readonly line: number;
  /** Such as "exactly" or "within 2 ULP". */
  readonly rule: string;
  readonly actual: ObjectRef;
  readonly expected: ObjectRef;
  readonly scalar: Scalar;
  /** Of the trace's buffers, the bytes that both have. */
  readonly size: number;
  /** Null for a buffer that is laid out as in the file. Older traces do not say. */
  readonly packings?: Readonly<Record<'actual' | 'expected', Packing | null>>;
  readonly passed: boolean;
  readonly values: number;
  readonly expectedValues: number;
  readonly differing: number;
  /** The first few. */
  readonly examples: readonly DifferingValue[];
}

/** An entry of `Buffers` that disagrees with the shader's type for it. */
export interface DeclarationMismatch {
  readonly buffer: ObjectRef;
  readonly variable: string;
  readonly slot: { readonly group: number; readonly binding: number };
  readonly line: number;
  readonly message: string;
}

export interface TestReport {
  readonly file: string;
  /** The whole file, which every `line` counts in. */
  readonly text: string;
  readonly language: 'hlsl' | 'wgsl';
  readonly backend: string;
  /** Null when none failed, but there is none, or the test also has CHECK lines. */
  readonly passed: boolean | null;
  readonly expectations: readonly Expectation[];
  readonly mismatches: readonly DeclarationMismatch[];
  /** Such as why it ran on the cpu backend, and what was not checked. */
  readonly remarks: readonly string[];
}

export function isTestFile(path: string): boolean {
  return /\.test$/i.test(path);
}

export function describeExpectation(expectation: Expectation): string {
  const { actual, expected, rule, values, expectedValues, differing, passed } = expectation;
  if (passed) return `${actual.label} matches ${expected.label} ${rule}.`;
  if (values !== expectedValues)
    return `${actual.label} has ${plural(values, 'value')}, and ${expected.label} has ${formatCount(expectedValues)}.`;
  return `${actual.label} should match ${expected.label} ${rule}, and differs in ${formatCount(differing)} of ${plural(values, 'value')}.`;
}

export function describeVerdict({ passed, expectations }: Pick<TestReport, 'passed' | 'expectations'>): string {
  if (expectations.length === 0) return 'It ran, and nothing was checked: the test has no Results.';
  const met = expectations.filter((expectation) => expectation.passed).length;
  const verdict = passed === null ? 'Checked in part' : passed ? 'Passed' : 'Failed';
  return `${verdict}: ${met} of ${plural(expectations.length, 'expectation')} met.`;
}
