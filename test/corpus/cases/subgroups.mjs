// Subgroup and quad operations, at whatever size the adapter has. No thread reads a lane that is inactive.
import { threaded } from './threaded.mjs';

const OPTIONS = {
  size: 64,
  parameters: ', @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32',
};
const head = (S) => `enable subgroups; ${S === 'f16' ? 'enable f16;' : ''} diagnostic(off, subgroup_uniformity);`;

/** Floats are small whole numbers, and their factors mostly 1 or -1, so that any order gives the same result. */
function operations(S, width) {
  const T = width === 1 ? S : `vec${width}<${S}>`;
  const isFloat = S.startsWith('f');
  const of = (scalar) => `${T}(${['x', 'y', '(x ^ y)', '(x + y)'].slice(0, width).map(scalar).join(', ')})`;
  const calls = [
    ...['Add', 'ExclusiveAdd', 'InclusiveAdd', 'Min', 'Max', 'BroadcastFirst'].map((name) => `subgroup${name}(v)`),
    ...['Mul', 'ExclusiveMul', 'InclusiveMul'].map((name) => `subgroup${name}(factor)`),
    ...(isFloat ? [] : ['subgroupAnd(v | factor)', 'subgroupOr(v & factor)', 'subgroupXor(v)']),
    ...['subgroupBroadcast(v, 3)', 'subgroupBroadcast(v, 1u)', 'subgroupShuffleXor(v, size - 2)'],
    ...['subgroupShuffle(v, y % size)', 'subgroupShuffle(v, i32(x % size))'],
    'select(v, subgroupShuffleUp(v, 2), lane >= 2)',
    'select(v, subgroupShuffleDown(v, 3), lane + 3 < size)',
    ...['quadBroadcast(v, 2)', 'quadBroadcast(v, 1u)', 'quadSwapX(v)', 'quadSwapY(v)', 'quadSwapDiagonal(v)'],
  ];
  const put = (x) => (isFloat ? `putf(f32(${x}));` : `put(u32(${x}));`);
  return threaded(
    `subgroup operations on ${T}`,
    `fn show(v: ${T}) { ${width === 1 ? put('v') : `for (var i = 0; i < ${width}; i++) { ${put('v[i]')} }`} }`,
    `let v = ${of((x) => (isFloat ? `${S}(${x} % 16) - 8` : `${S}(${x})`))};
  let factor = ${of((x) => (isFloat ? `select(${S}(${x} & 2) - 1, 2, t % 16 == 1)` : `${S}(${x} | 1)`))};
  ${calls.map((code) => `show(${code});`).join('\n  ')}`,
    { ...OPTIONS, head: head(S), each: 32 * width },
  );
}

const divergence = () =>
  threaded(
    'subgroups under divergence',
    `var<workgroup> partial: array<u32, 64>;
fn ballot(vote: bool) { let votes = subgroupBallot(vote); put(votes.x); put(votes.y ^ votes.z ^ votes.w); }
fn early(x: u32) -> u32 { if (x % 3 == 0) { return subgroupAdd(1u); } return subgroupMax(x); }`,
    `put(lane); put(size); ballot(x > y); putb(subgroupElect());
  putb(subgroupAll(x % 8 > 0)); putb(subgroupAny(x % 8 == 0));
  let total = subgroupAdd(x);
  if (subgroupElect()) { partial[t / size] = total; }
  workgroupBarrier();
  put(partial[y % (64 / size)]);
  if (x % 2 == 0) {
    put(subgroupAdd(y)); ballot(true); putb(subgroupElect());
    if (y % 2 == 0) { put(subgroupExclusiveAdd(x)); put(subgroupBroadcastFirst(y)); }
    put(subgroupMin(y));
  } else { put(subgroupInclusiveAdd(y)); putb(subgroupAll(x % 2 == 1)); }
  put(subgroupXor(x)); put(early(y)); ballot(true);
  for (var i = 0u; i < x % 5; i++) {
    put(subgroupAdd(i + 1));
    if ((y >> i) % 4 == 0) { continue; }
    for (var j = 0u; j < (y >> i) % 3; j++) { put(subgroupOr(1u << (lane % 32))); }
    put(subgroupAdd(1u));
  }
  ballot(true);
  switch (x % 4) { case 0: { put(subgroupAdd(1u)); } case 1: { put(subgroupAdd(2u)); } default: {} }
  var left = x % 6;
  while (subgroupAny(left > 0)) { left -= min(left, 1); put(subgroupAdd(left)); }
  if (y % 3 == 0) { return; }
  put(subgroupAdd(1u));`,
    { ...OPTIONS, head: head('u32') },
  );

export function subgroupCases(scalars) {
  const cases = scalars.flatMap((S, i) => [operations(S, 1), operations(S, 4 - i)]);
  return scalars.includes('u32') ? [...cases, divergence()] : cases;
}
