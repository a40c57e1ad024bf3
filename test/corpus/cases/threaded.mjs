// The frame of a case whose threads each list their results.
import { randomWords } from '../seeded.mjs';

export const INPUT = randomWords(1024, 7);

/**
 * The body has `t` and `group`, `thread` for the place in the grid, `x` and `y` from the random `input`, and `put` for
 * results, of which the last `each` are kept and all go into a hash. Floats have to be exact.
 */
export function threaded(label, declarations, body, { size = 16, groups = 2, each = 96, head = '', ...rest } = {}) {
  const code = `${head}
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage> input: array<u32>;
var<private> thread: u32;
var<private> written: u32;
var<private> hash: u32;
fn put(value: u32) {
  hash = hash * 31u + value;
  out[thread * ${each + 1}u + written % ${each}u] = value;
  out[thread * ${each + 1}u + ${each}u] = hash;
  written++;
}
fn puti(value: i32) { put(u32(value)); }
fn putb(value: bool) { put(u32(value)); }
fn putf(value: f32) { puti(i32(value * 16)); }
${declarations}
@compute @workgroup_size(${size})
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u${rest.parameters ?? ''}) {
  thread = group.x * ${size}u + t;
  let x = input[thread];
  let y = input[thread + 512u];
  put(0u);
${body}
}`;
  return {
    label,
    code,
    words: size * groups * (each + 1),
    grid: [groups],
    describe: (word) => [label, `result ${word % (each + 1)} of thread ${Math.floor(word / (each + 1))}`],
    ...rest,
    inputs: [INPUT, ...(rest.inputs ?? [])],
  };
}
