/** The built-in kernels. Each keeps one part of a GPU busy, and is written so that no compiler can spare it the work. */
import type { Roof } from '../../../shared/bounds.ts';
import { SECTOR_BYTES, WARP } from '../execution/warp-counts.ts';
import { LINE_BYTES } from './traffic.ts';

/** Of each of the two buffers: the most that every WebGPU adapter binds, and together more than any GPU's caches hold. */
export const GAUGE_BYTES = 2 ** 27;
/** More than a multiprocessor's own cache holds, and less than most GPUs' shared one. */
const CACHED_BYTES = 2 ** 22;
const THREADS = 256;
const WARPS = THREADS / WARP;
const [ROUNDS, ROWS, CHAINS] = [64, 16, 8];
/** Of the kernel whose every operation waits for the last. */
export const CHAIN_STEPS = 2 ** 18;

export interface RoofKernel {
  readonly code: string;
  /** In the roof's unit. */
  readonly perWorkgroup: number;
}

const repeated = (count: number, text: (i: number) => string, between = ' '): string =>
  Array.from({ length: count }, (_, i) => text(i)).join(between);

/** `source` holds zeros, which no compiler knows. */
function kernel(source: string, sink: string, body: string, { threads = THREADS, declared = '' } = {}): string {
  return `@group(0) @binding(0) var<storage> source: ${source};
@group(0) @binding(1) var<storage, read_write> sink: ${sink};
${declared}
@compute @workgroup_size(${threads})
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) at: vec3u, @builtin(num_workgroups) grid: vec3u) {
  let group = at.x + grid.x * at.y;
  let id = group * ${threads}u + t;
  ${body}
}`;
}

const KEEP = 'if (sum == 12345.0) { sink[t] = sum; }';
const FLOATS = 'array<f32>';
const ATOMICS = 'array<atomic<u32>>';
/** Not a power of two, for which a compiler would spend operations on each row's address. */
const ROW = 3 * WARP;
const TILE = `array<array<f32, ${ROW}>, ${ROWS}>`;

function chains(count: number, rounds: number, step: (x: string) => string, threads = THREADS): string {
  const round = repeated(ROWS, () => repeated(count, (i) => `x${i} = ${step(`x${i}`)};`));
  const body = `${repeated(count, (i) => `var x${i} = source[t] + ${i + 2}.0;`)}
  for (var round = 0u; round < ${rounds}u; round++) { ${round} }
  let sum = ${repeated(count, (i) => `x${i}`, ' + ')};
  ${KEEP}`;
  return kernel(FLOATS, FLOATS, body, { threads });
}

/** A line of each row, from a place that depends on what was read before. */
function rowsOf(tile: string): string {
  return `var sum = 0.0;
  for (var round = 0u; round < ${ROUNDS}u; round++) {
    let column = (t + round * ${WARP}u + bitcast<u32>(sum)) % ${ROW}u;
    sum += ${repeated(ROWS, (row) => `${tile}[${row}][column]`, ' + ')};
  }
  ${KEEP}`;
}

const multiplyAdd = (x: string): string => `fma(${x}, ${x}, 0.25)`;
const [VECTORS, CACHED_VECTORS, CACHED_WORDS] = [GAUGE_BYTES / 16, CACHED_BYTES / 16, CACHED_BYTES / 4];

export const ROOF_KERNELS: Readonly<Record<Roof, RoofKernel>> = {
  deviceMemory: {
    code: kernel('array<vec4f>', 'array<vec4f>', `sink[id % ${VECTORS}u] = source[id % ${VECTORS}u];`),
    perWorkgroup: 2 * 16 * THREADS,
  },
  sharedCache: {
    code: kernel(
      'array<vec4f>',
      FLOATS,
      `let mixed = group * 2654435761u;
  let first = (((mixed ^ (mixed >> 15u)) * 2246822519u) >> 16u) * ${ROWS * THREADS}u % ${CACHED_VECTORS}u + t;
  let all = ${repeated(ROWS, (row) => `source[first + ${row * THREADS}u]`, ' + ')};
  let sum = dot(all, all);
  ${KEEP}`,
    ),
    perWorkgroup: 16 * ROWS * THREADS,
  },
  loads: { code: kernel(TILE, FLOATS, rowsOf('source')), perWorkgroup: ROUNDS * ROWS * WARPS },
  stores: {
    code: kernel(FLOATS, FLOATS, `sink[(id * ${(LINE_BYTES + SECTOR_BYTES) / 4}u) % ${CACHED_WORDS}u] = f32(id);`),
    perWorkgroup: THREADS,
  },
  operations: { code: chains(CHAINS, ROUNDS / 4, multiplyAdd), perWorkgroup: CHAINS * (ROUNDS / 4) * ROWS * THREADS },
  specialFunctions: {
    code: chains(CHAINS, ROUNDS / 16, (x) => `inverseSqrt(${x})`),
    perWorkgroup: CHAINS * (ROUNDS / 16) * ROWS * THREADS,
  },
  workgroupMemory: {
    code: kernel(
      FLOATS,
      FLOATS,
      `tile[t / ${ROWS}u][t % ${ROW}u] = source[t];
  workgroupBarrier();
  ${rowsOf('tile')}`,
      { declared: `var<workgroup> tile: ${TILE};` },
    ),
    perWorkgroup: ROUNDS * ROWS * WARPS,
  },
  atomics: {
    code: kernel(
      FLOATS,
      ATOMICS,
      repeated(
        ROWS,
        (row) => `atomicAdd(&sink[((group * ${ROWS}u + ${row}u) * ${THREADS}u + t) % ${CACHED_WORDS}u], t);`,
      ),
    ),
    perWorkgroup: (4 * ROWS * THREADS) / SECTOR_BYTES,
  },
  // Two addresses, since a driver may combine the updates of a warp that has only one.
  atomicQueue: { code: kernel(FLOATS, ATOMICS, 'atomicAdd(&sink[t % 2u], t);'), perWorkgroup: THREADS / 2 },
};

export const EMPTY_KERNEL = kernel(FLOATS, FLOATS, 'sink[t] = 0.0;', { threads: 1 });
export const CHAIN_KERNEL = chains(1, CHAIN_STEPS / ROWS, multiplyAdd, 1);
