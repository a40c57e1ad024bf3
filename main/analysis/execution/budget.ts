/**
 * Shares an analysis's time among a run's launches. It counts operations, of about a nanosecond each, so that it chooses
 * alike every time. The clock takes over only when it is far ahead, as on a busy machine, or with large kernels, which run
 * slowly for seconds until V8 has optimized them.
 */
import type { Catalog } from '../../trace/catalog.ts';
import { countLaunches, type LaunchCommand } from '../../trace/commands.ts';
import { kernelName } from '../../trace/describe.ts';
import { getRun } from '../../trace/runs.ts';

/** What reading a launch from the trace and starting it costs. */
export const LAUNCH_WEIGHT = 3e5;
/** On top of the budget, so that each kernel and grid gets a turn however much came before it. */
const RESERVE = 0.5;
/** How far the clock may be ahead of the count: so many nanoseconds, and this share of the budget. */
const LEAD = { least: 5e9, share: 0.25 };

/** The launches of one kernel on one grid. */
export interface Series {
  readonly kernel: string;
  remaining: number;
  /** Of its latest launch. Undefined until there has been one. */
  cost?: number;
  /** The work of that launch for each workgroup, and what it took besides. */
  rate?: { readonly each: number; readonly fixed: number };
  /** One workgroup showed an error. */
  isDecided?: boolean;
  /** Where only a share of its launches can run, how much of the next has been earned. */
  credit: number;
}

export class Budget {
  private counted = 0;
  /** In nanoseconds. */
  private timed = 0;
  /** What the remaining launches of the series that have begun would cost. */
  private projected = 0;
  private unseenSeries: number;
  private unseenLaunches = 0;
  private seenLaunches = 0;
  private readonly series = new Map<string, Series>();
  private readonly seenKernels = new Set<string>();
  /** Each launch's inputs come from running the ones before it, so it is no use to leave gaps. */
  private readonly isChained: boolean;

  constructor(
    private readonly catalog: Catalog,
    run: number,
    private readonly total: number,
    only?: readonly LaunchCommand[],
  ) {
    const counts = only?.map((command) => ({ ...this.identify(command), count: 1 }));
    for (const { kernel, grid, count } of counts ?? countLaunches(catalog.trace, run)) {
      const key = `${grid} ${kernel}`;
      this.series.set(key, { kernel, remaining: count + (this.series.get(key)?.remaining ?? 0), credit: 0 });
      this.unseenLaunches += count;
    }
    this.unseenSeries = this.series.size;
    this.isChained = getRun(catalog.trace, run).withoutContents > 0;
  }

  private identify({ operation }: LaunchCommand): { kernel: string; grid: string } {
    return { kernel: kernelName(this.catalog, operation.kernel), grid: JSON.stringify(operation.grid ?? null) };
  }

  private get spent(): number {
    return Math.max(this.counted, this.timed - Math.max(LEAD.least, LEAD.share * this.total));
  }

  get left(): number {
    return Math.max(0, this.total - this.spent);
  }

  private get reserve(): number {
    return (RESERVE * this.total) / this.series.size;
  }

  /** How far along it is, with `underWay` charged for and still to be done. */
  fraction(underWay: number): number {
    const unseen = this.unseenLaunches * (this.spent / this.seenLaunches || LAUNCH_WEIGHT);
    return Math.max(0, this.spent - underWay) / (this.spent + Math.min(this.left, this.projected + unseen)) || 0;
  }

  /** Call once for each launch that ran, in order. */
  next(command: LaunchCommand): Series {
    const { kernel, grid } = this.identify(command);
    const series = this.series.get(`${grid} ${kernel}`) ?? { kernel, remaining: 1, credit: 0 };
    this.seenLaunches++;
    if (series.cost === undefined) {
      this.unseenSeries--;
      this.unseenLaunches -= series.remaining;
    }
    this.projected -= series.cost ?? 0;
    series.remaining--;
    return series;
  }

  /** The first of a series gets a turn. Where the rest will not all fit, an even share of them does, and the last. */
  takes(series: Series): boolean {
    const { kernel, cost, remaining } = series;
    const isNewKernel = !this.seenKernels.has(kernel);
    this.seenKernels.add(kernel);
    const hasReserve = this.spent < (1 + RESERVE) * this.total;
    if (cost === undefined) return isNewKernel || hasReserve;
    if (cost > this.left) return remaining === 0 && hasReserve && cost <= this.reserve;
    const slowness = this.spent > this.counted ? this.timed / this.counted : 1;
    series.credit += this.isChained ? 1 : Math.min(1, this.left / (slowness * (this.projected + cost)));
    if (series.credit < 1 && remaining > 0) return false;
    series.credit--;
    return true;
  }

  /** How much of its cost a launch that was taken may spend. */
  allowance(cost: number): number {
    const { left, reserve } = this;
    return cost <= left ? cost : Math.max(reserve, this.unseenSeries > 0 ? left / 2 : left);
  }

  expect(series: Series, cost: number): void {
    this.projected += series.remaining * (cost - (series.cost ?? 0));
    series.cost = cost;
  }

  charge(operations: number): void {
    this.counted += operations;
  }

  /** What work that was charged for really took. */
  clock(milliseconds: number): void {
    this.timed += 1e6 * milliseconds;
  }
}
