import { buffer, kernel, run } from './gpu.mjs';

const pooled = buffer('pooled', new Uint32Array(2));
const storing = (label, type, value) =>
  kernel(
    label,
    `@group(0) @binding(0) var<storage, read_write> a: array<${type}>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { a[t] = ${value}; }`,
    [pooled],
  );
for (const ready of [storing('clear', 'u32', '0u'), storing('fill', 'f32', 'f32(t) + 0.5')])
  await run((pass) => ready(pass).dispatchWorkgroups(1));
