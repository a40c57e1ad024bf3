/** `workgroup-race` and `storage-race`. */
import type { RacePicture, Severity } from '../../../../shared/findings.ts';
import { SUBGROUP_SIZES } from '../../../../shared/replay.ts';
import { TextureView } from '../../../replay/cpu/texture.ts';
import type { Site } from '../../../wgsl/lowered/program.ts';
import type { Span } from '../../../wgsl/source.ts';
import { findRaces, type Race } from '../../execution/race-detector.ts';
import { coordinatesOf } from '../../execution/trial.ts';
import { isWorse, type Example } from '../ledger.ts';
import { capitalized, groupedBy, pathIn, type Examined } from './examined.ts';

function severityOf({ isSameValue, accesses }: Race): Severity {
  return isSameValue ? 'note' : accesses[0].site.isAtomic ? 'warning' : 'error';
}

function actionOf({ kind, isAtomic }: Site): RacePicture['accesses'][number]['action'] {
  if (kind === 'update') return 'atomically updates';
  return kind === 'load' ? (isAtomic ? 'atomically reads' : 'reads') : isAtomic ? 'atomically writes' : 'writes';
}

/** The two sites as seen from the innermost function that leads to both, which is where a barrier can go. */
function partingSpans(a: Site, b: Site): [Span, Span] {
  const [left, right] = [
    [...a.callers, a.span],
    [...b.callers, b.span],
  ];
  const parted = left.findIndex((span, i) => span.start !== right[i]?.start);
  return [left[parted] ?? a.span, right[parted] ?? b.span];
}

function elementName({ trial }: Examined, { memory, cell }: Race): string {
  const bound = trial.inputs.bound.get(memory.id);
  const name = memory.variable?.name ?? '';
  if (!(bound instanceof TextureView)) return name + pathIn(memory.type, cell);
  const [width, height, depth] = bound.size(0);
  return `${name} at (${coordinatesOf(cell, [width, height, depth])
    .slice(0, depth > 1 ? 3 : 2)
    .join(', ')})`;
}

function missingBarrier(
  examined: Examined,
  { memory, accesses: [first, second] }: Race,
): NonNullable<RacePicture['missing']> {
  const [early, late] = partingSpans(first.site, second.site).map((span) => examined.locate(span).line) as [
    number,
    number,
  ];
  const isFenced = examined.program.barriers.some(
    ({ space, sitesBefore }) => space === memory.space && first.site.id < sitesBefore && sitesBefore <= second.site.id,
  );
  // With a barrier on the way there, the two can only meet going round a loop.
  const wraps = isFenced && first.site.loop !== null && second.site.loop !== null;
  return { name: `${memory.space}Barrier`, afterLine: wraps ? late : early, beforeLine: wraps ? early : late, wraps };
}

function remedy(examined: Examined, race: Race, missing: RacePicture['missing']): string {
  const [{ site: first }, { site: second }] = race.accesses;
  if (first.kind === 'store' && first.id === second.id)
    return 'Let one thread write it, give each thread its own element, or combine the values with an atomic.';
  if (!missing)
    return 'No barrier orders different workgroups: split the kernel into two launches, or use an atomic update.';
  const { name, afterLine, beforeLine, wraps } = missing;
  const other = examined.program.barriers.find(
    ({ space, sitesBefore }) => space !== race.memory.space && first.id < sitesBefore && sitesBefore <= second.id,
  );
  const wrongSpace =
    other && !wraps
      ? `The barrier at line ${examined.locate(other.span).line} orders ${other.space} memory only. `
      : '';
  if (wraps) return `Add ${name}() after line ${afterLine}, before the next iteration reaches line ${beforeLine}.`;
  if (afterLine !== beforeLine) return `${wrongSpace}Add ${name}() between lines ${afterLine} and ${beforeLine}.`;
  return `Split line ${afterLine} so that every thread reads, calls ${name}(), and then writes; or use an atomic update.`;
}

function describe(examined: Examined, race: Race, all: readonly Race[]): Example {
  const { accesses, crossesWorkgroups, memory, cell, isSameValue } = race;
  const [first, second] = accesses;
  const element = elementName(examined, race);
  const line = (site: Site): number => examined.locate(site.span).line;
  const who = (access: typeof first): string => examined.describeThread(access, crossesWorkgroups);
  const where =
    !crossesWorkgroups && examined.run.workgroups > 1
      ? `In ${examined.describeThread(first).replace(/^.* of /, '')}, `
      : '';

  const spread = Math.max(...all.map((each) => (each.crossesWorkgroups ? Infinity : each.spread)));
  const hiddenFrom = SUBGROUP_SIZES.find((size) => spread < size) ?? null;
  const missing = crossesWorkgroups || isSameValue ? null : missingBarrier(examined, race);
  const { type } = memory;
  const touchesVector = accesses.some(({ site }) => site.kind === 'store' && site.bytes < leafSize(type, cell));

  const sentences = isSameValue
    ? [
        `${where}${who(first)} at line ${line(first.site)} and ${who(second)} at line ${line(second.site)} write the same value to ${element}, in no set order. The result is the same either way.`,
      ]
    : [
        `${where}${who(first)} ${actionOf(first.site)} ${element} at line ${line(first.site)}, and ${who(second)} ${actionOf(second.site)} it at line ${line(second.site)}, with no barrier that orders them.`,
        first.site.isAtomic && 'Both are atomic, but the result depends on which comes first.',
        touchesVector && 'A write to one component may rewrite the whole vector.',
        remedy(examined, race, missing),
        hiddenFrom !== null &&
          `The racing threads share a subgroup on ${hiddenFrom === SUBGROUP_SIZES[0] ? 'every GPU' : `GPUs whose subgroups have ${hiddenFrom} threads or more`}, so the race tends to stay hidden there.`,
      ];
  const shown = (access: typeof first): RacePicture['accesses'][number] => ({
    ...examined.threadRef(access),
    line: line(access.site),
    action: actionOf(access.site),
  });
  const barriers = [...groupedBy(examined.program.barriers, ({ span }) => span.start).values()].map(
    ([{ span, space, isImplicit }]) => ({
      line: examined.locate(span).line,
      name: isImplicit ? 'workgroupUniformLoad' : `${space}Barrier`,
      ordersThis: space === memory.space && !crossesWorkgroups,
    }),
  );
  return {
    message: capitalized(sentences.filter(Boolean).join(' ')),
    element: examined.element(memory, cell, leafSize(type, cell)),
    thread: examined.threadRef(second),
    race: { element, accesses: [shown(first), shown(second)], barriers, missing, hiddenFromSubgroupSize: hiddenFrom },
  };
}

function leafSize(type: Race['memory']['type'], offset: number): number {
  if (type.kind === 'struct') {
    const member = type.members.findLast((candidate) => candidate.offset <= offset);
    return member ? leafSize(member.type, offset - member.offset) : 0;
  }
  if (type.kind === 'array' || type.kind === 'matrix') return leafSize(type.element, offset % type.stride);
  return 'size' in type ? type.size : 0;
}

/** Gives whether any is more than a note. */
export function reportRaces(examined: Examined): boolean {
  const found = findRaces(examined.trial, examined.run);
  for (const [memory, races] of groupedBy(found, (race) => race.memory)) {
    const severity = races.map(severityOf).reduce((a, b) => (isWorse(b, a) ? b : a));
    const worst = races.filter((race) => severityOf(race) === severity);
    // A barrier cannot mend a race between workgroups, so that is the one to tell of.
    const example = worst.find(({ crossesWorkgroups }) => crossesWorkgroups) ?? (worst[0] as Race);
    examined.report({
      kind: memory.space === 'workgroup' ? 'workgroup-race' : 'storage-race',
      severity,
      memory,
      variable: memory.variable?.name ?? null,
      count: worst.reduce((sum, { count }) => sum + count, 0),
      spans: examined.spansOf(worst.flatMap(({ accesses }) => accesses.map(({ site }) => site))),
      example: () => describe(examined, example, worst),
    });
  }
  return found.some(({ isSameValue }) => !isSameValue);
}
