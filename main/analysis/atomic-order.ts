import type { Command } from '../trace/operations.ts';
import { WgslError } from '../wgsl/error.ts';
import type { Kernel } from '../wgsl/ir.ts';
import { walk } from '../wgsl/walk.ts';
import type { Catalog } from './catalog.ts';
import { originsOf } from './origins.ts';

/** How many launches back a value is followed. */
const MOST_FOLLOWED = 2000;

/** These leave the same value in any order, though each returns a different one. */
const COMMUTING = /^atomic(Add|Sub|Min|Max|And|Or|Xor)$/;
const ORDERED = /^atomic(Exchange|CompareExchangeWeak)$/;

/** Whether a correct run of this kernel can come out differently: an append, or a float sum by compare-and-swap. */
export function usesAtomicOrder({ functions }: Kernel): boolean {
  let depends = false;
  walk(
    functions.flatMap(({ body }) => body),
    (node, parent) => {
      if (node.kind !== 'builtin') return;
      depends ||= ORDERED.test(node.name) || (COMMUTING.test(node.name) && parent?.kind !== 'evaluate');
    },
  );
  return depends;
}

export function dependsOnAtomicOrder(catalog: Catalog, kernel: number): boolean {
  const program = catalog.program(kernel);
  return !(program instanceof WgslError) && usesAtomicOrder(program);
}

/** Whether this command, or a launch that fed it, has such a kernel. */
export function isShapedByAtomicOrder(catalog: Catalog, run: number, command: Command): boolean {
  const feeders = new Map([[command.position, command]]);
  for (const { operation, position } of feeders.values()) {
    if (operation.kind !== 'launch') continue;
    if (dependsOnAtomicOrder(catalog, operation.kernel)) return true;
    for (const { resource, range } of feeders.size < MOST_FOLLOWED ? catalog.uses(operation) : []) {
      for (const { command: feeder } of range ? originsOf(catalog.trace, run, resource, range, position) : []) {
        if (feeder) feeders.set(feeder.position, feeder);
      }
    }
  }
  return false;
}
