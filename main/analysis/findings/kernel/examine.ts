/** Everything that is sought by running a launch's workgroups, or some of them. */
import { undefinedMemories } from '../../../simulator/leftovers.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import { findRaces, type Race } from '../../execution/race-detector.ts';
import type { Trial } from '../../execution/trial.ts';
import { reportDivergentBarriers } from './divergent-barrier.ts';
import { Examined, type Examiner } from './examined.ts';
import { isFoldedGrid, repeatedAxes } from './grid-axes.ts';
import { reportInfinityOrigins } from './infinity-origin.ts';
import { reportNanOrigins } from './nan-origin.ts';
import { reportOutOfBounds } from './out-of-bounds.ts';
import { reportRaces } from './races.ts';
import { raceFreeSubgroupSize, reportSubgroupSize } from './subgroup-size.ts';
import { reportUninitializedReads } from './uninitialized-read.ts';

/** @throws KernelFault */
export function examine(examiner: Examiner, command: LaunchCommand, trial: Trial): Examined {
  const run = trial.run({ flavour: { screens: true, tracked: undefinedMemories(trial.inputs) } });
  const examined = new Examined(examiner, command, trial, run);
  if (run.finished === 0) return examined;
  const races = findRaces(trial, run);
  const hasRace = races.some(({ isSameValue }) => !isSameValue);
  const raceFreeSize = hasRace ? raceFreeSubgroupSize(examined) : undefined;
  const isFolded = races.length > 0 && isFoldedGrid(trial);
  const isRepeat = (race: Race): boolean =>
    race.crossesWorkgroups && (isFolded || (race.isSameValue && repeatedAxes(trial).length > 0));
  reportRaces(
    examined,
    races.filter((race) => !isRepeat(race)),
    raceFreeSize,
  );
  reportDivergentBarriers(examined);
  reportUninitializedReads(examined, races);
  reportOutOfBounds(examined, hasRace);
  // Whatever is made of a value that raced follows from the race.
  if (races.every((race) => race.isSameValue || examined.excuseFor(race))) {
    reportNanOrigins(examined);
    reportInfinityOrigins(examined);
  }
  // A race makes the result change with any schedule, unless the size is what causes the race.
  if (!hasRace || raceFreeSize) reportSubgroupSize(examined);
  return examined;
}
