/** Clears the launches whose bindings overlap in no set order, where the GPU shows that what they touch does not. */
import { intersect, merge } from '../../../shared/ranges.ts';
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, type LaunchCommand } from '../../trace/commands.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { dependsOnOthers } from '../compare/atomic-order.ts';
import { LaunchInputs } from '../execution/launch-inputs.ts';
import type { CheckContext } from './source.ts';
import { findSuspects } from '../ordering/suspects.ts';
import { declaredParts, type Part } from '../ordering/touches.ts';
import type { Screened } from '../screen/screen.ts';

function narrowed(catalog: Catalog, { operation }: LaunchCommand, reach: Screened['reach'], part: Part): Part[] {
  if (part.touch.isSure) return [part];
  const unlike: AccessSite['kind'] = part.touch.action === 'read' ? 'store' : 'load';
  const ranges = [...reach].flatMap(([site, { offset, size }]) => {
    const { resource, range } = bindingOf(catalog, operation, site.memory as Memory) ?? {};
    if (!range || resource !== part.resource || site.kind === unlike) return [];
    return intersect({ offset: range.offset + offset, size }, part.range) ?? [];
  });
  return merge(ranges).map((range) => ({ ...part, range }));
}

/** As `findSuspects`, with each screened launch held to the range that each of its accesses spans. */
export async function screenedSuspects(
  { catalog, run, screening, pace }: CheckContext,
  lastUse: ReadonlyMap<number, number>,
): Promise<Set<number>> {
  const suspects = findSuspects(catalog, run.id, lastUse);
  if (suspects.size === 0) return suspects;
  const source = new LaunchInputs(catalog, run.id, lastUse);
  const reaches = new Map<number, Screened['reach']>();
  for (const command of commandsOf(catalog.trace, run.id)) {
    if (!screening.isPossible) break;
    await pace.step('Finding the bytes that unordered launches touch');
    const isSuspect = command.launch !== null && suspects.has(command.position);
    const { screened } = isSuspect ? await screening.attempt(command as LaunchCommand, source, { reach: true }) : {};
    // A race or an atomic could send it elsewhere under another schedule.
    if (screened?.flagged.length === 0 && !dependsOnOthers(screened.result.program))
      reaches.set(command.position, screened.reach);
    source.pass(command, screened?.result);
  }
  if (reaches.size === 0) return suspects;
  return findSuspects(catalog, run.id, lastUse, (_catalog, command, queue) => {
    const [parts, reach] = [declaredParts(catalog, command, queue), reaches.get(command.position)];
    return reach ? parts.flatMap((part) => narrowed(catalog, command as LaunchCommand, reach, part)) : parts;
  });
}
