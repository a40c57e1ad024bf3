import type { Diff } from '../../shared/api.ts';
import type { BufferLayout, Layouts } from '../../shared/layout.ts';
import type { ObjectRef } from '../../shared/model.ts';
import { endOf } from '../../shared/ranges.ts';

/** A layout for the buffer's id wins over one for its label, which others may share. */
export function findLayout(
  layouts: Layouts,
  { id, label }: ObjectRef,
): { readonly key: string; readonly layout: BufferLayout } | undefined {
  const declared = Object.entries(layouts).map(([key, layout]) => ({ key, layout }));
  return declared.find(({ key }) => key === `#${id}`) ?? declared.find(({ key }) => key === label);
}

/** A layout counts from the buffer's start, so its diff begins there. Sides at two offsets have no common start. */
export function fromBufferStart(sides: Omit<Diff, 'view'>, layout: BufferLayout): Diff | undefined {
  const { other } = sides;
  if (other && other.offset !== sides.offset) return undefined;
  const view = { as: 'layout', layout } as const;
  return { ...sides, offset: 0, size: endOf(sides), other: other && { ...other, offset: 0 }, view };
}
