/**
 * Vector clocks that share what they have in common. A lock that passes through every thread of a launch then costs
 * each of them a few nodes, and not a copy of all that came before.
 */

interface Leaf {
  readonly key: number;
  readonly time: number;
}

/** A trie on the key's digits, from the lowest. It is never changed. */
export type Clock = undefined | Leaf | readonly Clock[];

const DIGIT_BITS = 3;
const DIGITS = 2 ** DIGIT_BITS;

const digitOf = (key: number, shift: number): number => (key >>> shift) % DIGITS;

/** Zero for a key that it does not have. */
export function timeOf(clock: Clock, key: number): number {
  let node = clock;
  for (let shift = 0; node && !('key' in node); shift += DIGIT_BITS) node = node[digitOf(key, shift)];
  return node?.key === key ? node.time : 0;
}

/** The later time for each key. It is one of the two wherever that has all. */
export function joined(a: Clock, b: Clock, shift = 0): Clock {
  if (!a || !b || a === b) return a ?? b;
  if ('key' in a && 'key' in b && a.key === b.key) return a.time >= b.time ? a : b;
  const child = (node: NonNullable<Clock>, digit: number): Clock =>
    'key' in node ? (digitOf(node.key, shift) === digit ? node : undefined) : node[digit];
  const children: Clock[] = [];
  let [isFirst, isSecond] = [true, true];
  for (let digit = 0; digit < DIGITS; digit++) {
    const [left, right] = [child(a, digit), child(b, digit)];
    const both = (children[digit] = joined(left, right, shift + DIGIT_BITS));
    isFirst &&= both === left;
    isSecond &&= both === right;
  }
  return isFirst ? a : isSecond ? b : children;
}
