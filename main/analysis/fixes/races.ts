/** Ends a kernel's races: lost updates with atomics, and the others within a workgroup with the fewest barriers. */
import { plural } from '../../../shared/format.ts';
import type { AccessSite } from '../../ir/lowered/program.ts';
import { holdsSpan, isSameSpan, type Span } from '../../ir/source.ts';
import { CannotRewrite, unlessRefused } from '../../languages/rewriter.ts';
import { racesIn, sitesOf, spaceOf, type Race } from '../execution/race-detector.ts';
import { spillsAt } from '../execution/row-spill.ts';
import type { Trial } from '../execution/trial.ts';
import { Probes } from './probes.ts';
import { rereadIn } from './rereads.ts';
import { endRow } from './rows.ts';
import { guardTiles } from './tiles.ts';
import { lineOf, type Workbench } from './workbench.ts';

/** An unrolled reduction needs two for each of its steps. */
const MOST_REWRITES = 32;
const ATOMIC_STEP = 'makes the update atomic';

const isWithinWorkgroup = ({ crossesWorkgroups, isSameValue }: Race): boolean => !crossesWorkgroups && !isSameValue;

/** The stores that threads make on one element at once, having each read it. */
function lostUpdates(races: readonly Race[], colliding = races): AccessSite[] {
  const pairs = races.map(sitesOf);
  const collides = (store: AccessSite): boolean =>
    colliding.some((race) => sitesOf(race).every(({ kind, span }) => kind === 'store' && isSameSpan(span, store.span)));
  return pairs.flatMap(([load, store]) => {
    const isPair = load.kind === 'load' && store.kind === 'store' && !store.isAtomic;
    return isPair && collides(store) ? store : [];
  });
}

function split(bench: Workbench, probes: Probes, race: Race): void {
  const kernel = bench.compile();
  const [first, second] = sitesOf(race);
  const lines = [first, second].map(({ span }) => lineOf(kernel, span));
  if (first === second) throw new CannotRewrite(`several threads write one element at line ${lines[0]}`);
  const within = (statement: Span, { callers, span }: AccessSite): Span | undefined =>
    [...callers, span].find((each) => holdsSpan(statement, each));
  const depthOf = (statement: Span): number =>
    [...first.callers, first.span].findIndex((each) => holdsSpan(statement, each));
  const [statement] = probes.statements
    .filter((each) => within(each.extent, first) && within(each.extent, second))
    .sort(({ extent: a }, { extent: b }) => depthOf(b) - depthOf(a) || a.end - a.start - (b.end - b.start));
  if (!statement)
    throw new CannotRewrite(`no place between lines ${lines.join(' and ')} is sure to be reached by all threads`);
  const [early, late] = [first, second].map((site) => within(statement.extent, site)) as [Span, Span];
  const parted = bench.rewriter.withSplit(bench.code, kernel, statement.span, early, late);
  bench.takeEquivalent(parted, 'splits a statement to make room for a barrier');
}

function makeAtomic(bench: Workbench, stores: readonly AccessSite[]): true {
  const spans = stores.toSorted((a, b) => a.id - b.id).map(({ span }) => span);
  const convert = (some: readonly Span[]): true => {
    bench.takeEquivalent(bench.rewriter.withAtomics(bench.code, bench.compile(), some), ATOMIC_STEP);
    return true;
  };
  // The others may collide only because of the first, as where it gives them their index.
  return unlessRefused(() => convert(spans)) ?? convert(spans.slice(0, 1));
}

/** For `list[count] = x; count++`, where a barrier would end the race and give every thread the same slot. */
function claimsSlot(bench: Workbench, races: readonly Race[]): boolean {
  for (const [load, update] of races.map(sitesOf)) {
    const isPair = load.kind === 'load' && load.isAtomic && update.kind === 'update';
    const code = isPair && bench.rewriter.withClaim?.(bench.code, bench.compile(), load.span, update.span);
    if (!code) continue;
    bench.takeEquivalent(code, "takes each thread's slot from the atomic");
    return true;
  }
  return false;
}

/** Gives whether it ended threads that collide only because they run into the next row, where an atomic would count them twice. */
async function endsRow(bench: Workbench, trial: Trial, races: readonly Race[]): Promise<boolean> {
  const harmful = races.filter(({ isSameValue }) => !isSameValue).map(sitesOf);
  const colliding = [...lostUpdates(races), ...harmful.flatMap(([a, b]) => (a === b ? a : []))];
  if (colliding.some(({ memory }) => memory?.space === 'storage') && (await guardTiles(bench, 'store'))) return true;
  const [found] = spillsAt(trial, colliding);
  if (found) endRow(bench, trial, ...found);
  return !!found;
}

/** `step = n; n += 1` in every thread may as well mean that `n` goes up once. */
function doubtSteps(bench: Workbench, trial: Trial, races: readonly Race[]): void {
  const [load, update] = races.map(sitesOf).find(([a, b]) => a.kind === 'load' && b.kind === 'update') ?? [];
  if (load && update && bench.steps.has(ATOMIC_STEP))
    bench.doubt(
      `All threads read ${load.name} at line ${lineOf(trial.program.kernel, load.span)}, and then each updates it: if it is meant to change once, let one thread do that, after a barrier.`,
    );
}

function requireNoReread(trial: Trial, races: readonly Race[]): void {
  const { load, store } = rereadIn(trial, races) ?? {};
  if (!load || !store) return;
  const [again, over] = [load, store].map(({ span }) => lineOf(trial.program.kernel, span));
  throw new CannotRewrite(
    `line ${again} reads ${load.name} again where line ${over} overwrites it, so a barrier alone would give it the new values: if it means the old ones, read all into locals, then a barrier, and then make both stores`,
  );
}

function describeCrossing(race: Race): string {
  return sitesOf(race).some(({ kind }) => kind === 'update')
    ? 'an access comes apart from the atomic update that other workgroups make: use the value that the atomic gives, or a second launch'
    : 'the race is between workgroups, which nothing in one launch can order';
}

export async function mendRaces(bench: Workbench): Promise<void> {
  const { rewriter } = bench;
  for (let i = 0; i < MOST_REWRITES; i++) {
    const trial = bench.trialOf(bench.compile());
    const races = racesIn(trial, {});
    if (races.every(({ isSameValue }) => isSameValue)) return;
    if (await endsRow(bench, trial, races)) continue;
    if (i === 0) requireNoReread(trial, races);
    const probes = new Probes(bench, [...new Set(races.map(spaceOf))]);
    const stuck = probes.races(probes.all);
    if (stuck.length > 0 && claimsSlot(bench, races)) continue;
    const crossing = stuck.find(({ crossesWorkgroups, isSameValue }) => crossesWorkgroups && !isSameValue);
    const [lost, inseparable] = [lostUpdates(stuck), stuck.filter(isWithinWorkgroup)];
    // A barrier can come between the two statements of such an update, and it is still lost.
    const parted = lost.length > 0 ? [] : lostUpdates(races, stuck);
    if (parted.length > 0 && unlessRefused(() => makeAtomic(bench, parted))) continue;
    if (lost.length > 0) makeAtomic(bench, lost);
    else if (crossing) throw new CannotRewrite(describeCrossing(crossing));
    else if (inseparable.length > 0) {
      const earliest = (race: Race): number => Math.max(...sitesOf(race).map(({ id }) => id));
      split(bench, probes, inseparable.sort((a, b) => earliest(a) - earliest(b))[0] as Race);
    } else {
      const barriers = probes.fewest(isWithinWorkgroup, races.find(isWithinWorkgroup)?.accesses[0].workgroup ?? 0);
      doubtSteps(bench, trial, races);
      const step = `adds ${plural(barriers.length, 'barrier')}`;
      return barriers.length > 0
        ? bench.take(rewriter.withBarriers(bench.code, bench.compile(), barriers), step)
        : undefined;
    }
  }
  throw new CannotRewrite(`it still races after ${MOST_REWRITES} rewrites`);
}
