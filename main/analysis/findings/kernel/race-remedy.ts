/** What to change about a race. */
import type { RacePicture } from '../../../../shared/findings.ts';
import { atomicRoles } from '../../../ir/lowered/atomic-roles.ts';
import type { AccessSite } from '../../../ir/lowered/program.ts';
import type { Span } from '../../../ir/source.ts';
import { uniformGaps } from '../../../ir/static/uniformity.ts';
import { planBarriers, type BarrierPlace } from '../../execution/barrier-places.ts';
import { sitesOf, spaceOf, type Race } from '../../execution/race-detector.ts';
import { describeSpill, spillAt } from '../../execution/row-spill.ts';
import { capitalized, listed, type Examined } from './examined.ts';

/** Each is watched at every access of a workgroup. */
const MOST_PLANNED = 32;
const ONE_WRITER = 'Let one thread write it, give each thread its own element, or combine the values with an atomic.';

export interface Remedy {
  /** The race to tell of, which the advice is for. */
  readonly race: Race;
  readonly advice: string;
  readonly missing: RacePicture['missing'];
  /** The races that it ends, where those are more than the ones with an access of `race`. */
  readonly ends?: readonly Race[];
}

/** The two sites as seen from the innermost function that leads to both, which is where a barrier can go. */
function partingSpans(a: AccessSite, b: AccessSite): [Span, Span] {
  const [left, right] = [
    [...a.callers, a.span],
    [...b.callers, b.span],
  ];
  const parted = left.findIndex((span, i) => span.start !== right[i]?.start);
  return [left[parted] ?? a.span, right[parted] ?? b.span];
}

export function isBetweenComponents({ accesses: [a, b] }: Race): boolean {
  const apart = b.offset - b.shared - (a.offset - a.shared);
  return a.site.bytes > 0 && (apart >= a.site.bytes || -apart >= b.site.bytes);
}

const isOneStore = ({ accesses: [a, b] }: Race): boolean => a.site === b.site;

/** For threads that run one store on one element, where no barrier can come between. */
function collision({ program, trial }: Examined, races: readonly Race[]): Remedy | undefined {
  const stores = races.find(isOneStore);
  if (!stores) return undefined;
  const { site } = stores.accesses[0];
  const lostUpdate = races.find(({ accesses: [a, b] }) => a.site.kind === 'load' && b.site === site);
  if (stores.isSameValue && !lostUpdate) return undefined;
  if (isBetweenComponents(stores)) {
    const advice = 'Let one thread write the whole vector, or declare it as an array of scalars.';
    return { race: stores, advice, missing: null };
  }
  const spill = spillAt(trial, site);
  const cause = spill && `${capitalized(describeSpill(spill))}: have them skip it`;
  if (!lostUpdate) return { race: stores, advice: cause ? `${cause}.` : ONE_WRITER, missing: null };
  const { atomicAdd, atomicMax, compareExchange, declaresAtomics } = program.kernel.rules.terms;
  const advice = site.isAtomic
    ? `An update between the load and the store is lost: do both in one call, such as ${atomicAdd} or ${atomicMax}.`
    : `Threads that update it together lose updates: ${declaresAtomics ? 'declare it atomic and ' : ''}use ${atomicAdd} or the like, or for a float a loop of ${compareExchange}.`;
  return {
    race: lostUpdate,
    advice: cause ? `${cause}, unless rows are meant to overlap. ${advice}` : advice,
    missing: null,
  };
}

function acrossWorkgroups(examined: Examined, race: Race): Remedy {
  const [first, second] = sitesOf(race);
  const { atomicMax, compareExchange } = examined.program.kernel.rules.terms;
  const isOverwritten = first.kind === 'load' && second.kind === 'store' && !first.isAtomic;
  // As in `if (v > top) { top = v; }`, where one order of threads may show just a single store.
  const isOwnElement = examined.quote(first.span) === examined.quote(second.span);
  const fix = !isOverwritten
    ? 'move one of the two into a launch of its own'
    : isOwnElement
      ? `read and write it in one atomic call, such as ${atomicMax} or ${compareExchange}, and go by what that returns`
      : 'read from one buffer and write to another';
  return { race, advice: `No barrier orders different workgroups: ${fix}.`, missing: null };
}

function wrongSpace(examined: Examined, race: Race): string {
  const [first, second] = race.accesses;
  const between = examined.program.barriers.filter(
    ({ sitesBefore }) => first.site.id < sitesBefore && sitesBefore <= second.site.id,
  );
  const [other] = between;
  if (!other || between.some(({ orders }) => orders.includes(spaceOf(race)))) return '';
  const orders = other.orders.length > 0 ? `${listed(other.orders)} memory only` : 'no memory';
  return `The barrier at line ${examined.locate(other.span).line} orders ${orders}. `;
}

function withinWorkgroup(examined: Examined, example: Race, all: readonly Race[]): Remedy {
  const line = (span: Span): number => examined.locate(span).line;
  const name = examined.program.kernel.rules.terms.barrierFor[spaceOf(example)];
  const others = all.filter((race) => race !== example && race.accesses[0].workgroup === example.accesses[0].workgroup);
  const planned = [example, ...others.slice(0, MOST_PLANNED)] as const;
  const { places, inseparable } = planBarriers(examined.trial, planned);
  const collided = collision(examined, inseparable);
  if (collided) return collided;

  const stuck = inseparable.find(({ isSameValue }) => !isSameValue);
  const place = stuck ? undefined : places.find(({ race }) => !race.isSameValue);
  const race = stuck ?? place?.race ?? example;
  const [first, second] = race.accesses;
  const [early, late] = partingSpans(first.site, second.site).map(line) as [number, number];
  if (!place && early === late && race.accesses.every(({ site }) => site.kind === 'store'))
    return { race, advice: ONE_WRITER, missing: null };
  if (!place) {
    const advice =
      early === late
        ? `Split line ${early} so that every thread reads into a local, calls ${name}(), and then writes.`
        : `Add ${name}() between lines ${early} and ${late}, outside any branch, so that every thread reaches it.`;
    const missing = { name, afterLine: early, beforeLine: late, wraps: false };
    return { race, advice: wrongSpace(examined, race) + advice, missing };
  }
  const { kernel } = examined.program;
  const where = ({ before, depth, after, wraps }: BarrierPlace): string => {
    const [at, access] = [line(before), [...after.callers, after.span][depth]];
    if (!wraps)
      return access && line(access) >= at
        ? `within line ${at}, after its access to ${after.name}`
        : `before line ${at}`;
    const isInLoopsLine = after.loop !== null && line(examined.program.loops[after.loop] ?? before) === at;
    return `${isInLoopsLine ? 'inside the loop at' : 'before'} line ${at}, so that each iteration waits for the one before`;
  };
  const uniform =
    kernel.rules.checksUniformity && new Set(Array.from(uniformGaps(kernel).before, ({ span }) => span.start));
  const refused = places.find(({ before }) => uniform && !uniform.has(before.start));
  const caveat = refused
    ? ` That is a first step: ${kernel.rules.name} cannot tell that all threads reach line ${line(refused.before)}, so a jump or a condition that differs among them has to go too.`
    : '';
  const afterLine = place.after === first.site ? early : late;
  return {
    race,
    advice: `${wrongSpace(examined, race)}Add ${name}() ${listed([...new Set(places.map(where))], ', and ')}.${caveat}`,
    missing: { name, afterLine, beforeLine: line(place.before), wraps: place.wraps },
    ends: planned,
  };
}

/** Advice for some of a variable's races must not pass for the whole cure. */
function markedIfPartial(remedy: Remedy, all: readonly Race[]): Remedy {
  const told = new Set(sitesOf(remedy.race).map(({ span }) => span.start));
  const isEnded = (race: Race): boolean =>
    race.isSameValue || (remedy.ends?.includes(race) ?? sitesOf(race).every((site) => told.has(site.span.start)));
  return all.every(isEnded)
    ? remedy
    : { ...remedy, advice: `${remedy.advice} That is a first step: other accesses race too.` };
}

/** `all` are one region's races, and `worst` those of the finding's severity. */
export function remedyFor(examined: Examined, worst: readonly [Race, ...Race[]], all: readonly Race[]): Remedy {
  const {
    name,
    terms: { handOver },
  } = examined.program.kernel.rules;
  if (handOver && worst.every(({ lacksOnlyCoherence }) => lacksOnlyCoherence)) {
    const advice = `A release and an acquire come between them, but other workgroups see only memory that is ${handOver.coherent}: declare it so.`;
    return { race: worst[0], advice, missing: null };
  }
  // A barrier cannot mend a race between workgroups, so that is the one to tell of.
  const crossing = worst.find(({ crossesWorkgroups }) => crossesWorkgroups);
  const isLoaded = ({ accesses: [{ site }] }: Race): boolean =>
    worst.some(({ accesses: [a, b] }) => a.site.kind === 'load' && b.site === site);
  // Threads that add the same amount to the same old value store the same value.
  const relevant = all.filter((race) => !race.isSameValue || (isOneStore(race) && isLoaded(race)));
  const first = crossing
    ? (collision(
        examined,
        relevant.filter(({ crossesWorkgroups }) => crossesWorkgroups),
      ) ?? acrossWorkgroups(examined, crossing))
    : withinWorkgroup(
        examined,
        worst[0],
        relevant.filter(({ crossesWorkgroups }) => !crossesWorkgroups),
      );
  const remedy = markedIfPartial(first, relevant);
  const { waitedFor } = atomicRoles(examined.program);
  if (!remedy.race.accesses.some(({ site }) => waitedFor.has(site))) return remedy;
  if (handOver) {
    const shared = crossing ? `, both for the whole device, and the memory is ${handOver.coherent}` : '';
    const advice = `A lock, a flag or a counter orders other memory only if it is set with a release and read with an acquire${shared}. ${handOver.fence}() before the one and after the other does that.`;
    return { ...remedy, advice, missing: null };
  }
  const why = `Atomics are relaxed in ${name}, so a lock, a flag or a counter orders no other memory.`;
  return { ...remedy, advice: `${why} ${remedy.advice}` };
}
