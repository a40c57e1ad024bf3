/** Where each of the debugger's commands goes. */
import type { CellState, Statement, StepWindow, ThreadPath } from '../../shared/debugger.ts';

export type Steps = Pick<ThreadPath, 'statements' | 'steps'>;
export type Move = 'into' | 'over' | 'out' | 'continue';
export type Direction = 1 | -1;

export function statementAt({ statements, steps }: Steps, step: number): Statement {
  return statements[steps[step] as number] as Statement;
}

/** A line without a statement passes its breakpoint to the next that has one, but never to another function's. */
export function breakpointFor({ statements, code }: ThreadPath, clicked: number): number | undefined {
  const inOrder = statements.toSorted((a, b) => a.line - b.line);
  const next = inOrder.find(({ line }) => line >= clicked);
  if (!next || next.line === clicked) return next?.line;
  if (inOrder.findLast(({ line }) => line < clicked)?.function === next.function) return next.line;
  // It is its function's first statement, so the nearest line above that names the function declares it.
  const head = code
    .split('\n', next.line)
    .findLastIndex((text) => text.match(/[\p{ID_Continue}]+(?=\s*\()/gu)?.includes(next.function));
  return head >= 0 && head < clicked ? next.line : undefined;
}

/** Any move stops at a breakpoint, and at the thread's first or last step. */
export function destination(
  path: Steps,
  from: number,
  move: Move,
  direction: Direction,
  breakpoints: ReadonlySet<number>,
): number {
  const { depth } = statementAt(path, from);
  const deepest = { into: Infinity, over: depth, out: depth - 1, continue: -1 }[move];
  const end = direction > 0 ? path.steps.length - 1 : 0;
  let step = from;
  while (step !== end) {
    const statement = statementAt(path, (step += direction));
    if (statement.depth <= deepest || breakpoints.has(statement.line)) break;
  }
  return step;
}

/** The steps whose statements are running: outermost first, and last the step itself. */
export function callStack(path: Steps, step: number): number[] {
  const stack = [step];
  for (let earlier = step, { depth } = statementAt(path, step); depth > 0 && earlier > 0;) {
    const caller = statementAt(path, --earlier);
    if (caller.depth >= depth) continue;
    stack.unshift(earlier);
    depth = caller.depth;
  }
  return stack;
}

export function memoryAt({ from, steps, memory }: StepWindow, step: number): CellState[] {
  const cells = [...memory];
  for (const { written } of steps.slice(0, step - from + 1)) for (const state of written) cells[state.cell] = state;
  return cells;
}
