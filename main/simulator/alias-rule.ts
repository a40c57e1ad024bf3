/** What becomes of a launch that writes bytes which it binds twice. */
import type { ReplaySettings } from '../../shared/replay.ts';
import type { Catalog } from '../trace/catalog.ts';
import { bindingOf } from '../trace/launch-memory.ts';
import type { Binding, Launch } from '../trace/operations.ts';
import { ADDRESS_GROUP } from '../ir/ir.ts';
import type { Program } from '../ir/lowered/program.ts';
import { writablePairs } from '../trace/overlap.ts';

export type AliasRule = Pick<ReplaySettings, 'alias' | 'nulledSlot'>;

function order(a: Binding, b: Binding): number {
  return a.group - b.group || a.binding - b.binding || a.element - b.element;
}

/** Direct3D 11 unbinds one of two slots that share a writable resource. This models it, and gives their memories' ids. */
export function nulledMemories(catalog: Catalog, program: Program, launch: Launch, rule: AliasRule | null): number[] {
  if (rule?.alias !== 'd3d11') return [];
  const slots = program.memories
    .flatMap((memory) => {
      const binding = bindingOf(catalog, launch, memory);
      if (!binding || binding.group === ADDRESS_GROUP) return [];
      // Direct3D binds a buffer as the shader declares it, and Vulkan's layouts make every storage buffer writable.
      return [{ ...binding, access: memory.variable?.access ?? binding.access, memory: memory.id }];
    })
    .sort((a, b) => order(a, b) * (rule.nulledSlot === 'higher' ? 1 : -1));
  // SPIR-V may declare several variables in one slot.
  const collisions = writablePairs(slots).filter(({ first, second, shared }) => shared && order(first, second) !== 0);
  return [...new Set(collisions.map(({ second }) => second.memory))];
}
