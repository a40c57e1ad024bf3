/** The subgroup builtins, written in the few operations across lanes that a backend has. */
import type { Combiner } from '../ir.ts';
import { bitsOf, kindOf, type AnyScalar } from '../scalars.ts';
import type { Builder } from './builder.ts';
import { shapedLike } from './expansions.ts';
import { atomsOf, type Atom, type LaneOperation, type Literal, type Tree } from './program.ts';
import { literal } from './arithmetic.ts';

function across(b: Builder, operation: LaneOperation, x: Tree, ...lane: Atom[]): Tree {
  const atoms = atomsOf(x);
  const scalars = atoms.map(({ scalar }) => scalar);
  return shapedLike(x, b.lanes(operation, [...atoms, ...lane], scalars));
}

export const combined =
  (kind: 'reduce' | 'inclusive' | 'exclusive', combine: Combiner) =>
  (b: Builder, x: Tree, cluster?: Literal): Tree =>
    across(b, { kind, combine, ...(cluster && { cluster: Number(cluster.value) }) }, x);

/** What an exclusive scan gives its first lane. */
export function identityOf(combine: Combiner, scalar: AnyScalar): Literal {
  if (combine !== 'min' && combine !== 'max') return literal(scalar, combine === '*' ? 1 : combine === '&' ? -1 : 0);
  if (kindOf(scalar) === 'float') return literal(scalar, combine === 'min' ? Infinity : -Infinity);
  const lowest = kindOf(scalar) === 'sint' ? 1n << BigInt(bitsOf(scalar) - 1) : 0n;
  return literal(scalar, combine === 'min' ? lowest - 1n : lowest);
}

export const fromFirstLane = (b: Builder, x: Tree): Tree => across(b, { kind: 'first' }, x);
export const ballot = (b: Builder, vote: Atom): Tree =>
  b.lanes({ kind: 'ballot' }, [vote], ['u32', 'u32', 'u32', 'u32']);

export function elect(b: Builder): Atom {
  const lane = b.lane();
  return b.op('==', fromFirstLane(b, lane) as Atom, lane);
}

/** `source` gives the lane to read from, from the builtin's second argument. */
const shuffled =
  (source: (b: Builder, given: Atom) => Atom) =>
  (b: Builder, x: Tree, given: Atom = literal('u32', 0)): Tree =>
    across(b, { kind: 'shuffle' }, x, source(b, b.cast('convert', given, 'u32')));

export const fromGivenLane = shuffled((_b, given) => given);
export const fromQuadLane = shuffled((b, given) => b.op('+', b.op('&', b.lane(), 0xfffffffc), given));
export const fromOtherLane = (combine: Combiner, fixed?: number): ReturnType<typeof shuffled> =>
  shuffled((b, given) => b.op(combine, b.lane(), fixed ?? given));
