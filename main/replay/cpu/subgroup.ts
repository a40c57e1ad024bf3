/** Carries out a subgroup operation on the values that its threads have left in the exchange. */
import { max, min } from '../../wgsl/float-functions.ts';
import type { Combiner, Instruction } from '../../wgsl/lowered/program.ts';
import { BINARY_OPERATORS } from '../../wgsl/operators.ts';
import { implementationFor } from '../../wgsl/overloads.ts';
import { F16, F32, I32, U32, type Scalar } from '../../wgsl/types.ts';
import { roundTo } from '../../wgsl/values.ts';
import { EXCHANGE_SLOTS } from './compile.ts';

/** A bool is in the exchange as 0 or 1. */
const TYPES = { bool: U32, i32: I32, u32: U32, f32: F32, f16: F16 };

function combiner(combine: Combiner, scalar: Scalar): (a: number, b: number) => number {
  if (combine === 'min' || combine === 'max') return combine === 'min' ? min : max;
  const type = TYPES[scalar];
  const operate = implementationFor(BINARY_OPERATORS[combine].evaluation, type);
  return (a, b) => roundTo(type, operate(a, b) as number);
}

/** `active` lists threads in order, and `first` is the subgroup's lane 0. */
export function runAcrossLanes(
  { operation, targets }: Extract<Instruction, { op: 'lanes' }>,
  exchange: Float64Array,
  active: readonly number[],
  first: number,
): void {
  const get = (thread: number, slot: number): number => exchange[thread * EXCHANGE_SLOTS + slot] as number;
  const setAll = (slot: number, values: readonly number[]): void =>
    active.forEach((thread, i) => (exchange[thread * EXCHANGE_SLOTS + slot] = values[i] as number));

  if (operation.kind === 'ballot') {
    const votes = new Uint32Array(4);
    for (const thread of active) (votes[(thread - first) >> 5] as number) |= get(thread, 0) << (thread - first);
    return votes.forEach((word, slot) =>
      setAll(
        slot,
        active.map(() => word),
      ),
    );
  }
  targets.forEach(({ scalar }, slot) => {
    if (!('combine' in operation)) {
      const source = (thread: number): number =>
        operation.kind === 'first' ? (active[0] as number) : first + get(thread, targets.length);
      // What an inactive lane gives is undefined. NVIDIA's GPUs give the thread its own value.
      return setAll(
        slot,
        active.map((thread) => get(active.includes(source(thread)) ? source(thread) : thread, slot)),
      );
    }
    const combine = combiner(operation.combine, scalar);
    const sums: number[] = [];
    for (const thread of active)
      sums.push(sums.length > 0 ? combine(sums.at(-1) as number, get(thread, slot)) : get(thread, slot));
    if (operation.kind === 'exclusive') sums.unshift(operation.combine === '*' ? 1 : 0);
    setAll(slot, operation.kind === 'reduce' ? sums.fill(sums.at(-1) as number) : sums);
  });
}
