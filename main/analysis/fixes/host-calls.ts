/** The calls that would order what a finding says is unordered. */
import type { Finding } from '../../../shared/findings.ts';
import type { AddedCall } from '../../../shared/replay.ts';
import type { ScopeNames } from '../../../shared/synchronization.ts';
import { CannotRewrite } from '../../languages/rewriter.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, getCommand } from '../../trace/commands.ts';
import { findSite } from '../../trace/objects.ts';
import type { Command } from '../../trace/operations.ts';
import { isHostUpload } from '../../trace/overwritten-uploads.ts';

function addedBefore({ site, operation }: Command, call: AddedCall['call']): AddedCall {
  return { site, before: operation.kind, call };
}

function submitsFor({ trace }: Catalog, run: number, { severity, sites, element }: Finding): AddedCall[] {
  if (severity !== 'error') throw new CannotRewrite('the trace does not show which of the two values was meant');
  const stack = JSON.stringify(sites.find(({ role }) => role === 'overwritten at')?.site ?? null);
  const judged = new Set<number | null>();
  for (const command of commandsOf(trace, run)) {
    if (!isHostUpload(command) || command.operation.buffer !== element?.buffer || judged.has(command.site)) continue;
    if (JSON.stringify(findSite(trace, command.site)) === stack) return [addedBefore(command, 'submit')];
    judged.add(command.site);
  }
  return [];
}

export function callsFor(catalog: Catalog, run: number, finding: Finding): AddedCall[] {
  if (finding.kind === 'overwritten-upload') return submitsFor(catalog, run, finding);
  return finding.unordered.map(({ later, add }) => {
    if (later.queue !== null && !add)
      throw new CannotRewrite('the commands are on two queues, which takes a semaphore');
    return addedBefore(getCommand(catalog.trace, run, later.position), add ?? 'wait');
  });
}

/** With one barrier for each place. */
export function mergedCalls(calls: readonly AddedCall[]): AddedCall[] {
  const union = (a: ScopeNames, b: ScopeNames): ScopeNames => ({
    stages: [...new Set([...a.stages, ...b.stages])],
    accesses: [...new Set([...a.accesses, ...b.accesses])],
  });
  const merged = new Map<string, AddedCall>();
  for (const { site, before, call } of calls) {
    const key = JSON.stringify([site, before, typeof call === 'object' || call]);
    const { call: known = call } = merged.get(key) ?? {};
    const isBarrier = typeof call === 'object' && typeof known === 'object';
    merged.set(key, {
      site,
      before,
      call: isBarrier
        ? { source: union(known.source, call.source), destination: union(known.destination, call.destination) }
        : call,
    });
  }
  return [...merged.values()];
}
