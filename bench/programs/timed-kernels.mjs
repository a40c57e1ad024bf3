// Three common kernels and four slow ones, on `side` by `side` values. Each reads `input` and writes `output`.

export const bindings = (input, output = input) => `@group(0) @binding(0) var<storage> input: array<${input}>;
@group(0) @binding(1) var<storage, read_write> output: array<${output}>;`;
export const IDS = `@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u,
  @builtin(workgroup_id) block: vec3u`;

export const inputOf = (side) => Float32Array.from({ length: side * side }, (_, i) => ((i * 7919) % 1021) / 1021);

/** What a kernel finds in the cache is worth 6% of the shortest, so these follow one that leaves it much as they do. */
export function timedKernels(side) {
  const [values, bodies] = [side * side, 16 * side];
  const flat = `id.y * ${side} + id.x`;
  return {
    'tiled matmul': {
      grid: [side / 16, side / 16],
      outputBytes: 4 * values,
      code: `${bindings('f32')}
var<workgroup> a: array<array<f32, 16>, 16>;
var<workgroup> b: array<array<f32, 16>, 16>;
@compute @workgroup_size(16, 16) fn main(${IDS}) {
  var product = 0f;
  for (var start = 0u; start < ${side}; start += 16) {
    a[local.y][local.x] = input[id.y * ${side} + start + local.x];
    b[local.y][local.x] = input[(start + local.y) * ${side} + id.x];
    workgroupBarrier();
    for (var i = 0; i < 16; i++) { product += a[local.y][i] * b[i][local.x]; }
    workgroupBarrier();
  }
  output[${flat}] = product;
}`,
    },
    'n-body': {
      grid: [bodies / 64],
      outputBytes: 16 * bodies,
      code: `${bindings('vec4f')}
@compute @workgroup_size(64) fn main(${IDS}) {
  let own = input[id.x].xyz;
  var force = vec3f();
  for (var other = 0; other < ${bodies}; other++) {
    let body = input[other];
    let near = inverseSqrt(dot(body.xyz - own, body.xyz - own) + 0.1);
    force += (body.xyz - own) * body.w * near * near * near;
  }
  output[id.x] = vec4f(force, 1);
}`,
    },
    uncoalesced: {
      grid: [side / 32, side / 8],
      outputBytes: 4 * values,
      code: `${bindings('f32')}
@compute @workgroup_size(32, 8) fn main(${IDS}) {
  output[id.x * ${side} + id.y] = input[id.x * ${side} + id.y] + 1;
}`,
    },
    divergent: {
      grid: [side / 64, side],
      outputBytes: 4 * values,
      code: `${bindings('u32')}
@compute @workgroup_size(64) fn main(${IDS}) {
  var hash = input[${flat}];
  if ((id.x & 1) == 0) {
    for (var round = 0u; round < 150; round++) { hash += (hash >> 3) ^ round; }
  } else {
    for (var round = 0u; round < 150; round++) { hash ^= (hash << 9) + round; }
  }
  output[${flat}] = hash;
}`,
    },
    'bank conflicts': {
      grid: [side / 32, side / 32],
      outputBytes: 4 * values,
      code: `${bindings('f32')}
var<workgroup> square: array<f32, 1024>;
@compute @workgroup_size(32, 8) fn main(${IDS}) {
  let corner = 32 * block.xy;
  for (var row = local.y; row < 32; row += 8) { square[32 * row + local.x] = input[(corner.y + row) * ${side} + id.x]; }
  workgroupBarrier();
  for (var row = local.y; row < 32; row += 8) {
    output[(corner.x + row) * ${side} + corner.y + local.x] = square[32 * local.x + row];
  }
}`,
    },
    'contended atomics': {
      grid: [side / 128, side],
      outputBytes: 16,
      code: `${bindings('f32', 'atomic<u32>')}
@compute @workgroup_size(128) fn main(${IDS}) { atomicAdd(&output[u32(4 * input[${flat}])], 1); }`,
    },
    reduction: {
      grid: [side / 128, side / 2],
      outputBytes: values / 64,
      code: `${bindings('f32')}
var<workgroup> partial: array<f32, 256>;
@compute @workgroup_size(256) fn main(${IDS}) {
  let own = block.y * ${side / 128} + block.x;
  partial[local.x] = input[256 * own + local.x];
  for (var half = 128u; half > 0; half /= 2) {
    workgroupBarrier();
    if (local.x < half) { partial[local.x] += partial[local.x + half]; }
  }
  if (local.x == 0) { output[own] = partial[0]; }
}`,
    },
  };
}
