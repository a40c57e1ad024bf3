/** What a whole launch asks of each roof, from the counts of some of its workgroups, and which lines ask it. */
import { ROOF_NAMES, type BlamedLine, type Roof } from '../../../shared/bounds.ts';
import type { FindingLocation } from '../../../shared/findings.ts';
import type { Stretch } from '../../ir/lowered/stretches.ts';
import type { Span } from '../../ir/source.ts';
import { idleByFork, SECTOR_BYTES, WARP, type WarpCounter } from '../execution/warp-counts.ts';
import type { Examined } from '../findings/kernel/examined.ts';
import type { KeptOperation, KeptWork } from './kept-work.ts';
import type { Traffic } from './traffic.ts';

const MOST_BLAMED = 5;
const LEAST_BLAMED_SHARE = 0.02;

export interface Demand {
  readonly launch: number;
  readonly threads: number;
  /** Of the lanes that took part. */
  readonly operations: number;
  readonly flops: number;
  readonly roofs: Readonly<Record<Roof, { readonly asked: number; readonly lines: readonly BlamedLine[] }>>;
  /** Its texels are in none of these. */
  readonly usesTextures: boolean;
}

type Charges = Map<Span, number>;

const totalOf = (charges: Charges): number => [...charges.values()].reduce((sum, amount) => sum + amount, 0);

function blame(examined: Examined, charges: Charges): BlamedLine[] {
  const total = totalOf(charges);
  const lines = new Map<string, FindingLocation & { share: number }>();
  // The heaviest place on a line stands for it.
  for (const [span, amount] of [...charges].sort((a, b) => b[1] - a[1])) {
    const location = examined.locate(span);
    const key = `${location.source} ${location.line}`;
    const line = lines.get(key) ?? { ...location, share: 0 };
    line.share += amount / total;
    lines.set(key, line);
  }
  return [...lines.values()]
    .filter(({ share }, i) => i === 0 || share >= LEAST_BLAMED_SHARE)
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_BLAMED);
}

export function demandOf(examined: Examined, counter: WarpCounter, traffic: Traffic, kept: KeptWork): Demand {
  const { workgroups, finished, size } = examined.run;
  const scale = workgroups / finished;
  const charges = Object.fromEntries(ROOF_NAMES.map((roof) => [roof, new Map()])) as Record<Roof, Charges>;
  const charge = (roof: Roof, span: Span, amount: number): void => {
    if (amount > 0) charges[roof].set(span, (charges[roof].get(span) ?? 0) + amount);
  };

  let [operations, flops] = [0, 0];
  const keptIn = ({ arithmetic }: Stretch): (KeptOperation & { span: Span; flops: number })[] =>
    arithmetic.flatMap(({ operation, flops: own }) => {
      const found = kept.operations.get(operation);
      return found ? { ...found, span: operation.span, flops: own } : [];
    });
  const weights = {
    operations: ({ issues }: KeptOperation) => issues,
    specialFunctions: ({ isSpecial }: KeptOperation) => Number(isSpecial),
  };
  for (const { stretch, active } of counter.stretches) {
    for (const each of keptIn(stretch)) {
      operations += active * each.issues;
      flops += active * each.flops;
    }
  }
  for (const roof of ['operations', 'specialFunctions'] as const) {
    // A warp takes as long with lanes missing. Those that sit out are charged to their branch.
    for (const { stretch, issued, lanes, active } of counter.stretches)
      for (const each of keptIn(stretch))
        charge(roof, each.span, (active + WARP * issued - lanes) * weights[roof](each));
    const weightOf = (stretch: Stretch): number => keptIn(stretch).reduce((sum, each) => sum + weights[roof](each), 0);
    for (const [span, idle] of idleByFork(counter.stretches, weightOf)) charge(roof, span, idle);
  }

  for (const { site, cost } of counter.sites) {
    if (site.memory?.space === 'workgroup') charge('workgroupMemory', site.span, cost);
    const own = traffic.sites.get(site);
    if (!own) continue;
    charge('deviceMemory', site.span, own.newToLaunch);
    if (site.kind === 'update') charge('atomics', site.span, cost);
    else if (site.kind === 'store') charge('stores', site.span, own.lines);
    else charge('sharedCache', site.span, own.newToWorkgroup * SECTOR_BYTES);
    if (site.kind === 'load' && !kept.droppedSites.has(site)) charge('loads', site.span, own.lines);
  }
  const queue = traffic.longestQueue(workgroups);
  for (const [{ span }, turns] of queue.bySite) charge('atomicQueue', span, turns);

  const whole: Partial<Record<Roof, number>> = {
    deviceMemory: traffic.deviceBytes(workgroups),
    atomicQueue: queue.turns,
  };
  const roofs = ROOF_NAMES.map((roof) => [
    roof,
    { asked: Math.round(whole[roof] ?? scale * totalOf(charges[roof])), lines: blame(examined, charges[roof]) },
  ]);
  return {
    launch: examined.command.launch,
    threads: workgroups * size,
    operations: Math.round(scale * operations),
    flops: Math.round(scale * flops),
    roofs: Object.fromEntries(roofs) as Demand['roofs'],
    usesTextures: examined.program.memories.some(({ space }) => space === 'texture'),
  };
}
