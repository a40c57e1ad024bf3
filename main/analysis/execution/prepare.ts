/** Readies one launch of a run to run on the CPU. */
import type { CpuRequest } from '../../../shared/debugger.ts';
import { UserError } from '../../../shared/errors.ts';
import { KernelFault, type LaunchSetup } from '../../simulator/launch-run.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { commandsOf, getLaunch, type LaunchCommand } from '../../trace/commands.ts';
import type { Command } from '../../trace/operations.ts';
import { getRun } from '../../trace/runs.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { LaunchInputs, MissingInput } from './launch-inputs.ts';
import { Trial, type TrialLimits } from './trial.ts';
import type { Pace } from '../pace.ts';

export interface Prepared {
  readonly command: LaunchCommand;
  readonly trial: Trial;
  /** Earlier launches had to run on the CPU. */
  readonly hasComputedInputs: boolean;
}

export interface Adaptable extends Prepared {
  /** The same launch with other code. @throws KernelFault */
  trialOf(program: Program): Trial;
}

/** The launches whose output a wanted one may read, where that output is not in the trace. `commands` are in order. */
export function sourcesOf(
  catalog: Catalog,
  run: number,
  commands: readonly Command[],
  wanted: ReadonlySet<Command>,
): Set<Command> {
  const lacksContents = getRun(catalog.trace, run).withoutContents > 0;
  const needed = new Set<number>();
  const need = ({ operation }: Command): void => {
    for (const { resource, range } of catalog.uses(operation)) if (lacksContents || !range) needed.add(resource);
  };
  const sources = new Set<Command>();
  for (const other of commands.toReversed()) {
    const uses = other.status === 'ran' ? catalog.uses(other.operation) : [];
    const isSource = uses.some(({ resource, access }) => access !== 'read' && needed.has(resource));
    if (isSource || wanted.has(other)) need(other);
    if (isSource && other.launch !== null) sources.add(other);
  }
  return sources;
}

/** Null if it cannot be run, which leaves what it writes unknown. */
export function outputOf(
  catalog: Catalog,
  inputs: LaunchInputs,
  command: LaunchCommand,
  limits: TrialLimits,
): LaunchSetup | null {
  const program = loweredProgram(catalog, command.operation.kernel);
  try {
    return program instanceof ShaderError ? null : new Trial(inputs.setUp(command, program), limits).run().setup;
  } catch (error) {
    if (error instanceof KernelFault) return null;
    throw error;
  }
}

/** @throws UserError that says why the launch cannot be run. */
export async function prepare(catalog: Catalog, request: Omit<CpuRequest, 'seed'>, pace: Pace): Promise<Adaptable> {
  const { run, launch, workLimit } = request;
  const command = getLaunch(catalog.trace, run, launch);
  if (command.status !== 'ran')
    throw new UserError(`${catalog.api.title} ${command.status} launch ${launch}, so no thread of it ran.`);
  const program = loweredProgram(catalog, command.operation.kernel);
  if (program instanceof ShaderError)
    throw new UserError(`Kernelscope cannot run the shader of launch ${launch}: ${program.message}.`);

  const subgroupSize = request.subgroupSize ?? subgroupSizeFor(catalog, run);
  const limits = { subgroupSize, workLimit, budget: Infinity, tick: () => void pace.tick() };
  // Nothing is let go early, so no pass over the whole trace is needed.
  const inputs = new LaunchInputs(catalog, run, new Map());
  const trialOf = (code: Program): Trial => new Trial(inputs.setUp(command, code), limits);
  const attempt = (hasComputedInputs: boolean): Adaptable | KernelFault => {
    try {
      return { command, trial: trialOf(program), hasComputedInputs, trialOf };
    } catch (error) {
      if (error instanceof KernelFault) return error;
      throw error;
    }
  };

  // A texture that nothing has passed through `inputs` would read as zeros.
  let prepared = program.memories.some(({ space }) => space === 'texture') ? undefined : attempt(false);
  if (!prepared || prepared instanceof MissingInput) {
    const earlier = [...commandsOf(catalog.trace, run, 0, command.position)];
    const sources = sourcesOf(catalog, run, [...earlier, command], new Set([command]));
    for (const other of earlier) {
      await pace.step('Running the earlier launches', other.position / command.position);
      inputs.pass(other, sources.has(other) ? outputOf(catalog, inputs, other as LaunchCommand, limits) : null);
    }
    prepared = attempt(sources.size > 0);
  }
  if (prepared instanceof KernelFault) throw cannotRun(launch, prepared);
  return prepared;
}

export function cannotRun(launch: number, { message }: KernelFault): UserError {
  return new UserError(`Launch ${launch} could not be run on the CPU: ${message}.`);
}
