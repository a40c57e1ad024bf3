/** `workgroup-race` and `storage-race`. */
import type { RacingAccess, Severity } from '../../../../shared/findings.ts';
import { SUBGROUP_SIZES } from '../../../../shared/replay.ts';
import { TextureView } from '../../../simulator/texture.ts';
import type { AccessSite } from '../../../ir/lowered/program.ts';
import { type Race, type RaceAccess } from '../../execution/race-detector.ts';
import { realDifference } from '../../execution/rounding.ts';
import { coordinatesOf } from '../../../../shared/thread-text.ts';
import { type Trial } from '../../execution/trial.ts';
import { isWorse, type Example } from '../ledger.ts';
import { capitalized, groupedBy, leafAt, type Examined } from './examined.ts';
import { barriersAround } from './race-barriers.ts';
import { isBetweenComponents, remedyFor } from './race-remedy.ts';

type Races = readonly [Race, ...Race[]];

const isAtomic = ({ accesses }: Race): boolean => accesses.every(({ site }) => site.isAtomic);

/** One workgroup looks at what another may have posted. */
const isAtomicLook = (race: Race): boolean =>
  isAtomic(race) && race.crossesWorkgroups && race.accesses.some(({ site }) => site.kind === 'load');

const steadiness = new WeakMap<Examined, boolean>();

/** Backward, no look finds what it would have found forward. */
function isSameInAnyOrder(examined: Examined): boolean {
  const { trial, run } = examined;
  const agrees = (seed: number): boolean => {
    const other = trial.vary(run, { seed });
    return !!other && !realDifference(trial, run, other);
  };
  if (!steadiness.has(examined)) steadiness.set(examined, run.isDone && [2, 3, 4].every(agrees));
  return !!steadiness.get(examined);
}

/** Why it needs no fix, if it does not. */
function excuseFor(examined: Examined, race: Race): string | undefined {
  if (isAtomicLook(race) && isSameInAnyOrder(examined))
    return 'The output was the same with the workgroups in other orders, so the kernel seems to allow for that.';
  return examined.excuseFor(race) ?? (race.isSameValue ? 'The result is the same either way.' : undefined);
}

function severityOf(examined: Examined, race: Race): Severity {
  return excuseFor(examined, race) ? 'note' : isAtomic(race) ? 'warning' : 'error';
}

function actionOf({ kind, isAtomic }: AccessSite): RacingAccess['action'] {
  if (kind === 'update') return 'atomically updates';
  return kind === 'load' ? (isAtomic ? 'atomically reads' : 'reads') : isAtomic ? 'atomically writes' : 'writes';
}

/** Where the other access meets it, by the name that its own variable has for that. */
export function racedElement(trial: Trial, { memory, shared: cell }: RaceAccess): string {
  const bound = trial.inputs.bound.get(memory.id);
  const name = memory.variable?.name ?? '';
  if (!(bound instanceof TextureView)) return name + leafAt(memory.type, cell).path;
  const [width, height, depth] = bound.size(0);
  const texel = coordinatesOf(cell, [width, height, depth]).slice(0, depth > 1 ? 3 : 2);
  return `${name} at (${texel.join(', ')})`;
}

function describe(examined: Examined, worst: Races, all: Races, raceFreeSize: number | undefined): Example {
  const excuse = excuseFor(examined, worst[0]);
  const { race, advice, missing } = excuse
    ? { race: worst[0], advice: excuse, missing: null }
    : remedyFor(examined, worst, all);
  const { accesses, crossesWorkgroups, isSameValue } = race;
  const [first, second] = accesses;
  const element = racedElement(examined.trial, first);
  const isAliased = first.memory !== second.memory;
  const it = isAliased ? `it as ${racedElement(examined.trial, second)}` : 'it';
  const leaf = leafAt(first.memory.type, first.shared);
  const line = ({ site }: RaceAccess): number => examined.locate(site.span).line;
  const who = (access: RaceAccess): string => examined.describeThread(access, crossesWorkgroups);
  const where =
    !crossesWorkgroups && examined.run.workgroups > 1 ? `In ${examined.describeWorkgroup(first.workgroup)}, ` : '';
  const spread = Math.max(...worst.map((each) => (each.crossesWorkgroups ? Infinity : each.spread)));
  const hiddenFrom = SUBGROUP_SIZES.find((size) => spread < size) ?? null;
  // A subgroup moves in step, which hides a missing barrier but not two stores that collide.
  const hides = hiddenFrom !== null && missing !== null;
  const gpus =
    hiddenFrom === SUBGROUP_SIZES[0] ? 'every GPU' : `GPUs whose subgroups have ${hiddenFrom} threads or more`;

  const sentences = [
    isSameValue
      ? `${where}${who(first)} at line ${line(first)} and ${who(second)} at line ${line(second)} write the same value to ${element}, in no set order.`
      : `${where}${who(first)} ${actionOf(first.site)} ${element} at line ${line(first)}, and ${who(second)} ${actionOf(second.site)} ${it} at line ${line(second)}, ${crossesWorkgroups ? 'in no set order' : 'with no barrier that orders them'}.`,
    isAliased && `The launch binds ${first.site.name} and ${second.site.name} to the same memory.`,
    !isSameValue && !excuse && isAtomic(race) && 'Both are atomic, but the result depends on which comes first.',
    isBetweenComponents(race) && 'They touch different components, but a write to one may rewrite the whole vector.',
    excuse || raceFreeSize === undefined
      ? advice
      : `This happens with subgroups of ${examined.run.subgroupSize}, and not with subgroups of ${raceFreeSize}: use ${examined.program.kernel.rules.terms.subgroupSize} in place of a fixed width.`,
    hides && `The racing threads share a subgroup on ${gpus}, so the race tends to stay hidden there.`,
  ];
  const shown = (access: RaceAccess): RacingAccess => ({
    ...examined.threadRef(access),
    line: line(access),
    action: actionOf(access.site),
  });
  return {
    message: capitalized(sentences.filter(Boolean).join(' ')),
    element: examined.element(first.memory, leaf.offset, leaf.size),
    thread: examined.threadRef(second),
    race: {
      element,
      accesses: [shown(first), shown(second)],
      extent: { workgroups: examined.trial.inputs.grid, threads: examined.program.kernel.workgroupSize },
      barriers: barriersAround(examined, race),
      missing,
      hiddenFromSubgroupSize: hides ? hiddenFrom : null,
    },
  };
}

/** `raceFreeSize` is a subgroup size at which the launch has none of them. */
export function reportRaces(examined: Examined, found: readonly Race[], raceFreeSize: number | undefined): void {
  for (const races of groupedBy(found, (race) => race.region).values()) {
    const bySeverity = groupedBy(races, (race) => severityOf(examined, race));
    const [severity, worst] = [...bySeverity].reduce((a, b) => (isWorse(b[0], a[0]) ? b : a));
    const { memory } = worst[0].accesses[0];
    examined.report({
      kind: memory.space === 'workgroup' ? 'workgroup-race' : 'storage-race',
      severity,
      memory,
      variable: memory.variable?.name ?? null,
      count: worst.reduce((sum, { count }) => sum + count, 0),
      spans: examined.spansOf(worst.flatMap(({ accesses }) => accesses.map(({ site }) => site))),
      example: () => describe(examined, worst, races, raceFreeSize),
    });
  }
}
