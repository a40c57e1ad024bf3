/** Finds the accesses of one launch that overhang a matrix, and the tests that keep each within its row. */
import type { AccessSite } from '../../ir/lowered/program.ts';
import { isSameSpan } from '../../ir/source.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { unlessRefused, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import type { Trial } from '../execution/trial.ts';
import { cornerWorkgroups, edgeWorkgroups } from '../execution/workgroup-sample.ts';
import { isRead, sitesInBuffers, Touches } from './touches.ts';
import type { Workbench } from './workbench.ts';

export interface Overhang {
  readonly site: AccessSite;
  readonly limit: number;
  /** Among the accesses of its kind to buffers. Unlike a span, that survives the guards of later ones. */
  readonly place: number;
  readonly rows: readonly number[];
}

const alike = (trial: Trial, { kind }: AccessSite): AccessSite[] =>
  sitesInBuffers(trial).filter((each) => each.kind === kind);

/** Loads go first, since a store's guard may add some ahead of them. */
export function guarded(bench: Workbench, overhangs: readonly Overhang[], way: Guard['way']): ShaderCode {
  const rank = ({ site }: Overhang): number => Number(isRead(site));
  return overhangs
    .toSorted((a, b) => rank(b) - rank(a) || b.place - a.place)
    .reduce((code, { site, limit, place, rows }) => {
      const kernel = bench.compile(code);
      const { span } = alike(bench.trialOf(kernel), site)[place] as AccessSite;
      return bench.rewriter.withGuard(code, kernel, { access: span, isLoad: isRead(site), limit, way, rows });
    }, bench.code);
}

/** Whether a changed kernel still touches all that was touched. The rows that follow the corners' are among the edges. */
function losesNothing(made: Touches, after: Trial, sites = sitesInBuffers(after)): boolean {
  return !made.lostIn(new Touches(after, edgeWorkgroups(after.inputs.grid), sites));
}

/** A test is a row's if all that it leaves out is what other threads touch too: anywhere, or else at that very access. */
function overhangOf(bench: Workbench, trial: Trial, { site, limit }: Stray, isAnywhere: boolean): Overhang {
  const corners = cornerWorkgroups(trial.inputs.grid);
  const all = alike(trial, site);
  const place = all.indexOf(site);
  const made = new Touches(trial, corners, [site]);
  const rows: number[] = [];
  for (let row = 0; ; row++) {
    const code = unlessRefused(() => guarded(bench, [{ site, limit, place, rows: [row] }], 'displace'));
    if (!code) return { site, limit, place, rows };
    const tested = unlessRefused(() => bench.trialOf(bench.compile(code)));
    if (!tested) continue;
    const sites = alike(tested, site);
    // What a test loads comes ahead of its access.
    const same = [sites.at(place - all.length) as AccessSite];
    const leavesOut = new Touches(tested, corners, same).count < made.count;
    if (leavesOut && losesNothing(made, tested, isAnywhere ? sites : same)) rows.push(row);
  }
}

/** One for each access as it is written. None unless all merely run past a buffer's end. */
export function plainStrays(trial: Trial): Stray[] {
  const all = [...trial.run().host.strays.values()].sort((a, b) => Number(isRead(a.site)) - Number(isRead(b.site)));
  const isPlain = ({ site, index, highest, where }: Stray): boolean =>
    site.memory?.space === 'storage' && !site.isAtomic && !where && (index | highest) >= 0;
  return all.every(isPlain)
    ? all.filter((stray) => stray === all.find(({ site }) => isSameSpan(site.span, stray.site.span)))
    : [];
}

/** An unrolled access runs on into the rows of the next. But two that read a whole matrix each would excuse any test. */
export function overhangsIn(bench: Workbench, trial: Trial, strays = plainStrays(trial)): Overhang[] {
  const overhangs = strays.map((stray) => overhangOf(bench, trial, stray, true));
  if (new Set(strays.map(({ site }) => `${site.kind} ${site.name}`)).size === strays.length) return overhangs;
  const made = new Touches(trial, cornerWorkgroups(trial.inputs.grid));
  const isSound = losesNothing(made, bench.trialOf(bench.compile(guarded(bench, overhangs, 'displace'))));
  return isSound ? overhangs : strays.map((stray) => overhangOf(bench, trial, stray, false));
}
