import type { ReachedBuffer, SpreadPoint } from '../../../shared/comparison.ts';
import { objectRef } from '../../trace/objects.ts';
import type { LaunchPair } from './launch-pair.ts';
import { valueCount, type Counterparts, type RunPair } from './run-pair.ts';
import type { ValueDifferences } from './values.ts';

const MOST_POINTS = 1000;
const MOST_BUFFERS = 200;

/** How far a difference has got after each launch. */
export class Spread {
  readonly points: SpreadPoint[] = [];
  private readonly buffers = new Map<number, ReachedBuffer>();

  constructor(private readonly pair: RunPair) {}

  get reached(): ReachedBuffer[] {
    return [...this.buffers.values()];
  }

  add({ left, right }: LaunchPair, outputs: readonly { parts: Counterparts; found: ValueDifferences | null }[]): void {
    const { launch } = left;
    const { catalog, summary } = this.pair.left;
    const point = { launch, rightLaunch: right.launch, differingValues: 0, totalValues: 0 };
    for (const { parts, found } of outputs) {
      if (!found) return;
      const counts = { differingValues: found.differing, totalValues: valueCount(parts) };
      point.differingValues += counts.differingValues;
      point.totalValues += counts.totalValues;
      const id = parts.left.buffer;
      const known = this.buffers.get(id);
      if (!known && (found.differing === 0 || this.buffers.size >= MOST_BUFFERS)) continue;
      const first = known ?? { buffer: objectRef(catalog.trace, id), firstLaunch: launch };
      this.buffers.set(id, { ...first, ...counts, lastLaunch: launch, final: this.pair.finalDiff(parts) });
    }
    const last = this.points.at(-1);
    const bucket = (of: number): number => Math.floor((of * MOST_POINTS) / summary.launches);
    if (!last || bucket(last.launch) !== bucket(launch)) this.points.push(point);
    else if (point.differingValues > last.differingValues) this.points[this.points.length - 1] = point;
  }
}
