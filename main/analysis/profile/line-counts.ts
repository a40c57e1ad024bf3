/** Counts each source line's memory accesses by running a launch on the CPU. */
import type { LineCounts } from '../../../shared/profile.ts';
import type { Observer } from '../../simulator/flavour.ts';
import type { Program, AccessSite } from '../../ir/lowered/program.ts';
import { locate } from '../../ir/source.ts';

const WARP = 32;
const SECTOR_BYTES = 32;
/** Coalescing is judged by each thread's first so many accesses at a site. */
const SAMPLED_REQUESTS = 64;

type Tally = { -readonly [Key in keyof LineCounts]: LineCounts[Key] } & { needed: number; touched: number };

export class LineCounter implements Observer {
  readonly observed: readonly number[];
  private readonly counts: Float64Array;
  /** By site: how many accesses each thread has made there, and the offsets of its first. */
  private readonly requests = new Map<number, { readonly made: Int32Array; readonly offsets: Uint32Array }>();
  private readonly sectors: { needed: number; touched: number }[];

  constructor(
    private readonly program: Program,
    private readonly threads: number,
  ) {
    this.observed = program.memories
      .filter(({ space }) => ['storage', 'uniform', 'workgroup'].includes(space))
      .map(({ id }) => id);
    this.counts = new Float64Array(program.sites.length);
    this.sectors = program.sites.map(() => ({ needed: 0, touched: 0 }));
    for (const { id, memory } of program.sites) {
      if (memory?.space === 'storage')
        this.requests.set(id, { made: new Int32Array(threads), offsets: new Uint32Array(threads * SAMPLED_REQUESTS) });
    }
  }

  enter(): void {
    this.settleRequests();
  }

  access(site: number, thread: number, _cell: number, offset: number): void {
    (this.counts[site] as number)++;
    const requests = this.requests.get(site);
    const nth = requests?.made[thread] ?? SAMPLED_REQUESTS;
    if (!requests || nth === SAMPLED_REQUESTS) return;
    requests.offsets[thread * SAMPLED_REQUESTS + nth] = offset;
    requests.made[thread] = nth + 1;
  }

  lines(): LineCounts[] {
    this.settleRequests();
    const byLine = new Map<number, Tally>();
    for (const { id, span, memory, kind, isAtomic, bytes } of this.program.sites) {
      const count = this.counts[id] ?? 0;
      if (count === 0) continue;
      const { line, text } = locate(this.program.kernel.source, span.start);
      const tally = byLine.get(line) ?? {
        line,
        text,
        loads: 0,
        stores: 0,
        atomics: 0,
        bytes: 0,
        workgroupAccesses: 0,
        coalescing: null,
        needed: 0,
        touched: 0,
      };
      byLine.set(line, tally);
      if (memory?.space === 'workgroup') tally.workgroupAccesses += count;
      else {
        tally[isAtomic ? 'atomics' : kind === 'load' ? 'loads' : 'stores'] += count;
        tally.bytes += count * bytes;
      }
      tally.needed += this.sectors[id]?.needed ?? 0;
      tally.touched += this.sectors[id]?.touched ?? 0;
    }
    return Array.from(byLine.values(), ({ needed, touched, ...tally }) => ({
      ...tally,
      coalescing: touched > 0 ? needed / touched : null,
    })).sort((a, b) => a.line - b.line);
  }

  /** A warp's nth accesses at one site make one request. */
  private settleRequests(): void {
    for (const [id, { made, offsets }] of this.requests) {
      const { bytes } = this.program.sites[id] as AccessSite;
      const total = this.sectors[id] as (typeof this.sectors)[number];
      for (let first = 0; first < this.threads; first += WARP) {
        const lanes = made.subarray(first, first + WARP);
        for (let nth = Math.max(...lanes) - 1; nth >= 0; nth--) {
          const distinct = new Set<number>();
          lanes.forEach(
            (count, lane) => count > nth && distinct.add(offsets[(first + lane) * SAMPLED_REQUESTS + nth] as number),
          );
          // A vec3 cannot help bringing its padding along.
          total.needed += Math.ceil((distinct.size * 2 ** Math.ceil(Math.log2(bytes))) / SECTOR_BYTES);
          total.touched += new Set(Array.from(distinct, (offset) => Math.floor(offset / SECTOR_BYTES))).size;
        }
      }
      made.fill(0);
    }
  }
}
