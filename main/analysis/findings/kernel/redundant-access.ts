import { formatCount } from '../../../../shared/format.ts';
import type { Observer } from '../../../simulator/flavour.ts';
import { KernelFault, OutOfWork, type LaunchRun } from '../../../simulator/launch-run.ts';
import type { Memory, AccessSite } from '../../../ir/lowered/program.ts';
import type { Trial } from '../../execution/trial.ts';
import { groupedBy, pathIn, type Examined } from './examined.ts';

/** A shorter loop has little to gain. */
const LEAST_ITERATIONS = 8;
/** Of the iterations, so that `if (j != i)` does not hide it. */
const LEAST_SHARE = 0.75;
/** Enough for several threads of a long kernel. */
export const WORK_SAMPLED = 2e7;

/** One thread's accesses at one site, during one run of its loop. */
interface Streak {
  readonly visit: number;
  readonly offset: number;
  length: number;
}

type Steady = [AccessSite, Streak];

class Watcher implements Observer {
  /** The sites that have never moved, with their longest streak. */
  readonly steady = new Map<AccessSite, Streak | null>();
  private readonly streaks = new Map<number, Streak>();
  /** By loop and thread. */
  private readonly visits: Int32Array;
  private readonly iterations: Int32Array;

  constructor(
    private readonly sites: readonly AccessSite[],
    candidates: readonly AccessSite[],
    loops: number,
    private readonly threads: number,
  ) {
    for (const site of candidates) this.steady.set(site, null);
    [this.visits, this.iterations] = [new Int32Array(loops * threads), new Int32Array(loops * threads)];
  }

  loop(loop: number, thread: number, isIteration: boolean): void {
    const at = loop * this.threads + thread;
    this.iterations[at] = isIteration ? (this.iterations[at] as number) + 1 : 0;
    if (!isIteration) (this.visits[at] as number)++;
  }

  access(id: number, thread: number, _cell: number, offset: number): void {
    const site = this.sites[id] as AccessSite;
    const longest = this.steady.get(site);
    if (longest === undefined) return;
    const at = (site.loop ?? 0) * this.threads + thread;
    const [visit, iteration] = [this.visits[at] as number, this.iterations[at] as number];
    let streak = this.streaks.get(id * this.threads + thread);
    if (streak?.visit !== visit) this.streaks.set(id * this.threads + thread, (streak = { visit, offset, length: 0 }));
    if (streak.offset !== offset) {
      this.steady.delete(site);
      if (this.steady.size === 0) throw new KernelFault('every site has moved');
    } else if (++streak.length > (longest?.length ?? 0) && streak.length >= LEAST_SHARE * iteration)
      this.steady.set(site, streak);
  }
}

function describe(
  examined: Examined,
  memory: Memory,
  [site, { offset, length }]: Steady,
  all: readonly Steady[],
): string {
  const here = all.filter(([{ loop }, streak]) => loop === site.loop && streak.offset === offset);
  const verbs = ['load', 'store'].filter((kind) => here.some(([each]) => each.kind === kind)).map((kind) => `${kind}s`);
  const { line } = examined.locate(examined.program.loops[site.loop ?? 0] ?? site.span);
  const advice = verbs.includes('stores')
    ? 'Work on a local variable, and store it once after the loop.'
    : 'Load it into a local variable before the loop.';
  return (
    `The loop at line ${line} ${verbs.join(' and ')} ${examined.quote(site.span)} at the same address again and again:` +
    ` ${memory.variable?.name}${pathIn(memory.type, offset)}, ${formatCount(length)} times in one thread.` +
    ` A driver that cannot rule out aliasing goes to memory each time. ${advice}`
  );
}

/** Judged from the start of one workgroup. `run` need not have started. `onLong` says that no launch could show more of it. */
export function steadySites(trial: Trial, run: LaunchRun, onLong?: () => void): Steady[] {
  const { program } = trial;
  // Between storage barriers, other threads may be meant to change it.
  const isFenced = program.barriers.some(({ orders }) => orders.includes('storage'));
  // A local copy would miss what is written through another variable.
  const isAlone = (memory: Memory): boolean =>
    run.regions.some(({ members }) => members.size === 1 && members.has(memory));
  const candidates = program.sites.filter(
    ({ memory, loop, isAtomic, isCoherent }) =>
      memory?.space === 'storage' &&
      loop !== null &&
      !isAtomic &&
      !isCoherent &&
      isAlone(memory) &&
      !(isFenced && trial.written.includes(memory)),
  );
  if (candidates.length === 0 || run.workgroups === 0) return [];

  const observer = new Watcher(program.sites, candidates, program.loops.length, run.size);
  const observed = [...new Set(candidates.map(({ memory }) => memory?.id ?? 0))];
  try {
    trial
      .start({ firstWorkgroup: 0, observer, workLimit: WORK_SAMPLED, flavour: { observed, observesLoops: true } })
      .step();
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
    if (error instanceof OutOfWork) onLong?.();
  }
  return [...observer.steady].filter((entry): entry is Steady => (entry[1]?.length ?? 0) >= LEAST_ITERATIONS);
}

/** Gives whether that settles it: it found some, or the launch was long enough to tell. */
export function reportRedundantAccesses(examined: Examined): boolean {
  let isLong = false;
  const found = steadySites(examined.trial, examined.run, () => (isLong = true));
  for (const [memory, entries] of groupedBy(found, ([site]) => site.memory as Memory)) {
    const sites = entries.map(([site]) => site);
    // A store costs more than a load, and keeps the driver from holding the loads.
    const worst = entries.find(([{ kind }]) => kind === 'store') ?? entries[0];
    const [site, streak] = worst;
    examined.report({
      kind: 'redundant-access',
      severity: 'note',
      memory,
      variable: memory.variable?.name ?? null,
      count: sites.length,
      spans: examined.spansOf(sites),
      example: () => ({
        message: describe(examined, memory, worst, entries),
        element: examined.element(memory, streak.offset, site.bytes),
      }),
    });
  }
  return found.length > 0 || isLong;
}
