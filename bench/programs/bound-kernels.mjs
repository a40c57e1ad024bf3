// Kernels whose bound is known, each with the text of the line to blame where one line is at fault.
import { bindings, IDS, timedKernels } from './timed-kernels.mjs';

export function boundKernels(side) {
  const timed = timedKernels(side);
  const values = side * side;
  const half = side / 2;
  return {
    uncoalesced: { ...timed.uncoalesced, bound: 'memory', blamed: 'input[id.x' },
    'bank conflicts': { ...timed['bank conflicts'], bound: 'workgroup-memory', blamed: 'square[32 * local.x' },
    divergent: { ...timed.divergent, bound: 'arithmetic', blamed: 'if (' },
    'contended atomics': { ...timed['contended atomics'], bound: 'atomics', blamed: 'atomicAdd(' },
    'tiled matmul': { ...timed['tiled matmul'], bound: 'workgroup-memory' },
    'n-body': { ...timed['n-body'], bound: 'arithmetic' },
    'naive matmul': {
      bound: 'memory',
      grid: [half / 16, half / 16],
      outputBytes: values,
      code: `${bindings('f32')}
@compute @workgroup_size(16, 16) fn main(${IDS}) {
  var product = 0f;
  for (var i = 0u; i < ${half}; i++) { product += input[id.y * ${half} + i] * input[i * ${half} + id.x]; }
  output[id.y * ${half} + id.x] = product;
}`,
    },
    copy: {
      bound: 'memory',
      grid: [values / 1024],
      outputBytes: 4 * values,
      code: `${bindings('vec4f')}
@compute @workgroup_size(256) fn main(${IDS}) { output[id.x] = input[id.x]; }`,
    },
    'one workgroup': {
      bound: 'small-grid',
      grid: [1],
      outputBytes: 256,
      code: `${bindings('f32')}
@compute @workgroup_size(64) fn main(${IDS}) {
  var sum = 0f;
  for (var i = id.x; i < ${16 * side}; i += 64) { sum += input[i]; }
  output[id.x] = sum;
}`,
    },
    'one value': {
      bound: 'launch-overhead',
      grid: [1],
      outputBytes: 4,
      code: `${bindings('f32')}
@compute @workgroup_size(1) fn main() { output[0] = input[1]; }`,
    },
  };
}
