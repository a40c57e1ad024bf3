/** Steps through one thread. A launch runs the same way each time, so going back is running it again. */
import type { DebugRequest, SoughtStep, Statement, ThreadRun } from '../../../shared/debugger.ts';
import type { SourceStep } from '../../simulator/flavour.ts';
import type { ThreadId } from '../../simulator/host.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import type { Kernel } from '../../ir/ir.ts';
import { locate } from '../../ir/source.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { requireIndex, type Trial } from '../execution/trial.ts';
import { Pace, type Progress } from '../pace.ts';
import { follow } from './follower.ts';
import { cannotRun, prepare, type Prepared } from '../execution/prepare.ts';
import { WindowRecorder } from './window-recorder.ts';

export { listPrinted } from './printed.ts';
export { watch } from './watch.ts';
export { findWriters } from './writers.ts';

function statementOf({ source, functions }: Kernel, { span, depth }: SourceStep): Statement {
  const inside = functions.find((candidate) => candidate.span.start <= span.start && span.end <= candidate.span.end);
  const { line, column } = locate(source, span.start);
  return { line, column, length: span.end - span.start, depth, function: inside?.name ?? '' };
}

function seek(trial: Trial, thread: ThreadId, request: DebugRequest, sought: SoughtStep): number | null {
  const { lineStarts } = trial.program.kernel.source;
  const [lineStart = Infinity, lineEnd = Infinity] = [lineStarts[sought.line - 1], lineStarts[sought.line]];
  /** By depth, the step of the statement that is running. */
  const running: number[] = [];
  let atLine: number | null = null;
  let exact: number | null = null;
  follow(trial, thread, request, {
    step(number, { span, depth }) {
      running[depth] = number;
      if (span.start >= lineStart && span.start < lineEnd) atLine ??= number;
      return exact === null ? false : 'stop';
    },
    effect(line, depth, describe) {
      const current = running[depth] ?? 0;
      const isAtLine = line === sought.line;
      // The statement may have begun on an earlier line.
      if (isAtLine) atLine ??= current;
      else if (sought.outOfBounds === undefined) return;
      const effect = describe();
      if (effect.kind === 'out-of-bounds' && effect.variable === sought.outOfBounds) exact ??= current;
      if (isAtLine && 'element' in effect && isWithin(effect.element, sought.element)) exact ??= current;
    },
  });
  return exact ?? atLine;
}

/** A race names a whole vector, of which an access may touch one component. */
function isWithin(element: string, whole: string | undefined): boolean {
  return whole !== undefined && `${element}.`.startsWith(`${whole}.`);
}

function run(catalog: Catalog, { command, trial, hasComputedInputs }: Prepared, request: DebugRequest): ThreadRun {
  const { program, inputs } = trial;
  const { kernel } = program;
  const thread = {
    workgroup: requireIndex(inputs.grid, request.thread.workgroup, 'workgroup'),
    thread: requireIndex(kernel.workgroupSize, request.thread.local, 'local thread'),
  };
  const step = typeof request.at === 'number' ? request.at : seek(trial, thread, request, request.at);
  const recorder = new WindowRecorder(program, thread.thread, step ?? 0, request.withPath);
  const followed = follow(trial, thread, request, recorder);
  const { steps, cutShort } = followed;
  if (step !== null && step >= steps.length)
    return run(catalog, { command, trial, hasComputedInputs }, { ...request, at: steps.length - 1 });

  const path = {
    kernel: kernelName(catalog, command.operation.kernel),
    code: kernel.source.code,
    grid: inputs.grid,
    workgroupSize: kernel.workgroupSize,
    subgroupSize: followed.run.subgroupSize,
    hasComputedInputs,
    statements: followed.run.compiled.steps.map((statement) => statementOf(kernel, statement)),
    steps,
    cutShort,
    cells: recorder.memory.cells.map(({ name }) => name),
  };
  return { path: request.withPath ? path : null, step, window: recorder.window };
}

export async function debugThread(catalog: Catalog, request: DebugRequest, job: Progress): Promise<ThreadRun> {
  const pace = new Pace(job);
  const prepared = await prepare(catalog, request, pace);
  await pace.step('Running the workgroup');
  try {
    return run(catalog, prepared, request);
  } catch (error) {
    throw error instanceof KernelFault ? cannotRun(request.launch, error) : error;
  }
}
