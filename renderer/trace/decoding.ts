/** The ways to read a buffer's bytes, which the diff and the export both offer. */
import type { BufferType, BufferView } from '../../shared/api.ts';
import type { Scalar } from '../../shared/data-type.ts';
import type { BufferLayout } from '../../shared/layout.ts';

export type Decoding = 'layout' | 'typed' | 'hex' | Scalar;
export type Typed = Pick<BufferType, 'name' | 'view'>;

/** A preference that this buffer cannot meet gives way to the next of layout, type and hex. */
export function decode(
  preferred: Decoding,
  declared: BufferLayout | undefined,
  typed: Typed | null,
): { decoding: Decoding; view: BufferView } {
  if (preferred === 'layout' && declared) return { decoding: 'layout', view: { as: 'layout', layout: declared } };
  if (preferred !== 'layout' && preferred !== 'typed' && preferred !== 'hex')
    return { decoding: preferred, view: { as: 'scalar', scalar: preferred } };
  if (preferred !== 'hex' && typed) return { decoding: 'typed', view: typed.view };
  return { decoding: 'hex', view: { as: 'hex' } };
}
