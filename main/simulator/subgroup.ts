/** Carries out a subgroup operation on the values that its threads have left in the exchange. */
import { exactly } from '../ir/primitives.ts';
import { identityOf } from '../ir/lowered/lane-expansions.ts';
import { isBigInteger, type ScalarValue } from '../ir/scalars.ts';
import type { Instruction } from '../ir/lowered/program.ts';
import { EXCHANGE_SLOTS } from './codegen/compile.ts';
import type { Workgroup } from './workgroup.ts';

type Lanes = Extract<Instruction, { op: 'lanes' }>;

/** `active` lists threads in order, and `first` is the subgroup's lane 0. */
export function runAcrossLanes(
  instruction: Lanes,
  workgroup: Workgroup,
  active: readonly number[],
  first: number,
): void {
  const { operation } = instruction;
  const cluster = 'cluster' in operation && operation.cluster;
  if (!cluster) return runAmong(instruction, workgroup, active, first);
  const clusterOf = (thread: number): number => Math.floor((thread - first) / cluster);
  for (const own of new Set(active.map(clusterOf)))
    runAmong(
      instruction,
      workgroup,
      active.filter((thread) => clusterOf(thread) === own),
      first,
    );
}

function runAmong(
  { operation, targets }: Lanes,
  { exchange, longExchange }: Workgroup,
  active: readonly number[],
  first: number,
): void {
  const numberAt = (thread: number, slot: number): number => exchange[thread * EXCHANGE_SLOTS + slot] as number;
  const votes = new Uint32Array(4);
  if (operation.kind === 'ballot')
    for (const thread of active) (votes[(thread - first) >> 5] as number) |= numberAt(thread, 0) << (thread - first);

  targets.forEach(({ scalar }, slot) => {
    const slots: Record<number, ScalarValue> = isBigInteger(scalar) ? longExchange : exchange;
    const get = (thread: number): ScalarValue => slots[thread * EXCHANGE_SLOTS + slot] as ScalarValue;
    let results: ScalarValue[] = [];
    if (operation.kind === 'ballot') results = active.map(() => votes[slot] as number);
    else if (!('combine' in operation)) {
      const source = (thread: number): number =>
        operation.kind === 'first' ? (active[0] as number) : first + numberAt(thread, targets.length);
      // What an inactive lane gives is undefined. NVIDIA's GPUs give the thread its own value.
      results = active.map((thread) => get(active.includes(source(thread)) ? source(thread) : thread));
    } else {
      const combine = exactly(operation.combine, scalar, scalar);
      for (const thread of active)
        results.push(results.length > 0 ? combine(results.at(-1) as ScalarValue, get(thread)) : get(thread));
      if (operation.kind === 'exclusive') results.unshift(identityOf(operation.combine, scalar).value);
      if (operation.kind === 'reduce') results.fill(results.at(-1) as ScalarValue);
    }
    active.forEach((thread, i) => (slots[thread * EXCHANGE_SLOTS + slot] = results[i] as ScalarValue));
  });
}
