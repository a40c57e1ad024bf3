/** Guards the tiles that overhang a matrix, where no thread may leave, since all must come to the barriers. */
import { unlessRefused } from '../../languages/rewriter.ts';
import { groupedBy } from '../findings/kernel/examined.ts';
import { guarded, overhangsIn, plainStrays, type Overhang } from './overhangs.ts';
import { Padding } from './padding.ts';
import { isRead, sitesInBuffers } from './touches.ts';
import type { Workbench } from './workbench.ts';

/** Each with the tests that any launch needs. */
function merged(overhangs: readonly Overhang[]): Overhang[] {
  return Array.from(groupedBy(overhangs, ({ site, place }) => `${site.kind} ${place}`).values(), (same) => ({
    ...same[0],
    limit: Math.max(...same.map(({ limit }) => limit)),
    rows: [...new Set(same.flatMap(({ rows }) => rows))].sort((a, b) => a - b),
  }));
}

/** A guard hides an overhang from `check` in every launch, so each shape of launch is judged. */
function doubtOf(bench: Workbench, others: readonly Workbench[], overhangs: readonly Overhang[]): string | undefined {
  const code = guarded(bench, overhangs, 'displace');
  for (const each of [bench, ...others]) {
    const doubt = new Padding(each.trialOf(each.compile(code))).doubt(new Set(overhangs.map(({ site }) => site.name)));
    if (doubt) return each === bench ? doubt : `See launch ${each.launch}. ${doubt}`;
  }
  return undefined;
}

/** Gives whether it guarded all accesses of that kind which overhang. */
export async function guardTiles(bench: Workbench, kind: 'load' | 'store'): Promise<boolean> {
  const trial = bench.trialOf(bench.compile());
  const { barriers, kernel } = trial.program;
  const strays = barriers.length > 0 ? plainStrays(trial) : [];
  if (!strays.some(({ site }) => site.kind === kind)) return false;
  const found = overhangsIn(bench, trial, strays);
  const isFlat = trial.inputs.grid.filter((size, axis) => size * (kernel.workgroupSize[axis] as number) > 1).length < 2;
  if (isFlat && found.every(({ rows }) => rows.length === 0)) return false;
  const others = await bench.others();
  const overhangs = merged([
    ...found,
    ...others.flatMap((other) => overhangsIn(other, other.trialOf(other.compile()))),
  ]);
  const own = overhangs.filter(({ site }) => site.kind === kind);
  // Otherwise the plain guards may do, which have more ways to choose a value.
  const isTiled =
    overhangs.some(({ rows }) => rows.length > 0) ||
    sitesInBuffers(trial).some((site) => isRead(site) && site.loop !== null);
  const guard = (): boolean => {
    const doubt = doubtOf(bench, others, overhangs);
    if (doubt && !isTiled) return false;
    const code = guarded(bench, own, kind === 'load' ? 'zero' : 'skip');
    bench.compile(code);
    bench.doubt(doubt);
    bench.take(code, `${kind === 'load' ? 'reads zero' : 'skips the writes'} past a matrix's edge`);
    return true;
  };
  return isTiled ? guard() : !!unlessRefused(guard);
}
