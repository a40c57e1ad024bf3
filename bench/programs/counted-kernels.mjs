// Eight ways of touching storage and workgroup memory, whose counts are held against a GPU's own.
import { bindings, IDS, timedKernels } from './timed-kernels.mjs';

export function countedKernels(side) {
  const timed = timedKernels(side);
  const values = side * side;
  const flat = (declared, body, type = 'f32', each = 1) => ({
    grid: [values / each / 256],
    outputBytes: 4 * values,
    code: `${bindings(type)}
${declared}
@compute @workgroup_size(256) fn main(${IDS}) {
  let t = local.x;
  ${body}
}`,
  });
  return {
    uncoalesced: timed.uncoalesced,
    transpose: timed['bank conflicts'],
    'strided sum': flat(
      'var<workgroup> sums: array<f32, 256>;',
      `sums[t] = input[id.x];
  for (var step = 1u; step < 256; step *= 2) {
    workgroupBarrier();
    let at = 2 * step * t;
    if (at < 256) { sums[at] += sums[at + step]; }
  }
  if (t == 0) { output[block.x] = sums[0]; }`,
    ),
    'table lookup': flat(
      'var<workgroup> table: array<f32, 1024>;',
      `for (var i = t; i < 1024; i += 256) { table[i] = sqrt(f32(i)); }
  workgroupBarrier();
  let value = input[id.x];
  output[id.x] = table[u32(value * value * 1023)];`,
    ),
    'bit reversal': flat(
      'var<workgroup> held: array<f32, 256>;',
      `held[reverseBits(t) >> 24] = input[id.x];
  workgroupBarrier();
  output[id.x] = held[t];`,
    ),
    'strided vectors': flat(
      'var<workgroup> held: array<vec4f, 512>;',
      `held[2 * t] = input[id.x];
  workgroupBarrier();
  output[id.x] = held[2 * (255 - t)];`,
      'vec4f',
      4,
    ),
    stencil: flat('', `if (id.x > 0 && id.x < ${values - 1}) { output[id.x] = input[id.x - 1] + input[id.x + 1]; }`),
    gather: flat('', `output[(3 * id.x) % ${values}] = input[(id.x + u32(input[id.x] * 200)) % ${values}];`),
  };
}
