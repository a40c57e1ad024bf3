/** What a read past the end must give to count for nothing, found by giving it other values. */
import { everyInstruction, isShared, type AccessSite, type Memory } from '../../ir/lowered/program.ts';
import { bitsOf, kindOf, type AnyScalar } from '../../ir/scalars.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Trial } from '../execution/trial.ts';
import { outputsOf } from './outputs.ts';

export const WORD = 4;

export type NeutralValue = 'zero' | 'last';

export function scalarOf({ program }: Trial, site: AccessSite): AnyScalar {
  for (const each of everyInstruction(program.body))
    if ((each.op === 'load' || each.op === 'store') && each.site === site)
      return (each.op === 'load' ? each.targets : each.args)[0]?.scalar ?? 'u32';
  return 'u32';
}

/** Two above any data, and two below. */
export function extremesFor(trial: Trial, site: AccessSite): [number, number, number, number] {
  const scalar = scalarOf(trial, site);
  const top = 2 ** Math.min(bitsOf(scalar), 32);
  if (kindOf(scalar) === 'sint') return [top / 2 - 3, top / 2 - 6, 3 - top / 2, 6 - top / 2];
  if (kindOf(scalar) !== 'float') return [top - 3, top - 6, 0, 1];
  // Its square, or a sum of many, is still finite.
  const large = bitsOf(scalar) === 16 ? 30 : 1e15;
  return [large, 2 * large, -large, -2 * large];
}

/**
 * Whether all that a thread next hands to the others is zero, and not a term such as `(x - mean) * (x - mean)`. One that
 * also has an element within the buffer is tried with the whole buffer zero.
 */
function sharesZero(trial: Trial, site: AccessSite, isZeroed = false): boolean {
  const { sites, memories } = trial.program;
  const observed = memories.filter(({ space }) => isShared(space)).map(({ id }) => id);
  const [holding, withElement] = [new Set<number>(), new Set<number>()];
  let [group, isZero, hasSkipped] = [undefined as Workgroup | undefined, true, false];
  trial.run({
    flavour: { observed },
    strayValue(at, thread) {
      if (at === site) holding.add(thread);
      return 0;
    },
    observer: {
      enter(entered) {
        group = entered;
        for (const threads of [holding, withElement]) threads.clear();
      },
      access(id, thread, _cell, offset) {
        const { kind, memory, bytes } = sites[id] as AccessSite;
        if (kind === 'load' && memory === site.memory && !isZeroed) withElement.add(thread);
        if (kind !== 'store' || !holding.delete(thread) || memory?.space !== 'workgroup') return;
        if (withElement.has(thread)) hasSkipped = true;
        else isZero &&= !group?.views[memory.id]?.byte.subarray(offset, offset + bytes).some((byte) => byte !== 0);
      },
    },
  });
  if (!isZero || !hasSkipped) return isZero;
  const { id } = site.memory as Memory;
  const { bound } = trial.inputs;
  const zeroed = new Map(bound).set(id, new Uint8Array((bound.get(id) as Uint8Array).length));
  return sharesZero(trial.aside({ bound: zeroed }), site, true);
}

/**
 * An output that follows the value both ways is taken for a sum, and needs zero. One that stops following it at one end,
 * and does not mind how many threads have the other, is a minimum or a maximum, which an element that it has seen leaves alone.
 *
 * @param withLast The run in which the read gives the last element. Undefined if no value is known to do.
 */
export function neutralValue(
  trial: Trial,
  { site, count }: Stray,
  withLast: () => LaunchRun,
): NeutralValue | undefined {
  const giving = (...values: number[]): LaunchRun => {
    let turn = 0;
    return trial.run({ strayValue: (at) => (at === site ? (values[turn++ % values.length] as number) : 0) });
  };
  const extremes = extremesFor(trial, site);
  const runs = [...[0, ...extremes].map((value) => giving(value)), giving(extremes[0], extremes[2]), withLast()].map(
    outputsOf,
  );
  const fits = { zero: true, last: count > 1 };
  let isUsed = false;
  for (const memory of trial.written.keys()) {
    const all = runs.map((outputs) => outputs[memory] as Uint8Array);
    for (const at of differingWords(all, 0, all[0]?.length ?? 0)) {
      const [zero, high, higher, low, lower, both, last] = all.map((bytes) => bytes.subarray(at, at + WORD).join());
      const ends = [...(high === higher ? [high] : []), ...(low === lower ? [low] : [])];
      isUsed = true;
      fits.zero &&= ends.every((word) => word === zero);
      fits.last &&= ends.length === 1 && ends[0] === last && both === (high === higher ? low : high);
    }
  }
  if (isUsed && fits.last) return 'last';
  return fits.zero && sharesZero(trial, site) ? 'zero' : undefined;
}

export function differingWords(all: readonly Uint8Array[], start: number, end: number): number[] {
  const [first, ...others] = all.map((bytes) => bytes.subarray(start, end)) as [Uint8Array, ...Uint8Array[]];
  if (others.every((other) => Buffer.compare(first, other) === 0)) return [];
  if (end - start <= WORD) return [start];
  const middle = start + WORD * Math.ceil((end - start) / WORD / 2);
  return [...differingWords(all, start, middle), ...differingWords(all, middle, end)];
}
