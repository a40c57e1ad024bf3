import { LIMITS } from '../../shared/limits.ts';
import { unsupported } from './error.ts';
import type { KernelFunction } from './ir.ts';
import { childrenOf, type Node } from './walk.ts';

/** They take the most stack to lower, and count four times. */
const BLOCKS: ReadonlySet<Node['kind']> = new Set(['block', 'if', 'switch', 'loop']);

/** Refuses a kernel that nests too deeply once its calls are inlined. Callees come before their callers. */
export function checkInlinedDepth(functions: readonly KernelFunction[]): void {
  const depths = new Map<KernelFunction, number>();
  const deepest = (nodes: readonly Node[]): number => nodes.reduce((most, node) => Math.max(most, depthOf(node)), 0);
  const depthOf = (node: Node): number =>
    (BLOCKS.has(node.kind) ? 4 : 1) +
    Math.max(deepest(childrenOf(node)), node.kind === 'call' ? (depths.get(node.callee) ?? 0) : 0);
  for (const checked of functions) {
    const depth = deepest(checked.body);
    if (depth > LIMITS.inlinedDepth)
      unsupported(checked.span, `Nesting more than ${LIMITS.inlinedDepth} deep, counting through calls,`);
    depths.set(checked, depth);
  }
}
