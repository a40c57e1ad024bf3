// One buffer of temporaries, bound once as i32 and once as u32. Vulkan allows that and sums to 0, 233, 466, 699, 932, 1165.
// Direct3D 11 unbinds one of the slots, and WebGPU drops the whole submit. `--fixed` binds the buffer once.
import { buffer, compute, kernel, read } from './gpu.mjs';

const isFixed = process.argv.includes('--fixed');
const counter = buffer('counter', 4);
const temporaries = buffer('temporaries', 16);
const sums = buffer('sums', 24);

const advance = kernel(
  'advance',
  `@group(0) @binding(0) var<storage, read_write> counter: u32;
@group(0) @binding(1) var<storage, read_write> tmp_u32: array<u32>;

@compute @workgroup_size(1)
fn advance() {
  tmp_u32[0] = counter;
  counter += 1u;
}`,
);

const accumulate = kernel(
  'accumulate',
  `@group(0) @binding(0) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> tmp_i32: array<i32>;
${isFixed ? '' : '@group(0) @binding(2) var<storage, read_write> tmp_u32: array<u32>;'}

@compute @workgroup_size(128)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
  if (i32(id.x) >= tmp_i32[0]) { return; }
  atomicAdd(&sums[${isFixed ? 'tmp_i32' : 'tmp_u32'}[0]], 233u);
}`,
);

for (let i = 0; i < 6; i++) {
  compute((pass) => {
    advance(pass, counter, temporaries).dispatchWorkgroups(1);
    accumulate(pass, sums, temporaries, ...(isFixed ? [] : [temporaries])).dispatchWorkgroups(1);
  });
}

console.log(`The sums are ${(await read(sums, Uint32Array)).join(', ')}.`);
