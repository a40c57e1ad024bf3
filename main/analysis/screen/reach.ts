/** The words of a buffer that a screened launch touched. */
import { between, type Range } from '../../../shared/ranges.ts';
import { everyInstruction, type AccessSite, type Memory, type Program } from '../../ir/lowered/program.ts';
import { operandsOf, targetsOf } from '../../ir/lowered/operands.ts';
import { bitsOf } from '../../ir/scalars.ts';

/** In one way. */
export interface Reach {
  readonly memory: Memory;
  readonly kind: AccessSite['kind'];
  /** A bit for each word of the binding. */
  readonly bits: Uint32Array;
}

/** Words then tell more than it touched. */
export function hasNarrowAccess({ body }: Program): boolean {
  return [...everyInstruction(body)].some(
    (each) =>
      'place' in each &&
      !!each.place.memory.variable?.slot &&
      [...operandsOf(each), ...targetsOf(each)].some(({ scalar }) => bitsOf(scalar) < 32),
  );
}

/** In bytes, within the binding and in order. */
export function* runsOf({ bits }: Reach): Generator<Range> {
  let start = -1;
  for (let at = 0; at <= bits.length; at++) {
    const word = bits[at] ?? 0;
    if (word === (start < 0 ? 0 : 0xffffffff)) continue;
    for (let bit = 0; bit < 32; bit++) {
      const isSet = ((word >>> bit) & 1) === 1;
      if (isSet === start >= 0) continue;
      if (!isSet) yield between(4 * start, 4 * (32 * at + bit));
      start = isSet ? 32 * at + bit : -1;
    }
  }
}
