// Runs many small graphs on ggml's Vulkan backend, and checks each against ggml's CPU backend.
// Usage: node operations.mjs LIBRARY_FOLDER [PATTERN]
import { join } from 'node:path';
import koffi from 'koffi';

const [folder, pattern = ''] = process.argv.slice(2);
const base = koffi.load(join(folder, 'libggml-base.so'), { global: true });
const backends = [
  koffi.load(join(folder, 'libggml-vulkan.so')).func('void *ggml_backend_vk_init(size_t)')(0),
  koffi.load(join(folder, 'libggml-cpu-x64.so')).func('void *ggml_backend_cpu_init()')(),
];

const C_TYPES = { p: 'void *', i: 'int', l: 'int64_t', f: 'float', b: 'bool', v: 'void' };
/** A signature has a letter for the result and one for each parameter. */
const ggml = (name, [result, ...parameters]) =>
  base.func(
    `ggml_${name}`,
    C_TYPES[result],
    parameters.map((letter) => C_TYPES[letter]),
  );
const init = base.func('ggml_init', 'void *', [koffi.struct({ size: 'size_t', buffer: 'void *', noAlloc: 'bool' })]);

const PLAIN = { f32: 0, f16: 1, bf16: 30 };
const SIMPLE_BLOCKS = { q4_0: 2, q4_1: 3, q5_0: 6, q5_1: 7, q8_0: 8, iq4_nl: 20 };
const LARGE_BLOCKS = { q2_k: 10, q3_k: 11, q4_k: 12, q5_k: 13, q6_k: 14, iq4_xs: 23, mxfp4: 39 };
const TYPES = { ...PLAIN, ...SIMPLE_BLOCKS, ...LARGE_BLOCKS, i32: 26 };

let context, inputs;

/** The parameters are the tensors, and then what `letters` describes. */
function op(name, tensors, letters = '', ...values) {
  return ggml(name, `pp${'p'.repeat(tensors.length)}${letters}`)(context, ...tensors, ...values);
}

function input(type, shape, valueAt = (i, seed) => Math.sin(i * 0.37 + seed)) {
  const [width, ...others] = [...shape, 1, 1, 1].slice(0, 4);
  const tensor = op('new_tensor_4d', [], 'illll', TYPES[type], width, ...others);
  const rows = others.reduce((a, b) => a * b);
  const Values = type === 'i32' ? Int32Array : Float32Array;
  const values = Values.from({ length: width * rows }, (_, i) => valueAt(i, inputs.length));
  const bytes = Buffer.from(values.slice().buffer);
  if (type !== 'i32') ggml('quantize_chunk', 'lipplllp')(TYPES[type], values, bytes, 0, rows, width, null);
  inputs.push([tensor, bytes]);
  return tensor;
}

const floats = (...shape) => input('f32', shape);
const positive = (...shape) => input('f32', shape, (i) => 1.5 + Math.cos(i));
const indices = (count, limit) => input('i32', [count], (i) => (i * 3 + 1) % limit);
const widened = (tensor) => op('cast', [tensor], 'i', TYPES.f32);
const each = (names, make) => Object.fromEntries(names.map(make));

// Sizes are odd where the operation allows it, so that bounds tests matter.
const CASES = {
  ...each(['silu', 'gelu', 'gelu_erf', 'relu', 'tanh', 'sigmoid', 'exp', 'hardswish', 'sqr', 'sin'], (name) => [
    name,
    () => op(name, [floats(67, 5)]),
  ]),
  ...each(['sqrt', 'log'], (name) => [name, () => op(name, [positive(67, 5)])]),
  ...each(['add', 'sub', 'mul', 'div'], (name) => [name, () => op(name, [floats(67, 6), positive(67, 3)])]),
  ...each(['swiglu', 'geglu', 'soft_max', 'sum_rows', 'mean', 'cumsum', 'argmax'], (name) => [
    name,
    () => op(name, [floats(70, 5)]),
  ]),
  ...each(['norm', 'rms_norm', 'l2_norm'], (name) => [name, () => op(name, [floats(70, 5)], 'f', 1e-5)]),
  ...each(Object.keys({ ...PLAIN, ...SIMPLE_BLOCKS, ...LARGE_BLOCKS }), (type) => [
    `mul_mat_vec ${type}`,
    () => op('mul_mat', [input(type, [256, 9]), floats(256, 1)]),
  ]),
  ...each(['f32', 'f16', 'q4_0', 'q8_0', 'q4_k'], (type) => [
    `mul_mat ${type}`,
    () => op('mul_mat', [input(type, [256, 19]), floats(256, 11)]),
  ]),
  ...each(['f32', 'f16', 'q4_0', 'q5_1', 'q6_k'], (type) => [
    `get_rows ${type}`,
    () => op('get_rows', [input(type, [256, 7]), indices(3, 7)]),
  ]),
  ...each(['f16', 'bf16', 'q4_0', 'q8_0'], (type) => [
    `cast ${type}`,
    () => widened(op('cast', [floats(64, 5)], 'i', TYPES[type])),
  ]),
  'add f16': () => widened(op('add', [input('f16', [67, 5]), input('f16', [67, 5])])),
  scale: () => op('scale', [floats(67, 5)], 'f', 0.3),
  clamp: () => op('clamp', [floats(67, 5)], 'ff', -0.5, 0.25),
  group_norm: () => op('group_norm', [floats(9, 7, 6)], 'if', 3, 1e-5),
  'soft_max masked': () => op('soft_max_ext', [floats(37, 5, 2), input('f16', [37, 5])], 'ff', 0.5, 0),
  argsort: () => op('argsort', [floats(50, 3)], 'i', 0),
  concat: () => op('concat', [floats(11, 5), floats(7, 5)], 'i', 0),
  repeat: () => op('repeat_4d', [floats(11, 3)], 'llll', 22, 6, 2, 1),
  pad: () => op('pad', [floats(11, 3)], 'iiii', 2, 3, 0, 0),
  transpose: () => op('cont', [op('transpose', [floats(37, 41)])]),
  set_rows: () => op('set_rows', [floats(32, 7), floats(32, 3), indices(3, 7)]),
  upscale: () => op('upscale', [floats(7, 5, 2)], 'ii', 2, 1),
  rope: () => op('rope', [floats(32, 3, 5), indices(5, 11)], 'ii', 32, 0),
  'rope neox': () => op('rope', [floats(32, 3, 5), indices(5, 11)], 'ii', 32, 2),
  pool_2d: () => op('pool_2d', [floats(10, 9, 2)], 'iiiiiff', 0, 2, 2, 2, 2, 0, 0),
  im2col: () => op('im2col', [floats(3, 3, 2, 4), floats(9, 7, 2)], 'iiiiiibi', 1, 1, 1, 1, 1, 1, true, TYPES.f32),
  timestep_embedding: () => op('timestep_embedding', [positive(5)], 'ii', 18, 1000),
  ssm_conv: () => op('ssm_conv', [floats(8, 13), floats(4, 13)]),
  mul_mat_id: () => op('mul_mat_id', [input('f16', [64, 9, 4]), floats(64, 2), indices(2, 4)]),
  flash_attn: () => {
    const [keys, values] = [input('f16', [64, 40, 2]), input('f16', [64, 40, 2])];
    return op('flash_attn_ext', [floats(64, 3, 2), keys, values, null], 'fff', 0.125, 0, 0);
  },
};

function run(backend, make, Values) {
  [context, inputs] = [init({ size: 1 << 20, buffer: null, noAlloc: true }), []];
  const [output, graph] = [make(), op('new_graph', [])];
  const sizeOf = ggml('nbytes', 'lp');
  ggml('build_forward_expand', 'vpp')(graph, output);
  const memory = ggml('backend_alloc_ctx_tensors', 'ppp')(context, backend);
  for (const [tensor, bytes] of inputs) ggml('backend_tensor_set', 'vppll')(tensor, bytes, 0, sizeOf(tensor));
  ggml('backend_graph_compute', 'ipp')(backend, graph);
  const values = new Values(sizeOf(output) / 4);
  ggml('backend_tensor_get', 'vppll')(output, values, 0, values.byteLength);
  ggml('backend_buffer_free', 'vp')(memory);
  ggml('free', 'vp')(context);
  return values;
}

const squares = (values) => values.reduce((sum, value) => sum + value * value, 0);
const chosen = Object.entries(CASES).filter(([name]) => new RegExp(pattern).test(name));
const wrong = chosen.flatMap(([name, make]) => {
  const [got, expected] = backends.map((each) => run(each, make, name.startsWith('arg') ? Int32Array : Float32Array));
  return squares(got.map((value, i) => value - expected[i])) <= 1e-3 * squares(expected) ? [] : name;
});
console.log(`${chosen.length - wrong.length} of ${chosen.length} graphs agree with ggml's CPU backend. ${wrong}`);
process.exitCode = wrong.length > 0 ? 1 : 0;
