/** Everything that is sought by running a launch's workgroups, or some of them. */
import { undefinedMemories } from '../../../simulator/leftovers.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import { findRaces } from '../../execution/race-detector.ts';
import type { Trial } from '../../execution/trial.ts';
import { reportDivergentBarriers } from './divergent-barrier.ts';
import { Examined, type Examiner } from './examined.ts';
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
  reportRaces(examined, races, raceFreeSize);
  reportDivergentBarriers(examined);
  reportUninitializedReads(examined, races);
  reportOutOfBounds(examined);
  reportNanOrigins(examined);
  // A race makes the result change with any schedule, unless the size is what causes the race.
  if (!hasRace || raceFreeSize) reportSubgroupSize(examined);
  return examined;
}
