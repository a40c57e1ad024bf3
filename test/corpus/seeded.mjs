/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x632be5ab);
  return (bound = 2 ** 32) => {
    let mixed = (state = (state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * bound);
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export function randomWords(count, seed) {
  const random = seeded(seed);
  return Uint32Array.from({ length: count }, () => random());
}
