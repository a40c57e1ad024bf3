/** Runs a launch, and notes an expression each time that a thread comes to a line. */
import type { DataType } from '../../../shared/data-type.ts';
import { UserError } from '../../../shared/errors.ts';
import type { Watched, WatchedValue, WatchRequest } from '../../../shared/watch.ts';
import type { Kernel } from '../../ir/ir.ts';
import { lowerKernel } from '../../ir/lowered/lower.ts';
import { everyInstruction, type Program, type Scope } from '../../ir/lowered/program.ts';
import { holdsSpan, isSameSpan, locate } from '../../ir/source.ts';
import { languageOf } from '../../languages/languages.ts';
import { CannotRewrite, type WatchPoint } from '../../languages/rewriter.ts';
import type { Observer, SourceStep } from '../../simulator/flavour.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import { undefinedMemories } from '../../simulator/leftovers.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Catalog, KernelSource } from '../../trace/catalog.ts';
import { cannotRun, prepare } from '../execution/prepare.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { countChosen, requireIndex, type Trial } from '../execution/trial.ts';
import { Pace, type Progress } from '../pace.ts';
import { sourcesIn } from './locals.ts';
import { StepCounts } from './step-counts.ts';
import { formatValue, jsonOf, type ScalarSource } from './values.ts';

function named({ scope: innermost }: SourceStep, name: string): Scope | undefined {
  for (let scope = innermost; scope; scope = scope.outer) if (scope.name === name) return scope;
  return undefined;
}

/** Where the code cannot be added to, a local's name can still be looked up. */
function pointByName(program: Program, { line, expression, condition }: WatchRequest): WatchPoint {
  const { kernel } = program;
  const name = expression.trim();
  if (condition !== undefined || !/^\w+$/.test(name))
    throw new CannotRewrite('in HLSL, only the name of a local can be watched, with no condition');
  const steps = [...everyInstruction(program.body)].filter((instruction) => instruction.op === 'step');
  const atLine = steps.filter(({ span }) => locate(kernel.source, span.start).line === line);
  if (atLine.length === 0) throw new CannotRewrite(`no statement of this kernel starts at line ${line}`);
  const stop = atLine.find((step) => named(step, name))?.span;
  if (!stop) throw new CannotRewrite(`no local is called ${name} before line ${line}`);
  return { kernel, name, side: 'before', stop, added: { start: 0, end: 0 } };
}

async function pointFor(catalog: Catalog, id: number, program: Program, request: WatchRequest): Promise<WatchPoint> {
  const source = catalog.kernel(id) as KernelSource;
  const code = catalog.module(source.module);
  const rewriter = await languageOf(code).loadRewriter?.();
  try {
    return rewriter?.withWatch(code, program.kernel, source, request) ?? pointByName(program, request);
  } catch (error) {
    if (!(error instanceof CannotRewrite)) throw error;
    throw new UserError(`Cannot watch \`${request.expression}\` at line ${request.line}: ${error.message}.`);
  }
}

class Watcher implements Observer {
  readonly values: (WatchedValue & { readonly order: readonly number[] })[] = [];
  omitted = 0;
  type: string | null = null;
  run!: LaunchRun;
  private workgroup!: Workgroup;
  private straysBefore = 0;
  /** By thread: its steps in the unchanged kernel, and the depth of the added code while that runs. */
  private readonly counts: StepCounts;

  constructor(
    private readonly trial: Trial,
    private readonly point: WatchPoint,
    private readonly limit: number,
    private readonly onlyThread: number | undefined,
  ) {
    this.counts = new StepCounts(this.kernel.workgroupSize, 2);
  }

  private get kernel(): Kernel {
    return this.trial.program.kernel;
  }

  enter(workgroup: Workgroup): void {
    this.counts.enter((this.workgroup = workgroup));
  }

  wantsValues(id: number, thread: number): boolean {
    if (thread !== (this.onlyThread ?? thread)) return false;
    const [counts, { point }] = [this.counts.current, this];
    const step = this.run.compiled.steps[id] as SourceStep;
    const addedAt = counts[2 * thread + 1] as number;
    if (holdsSpan(point.added, step.span)) counts[2 * thread + 1] = step.depth + 1;
    else if (addedAt === 0 || step.depth < addedAt) {
      (counts[2 * thread] as number)++;
      counts[2 * thread + 1] = 0;
    }
    if (holdsSpan(point.added, step.span) && !isSameSpan(step.span, point.stop))
      this.straysBefore = this.run.host.strayCount;
    if (!isSameSpan(step.span, point.stop) || !named(step, point.name)) return false;
    if (this.values.length < this.limit) return true;
    this.omitted++;
    return false;
  }

  step: Observer['step'] = (id, thread, registers) => {
    const { workgroup, point } = this;
    const at = this.run.compiled.steps[id] as SourceStep;
    const scope = named(at, point.name) as Scope;
    const type = scope.type as DataType;
    const shown = <T>(write: (type: DataType, source: ScalarSource) => T): T | string => {
      const source = sourcesIn(at, registers, workgroup, thread).get(scope) ?? '';
      return typeof source === 'string' ? source : write(type, source);
    };
    const step = (this.counts.current[2 * thread] as number) - Number(!holdsSpan(point.added, at.span));
    const isStray = holdsSpan(point.added, at.span) && this.run.host.strayCount > this.straysBefore;
    this.type = type.name;
    this.values.push({
      order: [workgroup.index, thread, step],
      thread: {
        workgroup: coordinatesOf(workgroup.index, this.trial.inputs.grid),
        local: coordinatesOf(thread, this.kernel.workgroupSize),
      },
      step,
      value: isStray ? null : shown(jsonOf),
      text: isStray ? 'out of bounds' : shown(formatValue),
    });
  };
}

export async function watch(catalog: Catalog, request: WatchRequest, job: Progress): Promise<Watched> {
  const pace = new Pace(job);
  const prepared = await prepare(catalog, request, pace);
  const point = await pointFor(catalog, prepared.command.operation.kernel, prepared.trial.program, request);
  let trial: Trial;
  try {
    trial = prepared.trialOf(lowerKernel(point.kernel));
  } catch (error) {
    throw error instanceof KernelFault ? cannotRun(request.launch, error) : error;
  }
  const { workgroup, local, limit, seed } = request;
  const chosen = workgroup && [requireIndex(trial.inputs.grid, workgroup, 'workgroup')];
  const onlyThread = local && requireIndex(point.kernel.workgroupSize, local, 'local thread');
  const observer = new Watcher(trial, point, limit, onlyThread);
  const flavour = { observesSteps: true, tracked: undefinedMemories(trial.inputs) };
  const run = trial.start({ seed, chosen, observer, flavour });
  observer.run = run;

  let cutShort: string | null = null;
  pace.follow(() => run.finished / countChosen({ ...trial.inputs, chosen }));
  await pace.step('Running the launch');
  try {
    run.run(() => pace.tick() || true);
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
    cutShort = `The launch stopped early: ${error.message}.`;
  }
  const values = observer.values
    .sort((a, b) => a.order.map((part, i) => part - (b.order[i] as number)).find(Boolean) ?? 0)
    .map(({ thread, step, value, text }) => ({ thread, step, value, text }));
  return { side: point.side, type: observer.type, values, omitted: observer.omitted, cutShort };
}
