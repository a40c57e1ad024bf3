// Four cells of an i16 at byte 0 and an i32 at byte 2. The kernel sets the i16 of cell 1 to -2.
import { buffer, kernel, run } from './gpu.mjs';

const code = `@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(1)
fn store_b() {
  words[1] = insertBits(words[1], 0xfffeu, 16u, 16u);
}`;
const store = kernel('store_b', code, [buffer('cells', new Uint8Array(24))]);
await run((pass) => store(pass).dispatchWorkgroups(1));
