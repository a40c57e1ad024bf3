// A test of workgroup barriers that passes although one is missing, and would pass with none: its four threads share a
// subgroup, and so move in step. `--fixed` adds the missing barrier. THREADS=256 makes a test that can fail.
import { buffer, compute, kernel, read } from './gpu.mjs';

const isFixed = process.argv.includes('--fixed');
const threads = Number(process.env.THREADS ?? 4);

const input = Uint32Array.from({ length: threads }, (_, i) => 10 * (i + 1));
const [values, rotated] = [buffer('values', input), buffer('rotated', 4 * threads)];

const rotateTwice = kernel(
  'rotate_twice',
  `const THREADS = ${threads}u;
@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> rotated: array<u32>;
var<workgroup> first: array<u32, THREADS>;
var<workgroup> second: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn rotate_twice(@builtin(local_invocation_index) i: u32) {
  let next = (i + 1u) % THREADS;
  first[i] = values[i];
  workgroupBarrier();
  second[i] = first[next];${isFixed ? '\n  workgroupBarrier();' : ''}
  rotated[i] = second[next];
}`,
);
compute((pass) => rotateTwice(pass, values, rotated).dispatchWorkgroups(1));

const output = await read(rotated, Uint32Array);
const wrong = output.filter((value, i) => value !== input[(i + 2) % threads]).length;
console.log(wrong === 0 ? `The test passes with ${threads} threads.` : `${wrong} of ${threads} values are wrong.`);
