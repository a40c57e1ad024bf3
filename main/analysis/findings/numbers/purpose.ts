/** The integers that are meant to wrap: what goes into a hash or a generator, and what comes out of one. */
import { flowsOf, type Operation } from '../../../ir/lowered/flows.ts';
import type { Program } from '../../../ir/lowered/program.ts';
import { isWhole } from '../../../ir/scalars.ts';

/** A stride or a unit this large is even, and a hash's multiplier is odd. */
const LEAST_MULTIPLIER = 256;
/** How far a product is followed back to itself. */
const LONGEST_CYCLE = 64;

const known = new WeakMap<Program, ReadonlySet<object>>();

export function scrambledIn(program: Program): ReadonlySet<object> {
  let scrambled = known.get(program);
  if (scrambled) return scrambled;
  const flows = flowsOf(program);
  const scrambles = ({ primitive, args, target }: Operation): boolean => {
    if (!isWhole(target.scalar)) return false;
    if (primitive !== '*') return primitive === '^' || primitive === '|';
    const isMultiplier = args.some(
      (arg) => 'value' in arg && Math.abs(Number(arg.value)) >= LEAST_MULTIPLIER && BigInt(arg.value) % 2n !== 0n,
    );
    return isMultiplier || (program.loops.length > 0 && flows.into(args, LONGEST_CYCLE).has(target));
  };
  const targets = flows.operations.filter(scrambles).map(({ target }) => target);
  const sources = flows.into(targets);
  // A generator's state is also added up for its output. A thread's id seeds it too, but is no part of it.
  const computed = new Set<object>(flows.operations.map(({ target }) => target));
  const state = [...sources].filter(
    (holder) => 'scalar' in holder && !computed.has(holder) && flows.loaded.has(holder),
  );
  known.set(program, (scrambled = new Set([...sources, ...flows.from([...targets, ...state])])));
  return scrambled;
}
