/** Whether each of some launches leaves the same output in other orders of its threads. */
import { ShaderError } from '../../ir/error.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { USUAL_SUBGROUP_SIZE } from '../../../shared/replay.ts';
import { nameWithPath } from '../../../shared/format.ts';
import type { LaunchRun, LaunchSetup } from '../../simulator/launch-run.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, getLaunch, type LaunchCommand } from '../../trace/commands.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { sourcesOf } from '../execution/prepare.ts';
import { realDifference } from '../execution/rounding.ts';
import { DEFAULT_SECONDS, Sampler, type Effort } from '../execution/sampling.ts';
import type { Trial } from '../execution/trial.ts';
import { Pace, type Progress } from '../pace.ts';

/** Beside the forward order at the usual size: backward, and two at random. */
const VARIATIONS = [
  { seed: 2, subgroupSize: 4 },
  { seed: 3, subgroupSize: 16 },
  { seed: 4, subgroupSize: 128 },
];
const SIZES_TRIED = [USUAL_SUBGROUP_SIZE, ...VARIATIONS.map(({ subgroupSize }) => subgroupSize)].sort((a, b) => a - b);
/** Of the check's time, for a kernel whose output no order can change. */
const SAMPLE_SHARE = 1 / 30;

export interface ScheduleOutcome {
  /** One for each schedule. */
  subgroupSizes: readonly number[];
  /** Floats that were added atomically, or values that were appended, came out in another order. */
  isExact: boolean;
  /** What was tried. It is less than all only if no order can change the output. */
  launches: number;
  wholeLaunches: number;
  workgroups: number;
  /** The first launch that differs or was not tried, in sentences. */
  problem: string | null;
}

export interface ScheduleRequest extends Effort {
  readonly run: number;
  /** In order. */
  readonly launches: readonly number[];
  /** By a check of all their workgroups. */
  readonly isRaceFree: boolean;
}

/** Runs a launch under each schedule, and adds to the outcome. Gives the run in the usual one. */
function tryOne(trial: Trial, launch: number, outcome: ScheduleOutcome): LaunchRun {
  const usual = trial.run({ subgroupSize: USUAL_SUBGROUP_SIZE });
  // Cut short, another order would run other workgroups.
  if (!usual.hasEnded) return usual;
  const sizeFor = (wanted: number): number => trial.program.kernel.subgroupSize ?? wanted;
  for (const variation of VARIATIONS) {
    const other = trial.vary(usual, variation);
    const { memory, example } = (other && realDifference(trial, usual, other)) ?? {};
    if (!other || example) {
      const what = example
        ? `${nameWithPath(memory?.variable?.name, example.path)} is ${example.left}, but ${example.right}`
        : 'it does not end';
      outcome.problem = `It does not hold under every schedule: in launch ${launch}, ${what} in another order, with subgroups of ${sizeFor(variation.subgroupSize)}.`;
      return usual;
    }
    outcome.isExact &&= !trial.firstDifference(usual, other);
  }
  outcome.subgroupSizes = SIZES_TRIED.map(sizeFor);
  outcome.launches++;
  outcome.wholeLaunches += Number(usual.isDone);
  outcome.workgroups += usual.finished;
  return usual;
}

function isBlindToOrder(catalog: Catalog, { operation }: LaunchCommand): boolean {
  const program = loweredProgram(catalog, operation.kernel);
  return !(program instanceof ShaderError) && !program.usesSubgroups && !program.sites.some(({ isAtomic }) => isAtomic);
}

export async function trySchedules(
  catalog: Catalog,
  request: ScheduleRequest,
  job: Progress,
): Promise<ScheduleOutcome> {
  const { run, launches, seconds = DEFAULT_SECONDS } = request;
  const pace = new Pace(job);
  const commands = [
    ...commandsOf(catalog.trace, run, 0, getLaunch(catalog.trace, run, launches.at(-1) ?? 0).position + 1),
  ];
  const numbers = new Set<number | null>(launches);
  const wanted = new Set(commands.filter(({ launch }) => numbers.has(launch)) as LaunchCommand[]);
  const sources = sourcesOf(catalog, run, commands, wanted);
  const toRun = new Set([...sources, ...wanted] as LaunchCommand[]);
  const isOrderFree = request.isRaceFree && [...wanted].every((command) => isBlindToOrder(catalog, command));
  const share = !isOrderFree ? SIZES_TRIED.length : sources.size > 0 ? 1 : SAMPLE_SHARE;
  const inputs = new LaunchInputs(catalog, run, lastPositions(catalog, run));
  const sampler = new Sampler(catalog, inputs, { ...request, seconds: share * seconds }, () => pace.tick(), [...toRun]);
  pace.follow(() => sampler.fraction);
  const outcome: ScheduleOutcome = {
    ...{ subgroupSizes: [], isExact: true, problem: null },
    ...{ launches: 0, wholeLaunches: 0, workgroups: 0 },
  };

  const visit = (command: LaunchCommand): LaunchSetup | null => {
    const isWanted = wanted.has(command);
    const probe = (trial: Trial): void => {
      for (let runs = isWanted ? SIZES_TRIED.length : 1; runs > 0; runs--) trial.run();
    };
    let ended: LaunchRun | undefined;
    const omission = sampler.attempt(command, { probe, needsAll: !isWanted || !isOrderFree }, (trial) => {
      return (ended = isWanted ? tryOne(trial, command.launch, outcome) : trial.run());
    });
    if (isWanted && omission && !(omission.sampled && isOrderFree))
      outcome.problem ??= `Launch ${command.launch} was not tried under other schedules. ${omission.reason}`;
    return ended?.isDone ? ended.setup : null;
  };

  for (const command of commands) {
    await pace.step('Trying other schedules');
    inputs.pass(command, toRun.has(command as LaunchCommand) ? visit(command as LaunchCommand) : null);
    if (outcome.problem) break;
  }
  return outcome;
}
