// Launch 0 changes two of four million values, more rows than a browser can scroll. 3,000 small launches follow.
import { buffer, INCREMENT, kernel, run } from './gpu.mjs';

const code = `
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@compute @workgroup_size(1)
fn poke() { values[2500000] = 7; values[3999999] = 9; }`;
const poke = kernel('poke', code, [buffer('values', new Uint32Array(4_000_000))]);
const increment = kernel('increment', INCREMENT, [buffer('counter', Uint32Array.of(0))]);

await run((pass) => poke(pass).dispatchWorkgroups(1));
for (let batch = 0; batch < 6; batch++) {
  await run((pass) => {
    increment(pass);
    for (let i = 0; i < 500; i++) pass.dispatchWorkgroups(1);
  });
}
