/** What a read past the end must give to count for nothing, found by giving it other values. */
import { everyInstruction, type AccessSite } from '../../ir/lowered/program.ts';
import { bitsOf, kindOf } from '../../ir/scalars.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Trial } from '../execution/trial.ts';
import { outputsOf } from './outputs.ts';

const WORD = 4;

/** `any` where no output depends on it. */
export type NeutralValue = 'any' | 'zero' | 'last';

/** Two above any data, and two below. */
export function extremesFor({ program }: Trial, site: AccessSite): [number, number, number, number] {
  const load = [...everyInstruction(program.body)].find((each) => each.op === 'load' && each.site === site);
  const scalar = (load?.op === 'load' && load.targets[0]?.scalar) || 'u32';
  const top = 2 ** Math.min(bitsOf(scalar), 32);
  if (kindOf(scalar) === 'sint') return [top / 2 - 3, top / 2 - 6, 3 - top / 2, 6 - top / 2];
  if (kindOf(scalar) !== 'float') return [top - 3, top - 6, 0, 1];
  // Its square, or a sum of many, is still finite.
  const large = bitsOf(scalar) === 16 ? 30 : 1e15;
  return [large, 2 * large, -large, -2 * large];
}

/**
 * An output that follows the value both ways is taken for a sum, and needs zero. One that stops following it at one end is a
 * minimum or a maximum, which an element that it has seen leaves alone. One that stops at both is a count, or a bin.
 *
 * @param withLast The run in which the read gives the last element. Undefined if no value will do.
 */
export function neutralValue(trial: Trial, site: AccessSite, withLast: () => LaunchRun): NeutralValue | undefined {
  const giving = (value: number): LaunchRun => trial.run({ strayValue: (at) => (at === site ? value : 0) });
  const runs = [...[0, ...extremesFor(trial, site)].map(giving), withLast()].map(outputsOf);
  const fits = { any: true, zero: true, last: true };
  for (const memory of trial.written.keys()) {
    const all = runs.map((outputs) => outputs[memory] as Uint8Array);
    const [first] = all as [Uint8Array];
    for (const at of differingWords(all, 0, first.length)) {
      const [zero, high, higher, low, lower, last] = all.map((bytes) => bytes.subarray(at, at + WORD).join());
      const ends = [...(high === higher ? [high] : []), ...(low === lower ? [low] : [])];
      fits.any = false;
      fits.zero &&= ends.every((word) => word === zero);
      fits.last &&= ends.length > 0 && ends.every((word) => word === last);
    }
  }
  return (['any', 'last', 'zero'] as const).find((value) => fits[value]);
}

function differingWords(all: readonly Uint8Array[], start: number, end: number): number[] {
  const [first, ...others] = all.map((bytes) => bytes.subarray(start, end)) as [Uint8Array, ...Uint8Array[]];
  if (others.every((other) => Buffer.compare(first, other) === 0)) return [];
  if (end - start <= WORD) return [start];
  const middle = start + WORD * Math.ceil((end - start) / WORD / 2);
  return [...differingWords(all, start, middle), ...differingWords(all, middle, end)];
}
