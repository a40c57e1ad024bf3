import type { Command } from '../../trace/operations.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Kernel } from '../../ir/ir.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { isFloat } from '../../ir/types.ts';
import { walk } from '../../ir/walk.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { originsOf } from '../../trace/origins.ts';

/** How many launches back a value is followed. */
const MOST_FOLLOWED = 2000;

/** Whether a correct run of this kernel can come out differently: an append, or a sum of floats. */
export function usesAtomicOrder({ functions }: Kernel): boolean {
  let depends = false;
  walk(
    functions.flatMap(({ body }) => body),
    (node, parent) => {
      if (node.kind !== 'atomic' || node.operation === 'load' || node.operation === 'store') return;
      // The others leave the same integer in any order, though each returns a different one.
      const isOrdered =
        node.operation === 'exchange' || node.operation === 'compare' || (node.operation === '+' && isFloat(node.type));
      depends ||= isOrdered || parent?.kind !== 'evaluate';
    },
  );
  return depends;
}

export function dependsOnAtomicOrder(catalog: Catalog, kernel: number): boolean {
  const program = catalog.typedKernel(kernel);
  return !(program instanceof ShaderError) && usesAtomicOrder(program);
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

/** Whether a workgroup may do something else when others do not run, or run in another order. */
export function dependsOnOthers(program: Program): boolean {
  const shares = program.sites.some(({ isAtomic, memory }) => isAtomic && memory?.space === 'storage');
  return shares && (usesAtomicOrder(program.kernel) || atomicRoles(program).deliberate.size > 0);
}
