import type { NewBarrier } from '../../rewriter.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import type { Instruction } from '../binary/instruction.ts';
import { MAKE_AVAILABLE, MAKE_VISIBLE, orderingOf, WORKGROUP_SCOPE } from '../binary/memory-semantics.ts';
import type { Patcher } from './patcher.ts';
import { instructionAt } from './steps.ts';

export function addBarriers(patcher: Patcher, barriers: readonly NewBarrier[]): void {
  const { reading, module, source } = patcher;
  const scope = patcher.constant(WORKGROUP_SCOPE);
  const visibility = module.memoryModel === VULKAN_MEMORY_MODEL ? MAKE_AVAILABLE | MAKE_VISIBLE : 0;
  // Where one statement ends and the next starts, what belongs to the first goes first.
  for (const barrier of barriers.toSorted((a, b) => a.side.localeCompare(b.side))) {
    const { side, statement, space } = barrier;
    const line = source?.insert(side, statement, `${reading.dialect.terms.barrierFor[space]}();`);
    const semantics = patcher.constant(orderingOf(space) | visibility);
    patcher.before(instructionAt(reading, barrier) as Instruction, line).add('ControlBarrier', scope, scope, semantics);
  }
}
