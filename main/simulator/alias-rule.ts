/** What becomes of a launch that writes bytes which it binds twice. */
import { intersect } from '../../shared/ranges.ts';
import type { ReplaySettings } from '../../shared/replay.ts';
import type { Catalog } from '../trace/catalog.ts';
import type { Binding, Launch } from '../trace/operations.ts';
import type { Program } from '../ir/lowered/program.ts';
import { bindingOf } from './resources.ts';

export type AliasRule = Pick<ReplaySettings, 'alias' | 'nulledSlot'>;

function collide(a: Binding, b: Binding): boolean {
  const isWritten = a.access !== 'read' || b.access !== 'read';
  return a.resource === b.resource && isWritten && !!a.range && !!b.range && !!intersect(a.range, b.range);
}

/** Direct3D 11 unbinds one of two slots that share a writable resource. This models it, and gives their memories' ids. */
export function nulledMemories(catalog: Catalog, program: Program, launch: Launch, rule: AliasRule | null): number[] {
  if (rule?.alias !== 'd3d11') return [];
  const slots = program.memories
    .flatMap((memory) => {
      const binding = bindingOf(catalog, launch, memory);
      return binding ? [{ ...binding, memory: memory.id }] : [];
    })
    .sort((a, b) => (a.group - b.group || a.binding - b.binding) * (rule.nulledSlot === 'higher' ? 1 : -1));
  return slots.filter((slot, i) => slots.slice(0, i).some((kept) => collide(kept, slot))).map(({ memory }) => memory);
}
