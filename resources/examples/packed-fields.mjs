// Cells of an i16 and an i32, packed into one array of words as a compiler might. The i32 is at byte 2, so `offset >> 2`
// can give both fields the same word, and writing one changes the other. Check it with
// `--layout packed-fields.layout.json`. `--fixed` aligns the i32, as packed-fields.fixed.layout.json declares.
import { buffer, compute, kernel, read } from './gpu.mjs';

const [stride, countOffset] = process.argv.includes('--fixed') ? [8, 4] : [6, 2];
const CELLS = 8;
const [cells, counts] = [buffer('cells', new Uint8Array(CELLS * stride)), buffer('counts', 4 * CELLS)];

const setKinds = kernel(
  'set_kinds',
  `const STRIDE = ${stride}u;
const COUNT_OFFSET = ${countOffset}u;
@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> counts: array<i32>;

@compute @workgroup_size(1)
fn set_kinds() {
  for (var cell = 0u; cell < arrayLength(&counts); cell++) {
    let kind = cell * STRIDE;
    cells[kind >> 2u] = insertBits(cells[kind >> 2u], 7u, 8u * (kind & 3u), 16u);
    counts[cell] = bitcast<i32>(cells[(kind + COUNT_OFFSET) >> 2u]);
  }
}`,
);
compute((pass) => setKinds(pass, cells, counts).dispatchWorkgroups(1));

const changed = (await read(counts, Int32Array)).filter((count) => count !== 0).length;
console.log(
  changed === 0
    ? 'Setting the kinds left the counts alone.'
    : `Setting the kinds changed ${changed} of ${CELLS} counts.`,
);
