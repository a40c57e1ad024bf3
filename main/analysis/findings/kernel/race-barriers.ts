/** What each of a kernel's barriers does for the two threads of a race. */
import type { RacePicture } from '../../../../shared/findings.ts';
import type { Barrier } from '../../../ir/lowered/program.ts';
import { KernelFault } from '../../../simulator/launch-run.ts';
import { spaceOf, type Race } from '../../execution/race-detector.ts';
import { groupedBy, type Examined } from './examined.ts';

/** Those at which a workgroup waits, by the start of their span. Null if it cannot run to its end alone. */
function reachedBy({ trial }: Examined, firstWorkgroup: number): Set<number> | null {
  const reached = new Set<number>();
  const barrier = ({ span }: Barrier): void => void reached.add(span.start);
  const run = trial.start({ firstWorkgroup, observer: { barrier } });
  try {
    run.step();
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
  }
  return run.finished > 0 ? reached : null;
}

export function barriersAround(examined: Examined, race: Race): RacePicture['barriers'] {
  const { barriers } = examined.program;
  const couldOrder = ({ orders }: Barrier): boolean => orders.includes(spaceOf(race)) && !race.crossesWorkgroups;
  const reached = barriers.some(couldOrder) ? reachedBy(examined, race.accesses[0].workgroup) : null;
  return Array.from(groupedBy(barriers, ({ span }) => span.start).values(), ([barrier]) => {
    const { span, name, waitsFor } = barrier;
    const isSkipped = !!reached && !reached.has(span.start);
    const lack = race.crossesWorkgroups
      ? 'other-workgroup'
      : !couldOrder(barrier)
        ? 'other-memory'
        : waitsFor === 'subgroup'
          ? 'subgroup-only'
          : isSkipped
            ? 'skipped'
            : null;
    return { line: examined.locate(span).line, name, ordersThis: lack === null, lack };
  });
}
