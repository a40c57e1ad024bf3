// The operands, which kernels load at run time so that no compiler can fold them.
import { seeded, times } from '../seeded.mjs';

const [floats, words] = ((buffer) => [new Float32Array(buffer), new Uint32Array(buffer)])(new ArrayBuffer(4));
export const floatOf = (bits) => ((words[0] = bits), floats[0]);
export const bitsOf = (x) => ((floats[0] = x), words[0]);

const COMMON = [0, -0, 1, -1, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 2, 3, -7, 0.75];
const INTEGERS = [0, 1, 2, 3, 7, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256, -1, -2, -7, -129];

/** The same number for each type. No float is infinite or NaN, which WGSL need not support. */
const EDGES = {
  u32: [...INTEGERS, 0x7fffffff, 0x80000000, 0x80000001, 0x01000001, 0xdeadbeef].map((x) => x >>> 0),
  f32: [
    ...[...COMMON, 0.5 - 2 ** -25, 2 ** 23 - 0.5, 2 ** 23 + 1, 2 ** 31, -(2 ** 31) - 256, 2 ** 32],
    ...[2 ** 128 - 2 ** 104, -(2 ** 100), 2 ** -126, 2 ** -140],
  ],
  f16: [...COMMON, 0.5 - 2 ** -12, 1023.5, 1025, 2048, -255, 256, 65504, -65504, 2 ** -14, 2 ** -20],
};

const EDGE_ROWS = EDGES.u32.length ** 2;
export const ROWS = EDGE_ROWS + 192;
/** Four operands of four components, or two of sixteen. */
export const COLUMNS = 32;
export const POOLS = ['u32', 'f32', 'f16'];
export const columnOf = (operand, component) => 16 * (operand % 2) + 4 * (operand >> 1) + component;

function ordinary(pool, row, random) {
  if (pool === 'u32') return [random(), random(40), (random(300) - 150) >>> 0][row % 3];
  const steps = pool === 'f16' ? 2 ** 10 : 2 ** 23;
  return ((random(2 * steps) - steps) / steps) * [1, 4, 32][row % 3];
}

/** Each component of the first two operands meets every pair of edges, as does each of the last two. Ordinary values follow. */
function valueAt(pool, row, column, random) {
  if (row >= EDGE_ROWS) return ordinary(pool, row, random);
  const edges = EDGES[pool];
  const shift = column % 16;
  const pair = (row * (shift < 4 ? 1 : 175) + 101 * shift) % EDGE_ROWS;
  return edges[column < 16 ? pair % edges.length : Math.floor(pair / edges.length)];
}

/** By pool, column and row. An f16 is held as an f32. */
export const OPERANDS = Uint32Array.from(
  POOLS.flatMap((pool, i) => {
    const random = seeded(i);
    const values = times(COLUMNS * ROWS, (at) => valueAt(pool, at % ROWS, Math.floor(at / ROWS), random));
    return pool === 'u32' ? values : values.map(bitsOf);
  }),
);
