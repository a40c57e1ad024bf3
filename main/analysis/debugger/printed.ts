/** Runs the launches whose kernels print, and keeps their lines. */
import { UserError } from '../../../shared/errors.ts';
import type { KernelPrints, PrintedLine, PrintRequest } from '../../../shared/kernel-prints.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { ShaderError } from '../../ir/error.ts';
import { locate } from '../../ir/source.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import type { Observer, Print } from '../../simulator/flavour.ts';
import { KernelFault, type LaunchSetup } from '../../simulator/launch-run.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, getLaunch, type LaunchCommand } from '../../trace/commands.ts';
import { canPrint } from '../../trace/launch-memory.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { outputOf, prepare, sourcesOf } from '../execution/prepare.ts';
import { requireIndex, Trial } from '../execution/trial.ts';
import { Pace, type Progress } from '../pace.ts';
import { printedText } from './printf.ts';
import { StepCounts } from './step-counts.ts';

class Listener {
  readonly lines: PrintedLine[] = [];
  readonly problems: KernelPrints['problems'][number][] = [];
  omitted = 0;

  constructor(
    private readonly request: PrintRequest,
    private readonly pace: Pace,
  ) {}

  /** Gives what the launch left, if all of it ran. */
  hear(launch: number, trialOf: () => Trial): LaunchSetup | null {
    const heard: [workgroup: number, thread: number, line: PrintedLine][] = [];
    try {
      return this.run(launch, trialOf(), heard);
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      this.problems.push({ launch, message: `Launch ${launch} did not run to its end: ${error.message}.` });
      return null;
    } finally {
      for (const [, , line] of heard.sort((a, b) => a[0] - b[0] || a[1] - b[1])) this.lines.push(line);
    }
  }

  private run(launch: number, trial: Trial, heard: [number, number, PrintedLine][]): LaunchSetup | null {
    const { workgroup, local, limit, seed } = this.request;
    const [{ grid }, { workgroupSize, source }] = [trial.inputs, trial.program.kernel];
    const chosen = workgroup && [requireIndex(grid, workgroup, 'workgroup')];
    const onlyThread = local && requireIndex(workgroupSize, local, 'local thread');
    const counts = new StepCounts(workgroupSize, 1);
    const observer: Observer = {
      enter: (entered) => counts.enter(entered),
      wantsValues(_, thread) {
        (counts.current[thread] as number)++;
        return false;
      },
      print: (id, thread, values) => {
        if (thread !== (onlyThread ?? thread)) return;
        if (this.lines.length + heard.length === limit) return void this.omitted++;
        const [print, index] = [run.compiled.prints[id] as Print, run.current?.index ?? 0];
        const line = {
          launch,
          thread: { workgroup: coordinatesOf(index, grid), local: coordinatesOf(thread, workgroupSize) },
          step: (counts.current[thread] as number) - 1,
          line: locate(source, print.span.start).line,
          text: printedText(print, values),
        };
        heard.push([index, thread, line]);
      },
    };
    const run = trial.start({ seed, chosen, observer, flavour: { observesSteps: true, observesPrints: true } });
    run.run(() => this.pace.tick() || true);
    return chosen ? null : run.setup;
  }
}

/** Gives how many launches can print, and how many of those the limit left out. */
async function hearAll(catalog: Catalog, request: PrintRequest, listener: Listener, pace: Pace): Promise<number[]> {
  const { run, workLimit, limit, workgroup, local } = request;
  if (workgroup ?? local) throw new UserError('A workgroup or a thread belongs to one launch, so give that too.');
  const commands = [...commandsOf(catalog.trace, run)];
  const left = new Set(commands.filter((command) => canPrint(catalog, command)));
  const [launches, sources] = [left.size, sourcesOf(catalog, run, commands, left)];
  const subgroupSize = request.subgroupSize ?? subgroupSizeFor(catalog, run);
  const limits = { subgroupSize, workLimit, budget: Infinity, tick: () => void pace.tick() };
  const inputs = new LaunchInputs(catalog, run, lastPositions(catalog, run));
  const hear = (command: LaunchCommand): LaunchSetup | null =>
    listener.hear(command.launch, () => {
      const program = loweredProgram(catalog, command.operation.kernel);
      if (program instanceof ShaderError) throw new KernelFault(program.message);
      return new Trial(inputs.setUp(command, program), limits);
    });
  for (const command of commands) {
    if (left.size === 0 || listener.lines.length === limit) break;
    await pace.step('Running the launches that print', 1 - left.size / launches);
    const launch = command as LaunchCommand;
    if (left.delete(command)) inputs.pass(command, hear(launch));
    else inputs.pass(command, sources.has(command) ? outputOf(catalog, inputs, launch, limits) : null);
  }
  return [launches, left.size];
}

async function hearOne(catalog: Catalog, request: PrintRequest, listener: Listener, pace: Pace): Promise<number[]> {
  const { run, launch = 0 } = request;
  if (!canPrint(catalog, getLaunch(catalog.trace, run, launch))) return [];
  const { trial } = await prepare(catalog, { ...request, launch }, pace);
  await pace.step('Running the launch');
  listener.hear(launch, () => trial);
  return [1];
}

export async function listPrinted(catalog: Catalog, request: PrintRequest, job: Progress): Promise<KernelPrints> {
  const pace = new Pace(job);
  const listener = new Listener(request, pace);
  const hear = request.launch === undefined ? hearAll : hearOne;
  const [launches = 0, omittedLaunches = 0] = await hear(catalog, request, listener, pace);
  const { lines, omitted, problems } = listener;
  return { run: request.run, lines, launches, omitted, omittedLaunches, problems };
}
