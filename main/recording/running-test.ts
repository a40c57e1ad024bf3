/** The test that made a call. A trace keeps its name on that frame of the call's stack which is the test's own. */
import type { Frame } from '../../shared/model.ts';
import type { StackFrame } from '../../shared/tests.ts';

export interface RunningTest {
  /** With its suites' names, as its runner spells them. */
  readonly name: string;
  /** Absolute, or relative to the runner's root. */
  readonly file: string | undefined;
}

/** From the value of PYTEST_CURRENT_TEST, such as `tests/test_sort.py::TestSort::test_odd[3] (call)`. */
export function pytestTest(variable: string | null | undefined): RunningTest | undefined {
  const [, file, name] = /^(.*?)::(.+) \((?:setup|call|teardown)\)$/s.exec(variable ?? '') ?? [];
  return name ? { name, file } : undefined;
}

/** A stack that does not reach the test's file gets a frame for it, which has no line. */
export function withTest(stack: readonly Frame[], test: RunningTest | undefined): readonly StackFrame[] {
  if (!test) return stack;
  const { name, file = '' } = test;
  const isInFile = (frame: Frame | undefined): boolean => `/${frame?.file}`.endsWith(`/${file}`);
  // Of calls within the file, the outermost is the test's body and the others are its helpers.
  const own = stack.findIndex((frame, i) => isInFile(frame) && !isInFile(stack[i + 1]));
  if (own < 0) return [...stack, { file, line: 0, column: 0, function: '', test: name }];
  return stack.map((frame, i) => (i === own ? { ...frame, test: name } : frame));
}
