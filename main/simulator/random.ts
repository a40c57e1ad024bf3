/** Gives whole numbers below `bound`, the same ones for the same seed. */
export type Random = (bound: number) => number;

export function seeded(seed: number): Random {
  let state = seed | 0;
  return (bound) => {
    // SplitMix32, so that neighbouring seeds part at once.
    let mixed = (state = (state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * bound);
  };
}

/** Seed 1 keeps the order, 2 reverses it, and any other shuffles. */
export function ordered(count: number, seed: number, random: Random): number[] {
  const items = Array.from({ length: count }, (_, i) => (seed === 2 ? count - 1 - i : i));
  for (let i = seed === 1 || seed === 2 ? 0 : count - 1; i > 0; i--) {
    const j = random(i + 1);
    [items[i], items[j]] = [items[j] as number, items[i] as number];
  }
  return items;
}

export function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** The same for a count too large to list: the first item, and the step to the next, modulo the count. */
export function strided(count: number, seed: number, random: Random): [first: number, step: number] {
  if (seed === 1 || count < 2) return [0, 1];
  if (seed === 2) return [count - 1, count - 1];
  let step = 1 + random(count - 1);
  while (commonDivisor(count, step) !== 1) step++;
  return [random(count), step];
}
