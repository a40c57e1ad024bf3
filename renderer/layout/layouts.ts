import type { BufferLayout, Layouts } from '../../shared/layout.ts';
import type { ObjectRef } from '../../shared/model.ts';

/** A layout for the buffer's id wins over one for its label, which others may share. */
export function findLayout(
  layouts: Layouts,
  { id, label }: ObjectRef,
): { readonly key: string; readonly layout: BufferLayout } | undefined {
  const declared = Object.entries(layouts).map(([key, layout]) => ({ key, layout }));
  return declared.find(({ key }) => key === `#${id}`) ?? declared.find(({ key }) => key === label);
}
