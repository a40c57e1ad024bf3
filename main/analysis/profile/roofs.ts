/** Measures a GPU's roofs with the built-in kernels. */
import { ROOF_NAMES, type Roofs } from '../../../shared/bounds.ts';
import type { AdapterInfo, Grid } from '../../../shared/model.ts';
import { Clocks } from '../../replay/clocks.ts';
import { median } from '../statistics.ts';
import { CHAIN_KERNEL, CHAIN_STEPS, EMPTY_KERNEL, ROOF_KERNELS } from './roof-kernels.ts';

/** Runs one launch, and gives its time as its backend would. */
export type TimedLaunch = (grid: Grid) => Promise<number>;

/** A GPU with two zeroed buffers of `GAUGE_BYTES`, at bindings 0 and 1. */
export interface Gauge {
  readonly adapter: AdapterInfo;
  /** Takes WGSL. */
  compile(code: string): TimedLaunch;
}

/** A launch this long hides its own start and end. */
const LONG_ENOUGH_NS = 2e6;
const [MOST_WORKGROUPS, GRID_WIDTH] = [2 ** 24, 2 ** 15];
const [REPEATS, EMPTY_REPEATS] = [3, 15];

async function timesOf(launch: TimedLaunch, workgroups: number, repeats: number): Promise<number[]> {
  const grid = [Math.min(workgroups, GRID_WIDTH), Math.ceil(workgroups / GRID_WIDTH), 1] as const;
  const times: number[] = [];
  while (times.length < repeats) times.push(await launch(grid));
  return times;
}

/** The most workgroups a second, in the smallest grid that takes long enough. */
async function rateOf(launch: TimedLaunch): Promise<number> {
  for (let workgroups = 1; ; workgroups *= 4) {
    const ns = Math.min(...(await timesOf(launch, workgroups, REPEATS)));
    if (ns >= LONG_ENOUGH_NS || workgroups >= MOST_WORKGROUPS) return (1e9 * workgroups) / ns;
  }
}

export async function measureRoofs(gauge: Gauge, backend: string): Promise<Roofs> {
  const kernels = ROOF_NAMES.map((roof) => [roof, gauge.compile(ROOF_KERNELS[roof].code)] as const);
  const [empty, chain] = [gauge.compile(EMPTY_KERNEL), gauge.compile(CHAIN_KERNEL)];
  const clocks = new Clocks(async () => void (await timesOf(chain, 1, 1)));
  await clocks.raise();
  const stepNs = Math.min(...(await timesOf(chain, 1, REPEATS))) / CHAIN_STEPS;
  const launchNs = median(await timesOf(empty, 1, EMPTY_REPEATS));
  const rates: [string, number][] = [];
  for (const [roof, launch] of kernels) rates.push([roof, ROOF_KERNELS[roof].perWorkgroup * (await rateOf(launch))]);
  const perSecond = Object.fromEntries(rates) as Roofs['perSecond'];
  return { backend, perSecond, launchNs, fullThreads: Math.round((perSecond.operations * stepNs) / 1e9) };
}
