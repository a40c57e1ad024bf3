/** Clears the launches whose bindings overlap in no set order, where the GPU shows that what they touch does not. */
import { between, endOf, intersect, merge, type Range } from '../../../shared/ranges.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf, type LaunchCommand } from '../../trace/commands.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { dependsOnOthers } from '../compare/atomic-order.ts';
import { LaunchInputs } from '../execution/launch-inputs.ts';
import type { CheckContext } from './source.ts';
import { findSuspects } from '../ordering/suspects.ts';
import { declaredParts, type Part } from '../ordering/touches.ts';
import { runsOf, type Reach } from '../screen/reach.ts';

/** More runs of words than this count as one, with their gaps. */
const MOST_RUNS = 256;

function stretchesOf(reach: Reach): Range[] {
  const runs: Range[] = [];
  let end = 0;
  for (const run of runsOf(reach)) {
    if (runs.length <= MOST_RUNS) runs.push(run);
    end = endOf(run);
  }
  return runs.length > MOST_RUNS ? [between(runs[0]?.offset ?? 0, end)] : runs;
}

interface Stretches extends Omit<Reach, 'bits'> {
  readonly ranges: readonly Range[];
}

function narrowed(catalog: Catalog, { operation }: LaunchCommand, all: readonly Stretches[], part: Part): Part[] {
  if (part.touch.isSure) return [part];
  const unlike: Reach['kind'] = part.touch.action === 'read' ? 'store' : 'load';
  const touched = all.flatMap(({ memory, kind, ranges }) => {
    const { resource, range } = bindingOf(catalog, operation, memory) ?? {};
    if (!range || resource !== part.resource || kind === unlike) return [];
    return ranges.flatMap(({ offset, size }) => intersect({ offset: range.offset + offset, size }, part.range) ?? []);
  });
  return merge(touched).map((range) => ({ ...part, range }));
}

/** As `findSuspects`, with each screened launch held to the words that it touches. */
export async function screenedSuspects(
  { catalog, run, screening, pace }: CheckContext,
  lastUse: ReadonlyMap<number, number>,
): Promise<Set<number>> {
  const suspects = findSuspects(catalog, run.id, lastUse);
  if (suspects.size === 0) return suspects;
  const source = new LaunchInputs(catalog, run.id, lastUse);
  const reaches = new Map<number, Stretches[]>();
  for (const command of commandsOf(catalog.trace, run.id)) {
    if (!screening.isPossible) break;
    await pace.step('Finding the bytes that unordered launches touch');
    const isSuspect = command.launch !== null && suspects.has(command.position);
    const { screened } = isSuspect ? await screening.attempt(command as LaunchCommand, source, { reach: true }) : {};
    // A race or an atomic could send it elsewhere under another schedule.
    if (screened?.flagged.length === 0 && !dependsOnOthers(screened.result.program))
      reaches.set(
        command.position,
        screened.reach.map((reach) => ({ memory: reach.memory, kind: reach.kind, ranges: stretchesOf(reach) })),
      );
    source.pass(command, screened?.result);
  }
  if (reaches.size === 0) return suspects;
  return findSuspects(catalog, run.id, lastUse, (_catalog, command, queue) => {
    const [parts, reach] = [declaredParts(catalog, command, queue), reaches.get(command.position)];
    return reach ? parts.flatMap((part) => narrowed(catalog, command as LaunchCommand, reach, part)) : parts;
  });
}
