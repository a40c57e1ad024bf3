/** Which test of a test runner's made a call. */
import type { CallSite, Frame } from './model.ts';

/** A stack under a runner has one frame with a `test`: the test's body, or without a line its file. */
export interface StackFrame extends Frame {
  readonly test?: string;
}

export interface TestRef {
  /** With its suites' names, as its runner spells them. */
  readonly name: string;
  readonly frame: Frame;
}

export function testOf(site: CallSite | null): TestRef | undefined {
  const stack: readonly StackFrame[] = site?.stack ?? [];
  const { test: name, ...frame } = stack.find(({ test }) => test !== undefined) ?? {};
  return name === undefined ? undefined : { name, frame: frame as Frame };
}

/** Tests in different files may share a name. */
export function testKey({ name, frame }: TestRef): string {
  return `${frame.file}\n${name}`;
}
