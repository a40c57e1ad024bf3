/** Whether what a read out of bounds gives makes a difference, found by giving it other values. */
import { READ_SCALAR } from '../../../shared/scalars.ts';
import { bytesOf } from '../../ir/scalars.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import { everyInstruction, type Instruction, type AccessSite } from '../../ir/lowered/program.ts';
import type { Trial } from './trial.ts';

type Load = Extract<Instruction, { op: 'load' }>;
type Substitute = (load: Load | undefined, group: Workgroup | undefined, turn: number) => number;

/** What a driver that clamps the index gives. */
function clamped(toEnd: boolean): Substitute {
  return (load, group) => {
    const views = load && group?.views[load.place.memory.id];
    if (!load || !views) return Number(toEnd);
    const { offset, indices } = load.place;
    const reach = indices.reduce((sum, { stride, count }) => sum + stride * ((count ?? views.length) - 1), 0);
    const at = offset + (toEnd ? reach : 0);
    const { scalar = 'u32' } = load.targets[0] ?? {};
    if (at < 0 || at + bytesOf(scalar) > views.byte.length) return 0;
    return Number(READ_SCALAR[scalar === 'bool' ? 'u32' : scalar](views.wide, at));
  };
}

/** No two reads in a row have the same, which would cancel in a difference. */
const varying: Substitute = (_load, _group, turn) => 12_345 + 67 * (turn % 61);

/** Large values of both signs get through a `min`, a `max` or a sum, and real elements through a test for equality. */
const SUBSTITUTES: readonly Substitute[] = [varying, () => -23_457, clamped(true), clamped(false)];

/** `run` is the trial's first, where they gave zero. */
export function areStrayReadsUsed(trial: Trial, run: LaunchRun, sites: ReadonlySet<AccessSite>): boolean {
  const loads = new Map<AccessSite, Load>();
  for (const instruction of everyInstruction(trial.program.body))
    if (instruction.op === 'load' && sites.has(instruction.site)) loads.set(instruction.site, instruction);
  return SUBSTITUTES.some((substitute) => {
    let group: Workgroup | undefined;
    let turn = 0;
    const other = trial.vary(run, {
      seed: run.options.seed,
      flavour: {},
      observer: { enter: (entered) => (group = entered) },
      strayValue: (site) => (sites.has(site) ? substitute(loads.get(site), group, turn++) : 0),
    });
    // A loop that no longer ends has used it.
    return !other || trial.firstDifference(run, other) !== undefined;
  });
}
