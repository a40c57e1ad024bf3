/** Whether each of some launches leaves the same output in other orders of its threads. */
import { ShaderError } from '../../ir/error.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { DEFAULT_WORK_LIMIT, USUAL_SUBGROUP_SIZE } from '../../../shared/replay.ts';
import { nameWithPath } from '../../../shared/format.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, type LaunchCommand } from '../../trace/commands.ts';
import { getRun } from '../../trace/runs.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { outputOf } from '../execution/prepare.ts';
import { realDifference } from '../execution/rounding.ts';
import { Trial } from '../execution/trial.ts';
import { Pace, type Progress } from '../pace.ts';

/** Beside the forward order at the usual size: backward, and two at random. */
const VARIATIONS = [
  { seed: 2, subgroupSize: 4 },
  { seed: 3, subgroupSize: 16 },
  { seed: 4, subgroupSize: 128 },
];

export interface ScheduleOutcome {
  /** One for each schedule. */
  readonly subgroupSizes: readonly number[];
  /** Floats that were added atomically, or values that were appended, came out in another order. */
  readonly isExact: boolean;
  /** The first launch that differs or cannot be run, as a clause. */
  readonly problem: string | null;
}

export interface ScheduleRequest {
  readonly run: number;
  readonly launches: readonly number[];
}

export async function trySchedules(
  catalog: Catalog,
  { run, launches }: ScheduleRequest,
  job: Progress,
): Promise<ScheduleOutcome> {
  const wanted = new Set(launches);
  const pace = new Pace(job);
  const inputs = new LaunchInputs(catalog, run, lastPositions(catalog, run));
  const { launches: total, withoutContents } = getRun(catalog.trace, run);
  const tick = (): void => void pace.tick();
  const limits = { subgroupSize: USUAL_SUBGROUP_SIZE, workLimit: DEFAULT_WORK_LIMIT, budget: Infinity, tick };
  const subgroupSizes = [limits, ...VARIATIONS].map(({ subgroupSize }) => subgroupSize).sort((a, b) => a - b);
  const outcome = { subgroupSizes, isExact: true, problem: null as string | null };

  const compare = (command: LaunchCommand): LaunchRun => {
    const program = loweredProgram(catalog, command.operation.kernel);
    if (program instanceof ShaderError) throw new KernelFault(program.message);
    const trial = new Trial(inputs.setUp(command, program), limits);
    const usual = trial.run();
    outcome.subgroupSizes = subgroupSizes.map((size) => program.kernel.subgroupSize ?? size);
    for (const variation of VARIATIONS) {
      const other = trial.vary(usual, variation);
      const how = `in another order, with subgroups of ${program.kernel.subgroupSize ?? variation.subgroupSize}`;
      if (!other) throw new KernelFault(`it does not end ${how}`);
      outcome.isExact &&= !trial.firstDifference(usual, other);
      const { memory, example } = realDifference(trial, usual, other) ?? {};
      if (example)
        throw new KernelFault(
          `${nameWithPath(memory?.variable?.name, example.path)} is ${example.left}, but ${example.right} ${how}`,
        );
    }
    return usual;
  };

  for (const command of commandsOf(catalog.trace, run)) {
    const { operation, status, launch } = command;
    if (operation.kind !== 'launch' || status !== 'ran') {
      inputs.pass(command);
      continue;
    }
    await pace.step('Trying other schedules', (launch ?? 0) / total);
    const feedsLater =
      withoutContents > 0 || catalog.uses(operation).some(({ range, access }) => !range && access !== 'read');
    try {
      if (wanted.has(launch as number)) inputs.pass(command, compare(command as LaunchCommand).setup);
      else inputs.pass(command, feedsLater ? outputOf(catalog, inputs, command as LaunchCommand, limits) : null);
    } catch (error) {
      if (error instanceof KernelFault) return { ...outcome, problem: `in launch ${launch}, ${error.message}` };
      throw error;
    }
  }
  return outcome;
}
