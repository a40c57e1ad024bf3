/** What becomes of a launch that writes bytes which it binds twice. */
import type { ReplaySettings } from '../../shared/replay.ts';
import type { Catalog } from '../trace/catalog.ts';
import { bindingOf } from '../trace/launch-memory.ts';
import type { Launch } from '../trace/operations.ts';
import { ADDRESS_GROUP } from '../ir/ir.ts';
import type { Program } from '../ir/lowered/program.ts';
import { writablePairs } from '../trace/overlap.ts';

export type AliasRule = Pick<ReplaySettings, 'alias' | 'nulledSlot'>;

/** Direct3D 11 unbinds one of two slots that share a writable resource. This models it, and gives their memories' ids. */
export function nulledMemories(catalog: Catalog, program: Program, launch: Launch, rule: AliasRule | null): number[] {
  if (rule?.alias !== 'd3d11') return [];
  const slots = program.memories
    .flatMap((memory) => {
      const binding = bindingOf(catalog, launch, memory);
      return binding && binding.group !== ADDRESS_GROUP ? [{ ...binding, memory: memory.id }] : [];
    })
    .sort((a, b) => (a.group - b.group || a.binding - b.binding) * (rule.nulledSlot === 'higher' ? 1 : -1));
  // SPIR-V may declare several variables in one slot.
  const collisions = writablePairs(slots).filter(
    ({ first, second, shared }) => shared && (first.group !== second.group || first.binding !== second.binding),
  );
  return [...new Set(collisions.map(({ second }) => second.memory))];
}
