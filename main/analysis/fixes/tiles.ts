/** Guards the tiles that overhang a matrix, where no thread may leave, since all must come to the barriers. */
import type { AccessSite } from '../../ir/lowered/program.ts';
import { isSameSpan } from '../../ir/source.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { unlessRefused, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import type { Trial } from '../execution/trial.ts';
import { cornerWorkgroups, edgeWorkgroups } from '../execution/workgroup-sample.ts';
import { doubtPadding, doubtSkippedWrites } from './padding.ts';
import { isRead, sitesInBuffers, Touches } from './touches.ts';
import type { Workbench } from './workbench.ts';

/** An access that leaves its buffer, and the tests that keep it within its row too. */
interface Overhang {
  readonly stray: Stray;
  /** Among the accesses of its kind to buffers. Unlike a span, that survives the guards of later ones. */
  readonly place: number;
  readonly rows: readonly number[];
}

const alike = (trial: Trial, { kind }: AccessSite): AccessSite[] =>
  sitesInBuffers(trial).filter((each) => each.kind === kind);

function guarded(bench: Workbench, code: ShaderCode, { stray, place, rows }: Overhang, way: Guard['way']): ShaderCode {
  const kernel = bench.compile(code);
  const site = alike(bench.trialOf(kernel), stray.site)[place] as AccessSite;
  return bench.rewriter.withGuard(code, kernel, {
    access: site.span,
    isLoad: isRead(site),
    limit: stray.limit,
    way,
    rows,
  });
}

/** Loads go first, since a store's guard may add some ahead of them. */
function allGuarded(bench: Workbench, overhangs: readonly Overhang[], way: Guard['way']): ShaderCode {
  const rank = ({ stray }: Overhang): number => Number(isRead(stray.site));
  return overhangs
    .toSorted((a, b) => rank(b) - rank(a) || b.place - a.place)
    .reduce((code, overhang) => guarded(bench, code, overhang, way), bench.code);
}

function displaced(bench: Workbench, overhangs: readonly Overhang[]): Trial {
  return bench.trialOf(bench.compile(allGuarded(bench, overhangs, 'displace')));
}

/** Whether a changed kernel still touches all that was touched. The rows that follow the corners' are among the edges. */
function losesNothing(made: Touches, after: Trial, sites = sitesInBuffers(after)): boolean {
  const kept = new Touches(after, edgeWorkgroups(after.inputs.grid), sites);
  return !made.find((site, offset) => kept.toucherOf(site, offset) === undefined);
}

/** A test is a row's if all that it leaves out is what other threads touch too: anywhere, or else at that very access. */
function overhangOf(bench: Workbench, trial: Trial, stray: Stray, isAnywhere: boolean): Overhang {
  const corners = cornerWorkgroups(trial.inputs.grid);
  const all = alike(trial, stray.site);
  const place = all.indexOf(stray.site);
  const made = new Touches(trial, corners, [stray.site]);
  const rows: number[] = [];
  for (let row = 0; ; row++) {
    const code = unlessRefused(() => guarded(bench, bench.code, { stray, place, rows: [row] }, 'displace'));
    if (!code) return { stray, place, rows };
    const tested = unlessRefused(() => bench.trialOf(bench.compile(code)));
    if (!tested) continue;
    const sites = alike(tested, stray.site);
    // What a test loads comes ahead of its access.
    const same = [sites.at(place - all.length) as AccessSite];
    const leavesOut = new Touches(tested, corners, same).count < made.count;
    if (leavesOut && losesNothing(made, tested, isAnywhere ? sites : same)) rows.push(row);
  }
}

/** An unrolled access runs on into the rows of the next. But two that read a whole matrix each would excuse any test. */
function overhangsOf(bench: Workbench, trial: Trial, strays: readonly Stray[]): Overhang[] {
  const overhangs = strays.map((stray) => overhangOf(bench, trial, stray, true));
  if (new Set(strays.map(({ site }) => `${site.kind} ${site.name}`)).size === strays.length) return overhangs;
  const made = new Touches(trial, cornerWorkgroups(trial.inputs.grid));
  const isSound = losesNothing(made, displaced(bench, overhangs));
  return isSound ? overhangs : strays.map((stray) => overhangOf(bench, trial, stray, false));
}

/** One for each access as it is written. None unless all merely run past a buffer's end. */
function straysOf(trial: Trial): Stray[] {
  const all = [...trial.run().host.strays.values()].sort((a, b) => Number(isRead(a.site)) - Number(isRead(b.site)));
  const isPlain = ({ site, index, highest, where }: Stray): boolean =>
    site.memory?.space === 'storage' && !site.isAtomic && !where && (index | highest) >= 0;
  return all.every(isPlain)
    ? all.filter((stray) => stray === all.find(({ site }) => isSameSpan(site.span, stray.site.span)))
    : [];
}

/** Gives whether it guarded all accesses of that kind which overhang. */
export function guardTiles(bench: Workbench, kind: 'load' | 'store'): boolean {
  const trial = bench.trialOf(bench.compile());
  const { barriers, kernel } = trial.program;
  const strays = barriers.length > 0 ? straysOf(trial) : [];
  if (!strays.some(({ site }) => site.kind === kind)) return false;
  const isFlat = trial.inputs.grid.filter((size, axis) => size * (kernel.workgroupSize[axis] as number) > 1).length < 2;
  return !!unlessRefused(() => {
    const overhangs = overhangsOf(bench, trial, strays);
    const own = overhangs.filter(({ stray }) => stray.site.kind === kind);
    const hasRows = own.some(({ rows }) => rows.length > 0);
    if (isFlat && !hasRows) return false;
    const doubt = (kind === 'load' ? doubtPadding : doubtSkippedWrites)(displaced(bench, overhangs));
    // The plain guards have more ways to choose a value, but would leave the rows running on.
    if (doubt && !hasRows) return false;
    const code = allGuarded(bench, own, kind === 'load' ? 'zero' : 'skip');
    bench.compile(code);
    bench.doubt(doubt);
    bench.take(code, `${kind === 'load' ? 'reads zero' : 'skips the writes'} past a matrix's edge`);
    return true;
  });
}
