/** A launch's counts, by source line. */
import type { LineCounts } from '../../../shared/profile.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { locate, type Span } from '../../ir/source.ts';
import { idleByFork, type WarpCounter } from '../execution/warp-counts.ts';

const ZEROS = {
  ...{ loads: 0, stores: 0, atomics: 0, bytes: 0, workgroupAccesses: 0, operations: 0, flops: 0 },
  ...{ sectors: 0, neededSectors: 0, bankConflicts: 0, idleLanes: 0, contendedAtomics: 0 },
};

export function countLines({ kernel }: Program, counter: WarpCounter): LineCounts[] {
  counter.settle();
  const byLine = new Map<number, typeof ZEROS & Pick<LineCounts, 'line' | 'text'>>();
  const at = ({ start }: Span): typeof ZEROS => {
    const { line, text } = locate(kernel.source, start);
    const tally = byLine.get(line) ?? { line, text, ...ZEROS };
    byLine.set(line, tally);
    return tally;
  };
  for (const { site, accesses, cost, least, contended } of counter.sites) {
    if (accesses === 0) continue;
    const tally = at(site.span);
    tally.contendedAtomics += contended;
    if (site.memory?.space === 'workgroup') {
      tally.workgroupAccesses += accesses;
      tally.bankConflicts += cost - least;
      continue;
    }
    tally[site.isAtomic ? 'atomics' : site.kind === 'load' ? 'loads' : 'stores'] += accesses;
    tally.bytes += accesses * site.bytes;
    if (site.memory?.space !== 'storage') continue;
    tally.sectors += cost;
    tally.neededSectors += least;
  }
  for (const { stretch, active } of counter.stretches) {
    for (const { operation, flops } of active > 0 ? stretch.arithmetic : []) {
      const tally = at(operation.span);
      tally.operations += active;
      tally.flops += active * flops;
    }
  }
  for (const [span, idle] of idleByFork(counter.stretches)) at(span).idleLanes += Math.round(idle);
  return Array.from(byLine.values(), ({ neededSectors, ...tally }) => ({
    ...tally,
    coalescing: tally.sectors > 0 ? neededSectors / tally.sectors : null,
  })).sort((a, b) => a.line - b.line);
}
