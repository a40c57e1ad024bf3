/** Screens a run by its bindings, for the few commands whose real bytes have to be looked at. */
import { intersect } from '../../../shared/ranges.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf } from '../../trace/commands.ts';
import { LastTouches, type Layer } from './last-touches.ts';
import { HOST, Links } from './links.ts';
import { Ordering } from './ordering.ts';
import { declaredParts, type Part } from './touches.ts';

/** Past this many innocent commands, it is cheaper to suspect the rest than to search them again and again. */
const MOST_CLEARED = 64;

/**
 * The positions of the commands that may touch the same bytes as another, one of them writing, with nothing to order
 * the two. `lastUse` has the last position at which each resource is needed.
 */
export function findSuspects(
  catalog: Catalog,
  run: number,
  lastUse?: ReadonlyMap<number, number>,
  partsOf = declaredParts,
): Set<number> {
  const suspects = new Set<number>();
  if (catalog.api.impliesBarriers) return suspects;
  const links = new Links(catalog, run);
  const ordering = new Ordering();
  const touches = new LastTouches();
  /** Oldest first. */
  const unsuspected = new WeakMap<Layer, Part[]>();

  const screen = ({ resource, range, touch }: Part, layer: Layer): void => {
    const isOrdered = (position: number): boolean =>
      position < 0 || ordering.firstGap({ ...layer.like, position }, touch, resource, range) === undefined;
    if (isOrdered(layer.latest(range))) return;
    suspects.add(touch.position);
    const earlier = unsuspected.get(layer) ?? [];
    const cleared: Part[] = [];
    while (!isOrdered(earlier.at(-1)?.touch.position ?? -1)) {
      const other = earlier.pop() as Part;
      if (intersect(other.range, range)) suspects.add(other.touch.position);
      else cleared.push(other);
    }
    if (cleared.length <= MOST_CLEARED) earlier.push(...cleared.reverse());
    else for (const other of cleared) suspects.add(other.touch.position);
  };

  for (const command of commandsOf(catalog.trace, run)) {
    // A readback is what the host could read. What it did read cannot be seen.
    if (command.status !== 'ran' || command.operation.kind === 'readback') continue;
    for (const link of links.of(command)) ordering.add(link);
    const queue = links.queueOf(command);
    const parts = partsOf(catalog, command, queue);
    for (const part of parts)
      for (const layer of touches.layersOf(part.resource))
        if (part.touch.action !== 'read' || layer.like.action !== 'read') screen(part, layer);
    for (const part of parts) {
      if (lastUse?.get(part.resource) === command.position) touches.release(part.resource);
      else if (queue !== HOST) {
        const layer = touches.add(part);
        if (!unsuspected.get(layer)?.push(part)) unsuspected.set(layer, [part]);
      }
    }
  }
  return suspects;
}
