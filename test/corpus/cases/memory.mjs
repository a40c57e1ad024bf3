// Layout, copies, pointers, variables and constants.
import { times } from '../seeded.mjs';
import { threaded } from './threaded.mjs';

/** Small floats, so that a word shows where it came from, whatever its type. */
const COUNTING = Float32Array.from(times(1024, (i) => i + 1));
/** The same for f16: two consecutive numbers from 1024 in each word. */
const COUNTING_HALVES = Uint16Array.from(times(1024, (i) => 0x6400 + i));

/** Copies a type from storage and from a uniform, through every other address space. Padding has to stay zero. */
function copied(label, declarations, T, { head = '', data = COUNTING } = {}) {
  const code = `${head}
${declarations}
@group(0) @binding(0) var<storage, read_write> out: array<${T}>;
@group(0) @binding(1) var<storage> stored: array<${T}>;
@group(0) @binding(2) var<uniform> fixed: ${T};
var<workgroup> common_copy: array<${T}, 2>;
var<private> own: ${T};
fn through(value: ${T}) -> ${T} { var local = value; let pointer = &local; return *pointer; }
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {
  own = stored[t];
  common_copy[t] = through(own);
  workgroupBarrier();
  out[t] = common_copy[1 - t];
  if (t == 0) { out[2] = fixed; } else { out[3] = stored[arrayLength(&stored) - 1]; }
}`;
  return { label: `copy of ${label}`, code, words: 512, inputs: [data, data.slice()] };
}

const NESTED = `struct Inner { a: vec3f, b: u32, c: vec2i }
struct Outer { a: f32, @align(32) b: Inner, @size(20) c: i32, d: mat3x3f, e: array<Inner, 2>, f: mat3x2f, g: vec3u }`;

export const memoryCases = () => [
  copied('nested structs', NESTED, 'Outer'),
  copied('arrays of vec3', '', 'array<array<vec3f, 2>, 3>'),
  copied('matrices', 'struct M { a: mat2x2f, b: f32, c: mat2x3f, d: mat4x2f, e: mat4x3f, f: mat2x4f }', 'M'),

  threaded(
    'members by index',
    `${NESTED}
struct Tailed { count: u32, m: mat3x2f, items: array<Outer> }
@group(0) @binding(2) var<storage> tailed: Tailed;
@group(0) @binding(3) var<uniform> fixed: Outer;
fn length_of(items: ptr<storage, array<Outer>>) -> u32 { return arrayLength(items); }
fn from_uniform(inner: ptr<uniform, Inner>) -> f32 { return inner.a.z; }`,
    `put(arrayLength(&tailed.items)); put(length_of(&tailed.items)); put(arrayLength(&input));
  let item = &tailed.items[x % 8];
  putf(item.a); putf(item.b.a[y % 3]); put(item.b.b); puti(item.b.c[x % 2]); puti((*item).c);
  putf(item.d[x % 3][y % 3]); putf(item.e[y % 2].a.y); putf(item.f[y % 3].y); put(item.g.zyx[x % 3]);
  putf(tailed.m[x % 3][y % 2]); putf(fixed.f[x % 3][y % 2]); putf(fixed.d[y % 3].z); putf(from_uniform(&fixed.e[x % 2]));
  let whole = tailed.items[y % 8];
  putf(whole.e[x % 2].a[y % 3]); putf(whole.d[x % 3][y % 3]); putf((fixed.d * vec3f(1, 2, 3))[x % 3]);`,
    { inputs: [COUNTING, COUNTING.slice()] },
  ),

  threaded(
    'vectors and matrices by index',
    'fn made(x: u32) -> mat3x2f { return mat3x2f(f32(x % 9), 2, 3, 4, 5, 6); }',
    `var v = vec4u(x, y, 3, 4);
  v[x % 4] = 9; v[y % 4] += v[x % 4]; v.y++; v.w ^= v.x; v[i32(x % 3)]--;
  for (var i = 0; i < 4; i++) { put(v[i]); put(v.wzyx[i]); put(v.rrgb[3 - i]); }
  v = v.yzwx; v = vec4u(v.zw, v.xy); put(v.x); put(v.w); put(vec3(v.x, v.zy).z); put(vec4(v.x, v.wz, 1).yz.y);
  var m = made(x);
  m[x % 3] = vec2f(7, 8); m[y % 3][x % 2] *= 2; m[0] = m[0].yx; m = mat3x2f(m[2], m[0], m[1]); m += m; m *= 0.5;
  for (var i = 0u; i < 6; i++) { putf(m[i / 2][i % 2]); }
  putf(made(y)[x % 3][y % 2]); putf(mat2x2f()[x % 2].y);
  var square = mat2x2f(1, 2, 3, f32(x % 4));
  var column = vec2f(1, -2);
  square *= square; column *= square; square = transpose(square); putf(column[y % 2]); putf(square[0].y);
  var flags = vec3<bool>();
  flags[x % 3] = true; putb(flags[y % 3]); putb(any(flags));
  let parts = frexp(vec2f(f32(x % 99 + 1), 8)); putf(parts.fract[y % 2]); puti(parts.exp[y % 2]);
  var halves = modf(f32(x % 9) / 4); halves.whole += 1; putf(halves.whole + halves.fract);`,
  ),

  threaded(
    'values are copies',
    `struct Bag { flag: bool, items: array<u32, 3>, flags: array<vec3<bool>, 2> }
var<private> bag: Bag;
fn changed(copy: Bag, i: u32) -> u32 { bag.items[i] += 5; return copy.items[i]; }
fn filled(first: u32) -> array<u32, 3> { if (first % 2 == 0) { return array(first, 1, 2); } return array<u32, 3>(); }
fn rotated(items: array<u32, 3>) -> array<u32, 3> { return array(items[1], items[2], items[0]); }`,
    `var a = array(x, y, 3u);
  let before = a;
  a[x % 3] = 77; put(before[x % 3]);
  a = array(a[2], a[0], a[1]); put(a[0]); put(a[1]); put(a[2]);
  for (var i = 0u; i < x % 4; i++) { a = rotated(a); put(a[0]); }
  bag = Bag(x > y, a, array(vec3(true, false, x > y), vec3(y % 2 == 0)));
  put(changed(bag, y % 3)); put(bag.items[y % 3]); putb(bag.flag); putb(bag.flags[x % 2][y % 3]);
  let first = filled(x); let second = filled(y); put(first[y % 3]); put(second[0]); put(filled(x * 2)[y % 3]);
  var grid: array<array<u32, 3>, 3>;
  grid[x % 3] = a; grid[y % 3] = grid[x % 3]; grid[1][1]++;
  for (var i = 0; i < 9; i++) { put(grid[i / 3][i % 3]); }
  for (var i = 0u; i < 3; i++) { var fresh = array<u32, 70>(); var n = u32(); fresh[(x + i / 2) % 70]++; n++; put(fresh[x % 70] + n); }`,
  ),

  threaded(
    'pointers',
    `struct Pair { a: vec2u, b: u32 }
var<private> pairs: array<Pair, 3>;
var<workgroup> cells: array<u32, 16>;
fn swap(a: ptr<function, u32>, b: ptr<function, u32>) { let kept = *a; *a = *b; *b = kept; }
fn bump(p: ptr<function, vec2u>, i: u32) -> u32 { (*p)[i] += 3; p.x *= 2; return p[i]; }
fn deeper(p: ptr<function, Pair>, i: u32) -> u32 { return bump(&p.a, i) + p.a.x; }
fn in_private(p: ptr<private, Pair>, by: u32) { p.b += by; (*p).a.y = p.b; }
fn in_workgroup(p: ptr<workgroup, u32>, value: u32) { *p += value; }
fn in_storage(p: ptr<storage, u32, read_write>) { *p = *p + 1000; }`,
    `var a = x; var b = y;
  swap(&a, &b); put(a); put(b);
  var pair = Pair(vec2(x, y), 1); put(deeper(&pair, x % 2)); put(pair.a.x); put(pair.a.y);
  var list = array(pair, Pair(), pair);
  var i = x % 3;
  let p = &list[i];
  i = (i + 1) % 3; p.b = 40; put(list[x % 3].b); put(list[i].b); put(deeper(p, 1)); put(bump(&list[i].a, y % 2));
  let q = &*&(*p).b; *q += 2; (*q)++; put(p.b);
  var m = mat2x2f(); let column = &m[y % 2]; column.y = 3; putf(m[x % 2].y);
  in_private(&pairs[x % 3], y); in_private(&pairs[y % 3], 1); put(pairs[x % 3].a.y);
  in_workgroup(&cells[t], x); in_workgroup(&cells[t], 1); put(cells[t]);
  in_storage(&out[thread * 97]);`,
  ),

  threaded(
    'constants and initializers',
    `struct Entry { key: i32, weights: array<f32, 2>, on: bool }
alias Table = array<Entry, COUNT>;
const COUNT = 1 + 2;
const TABLE = Table(Entry(-1, array(0.5, 1), true), Entry(), Entry(1 << 4, array(2, 3.25), COUNT > 2));
const PRIMES = array(2, 3, 5, 7, 11);
const CORNERS = array(vec2(-1, 1), vec2(0.5, 2), vec2(3, 4));
const TURN = mat2x2(0, 1, -1, 0);
const LANES = vec4(1u, 20, 300, 4000);
const_assert COUNT == 3 && PRIMES[4] == 11;
var<private> start = 5;
var<private> table = TABLE;
var<private> turn: mat2x2f = TURN * TURN;
var<private> unset: array<vec2i, 2>;
var<workgroup> blank: array<Entry, 2>;`,
    `puti(TABLE[x % 3].key); putf(TABLE[y % 3].weights[x % 2]); putb(TABLE[y % 3].on); puti(PRIMES[x % 5]);
  putf(CORNERS[x % 3][y % 2]); putf(TURN[x % 2][y % 2]); put(LANES[x % 4]); puti(array(4, 5, 6)[y % 3]);
  start += i32(t); puti(start); table[x % 3].key++; puti(table[y % 3].key); putf(turn[x % 2][y % 2]);
  puti(unset[x % 2].y); puti(unset[y % 2].x + blank[x % 2].key); unset[x % 2] = vec2(1);
  workgroupBarrier();
  if (t == 0) { blank = array(TABLE[0], TABLE[2]); }
  puti(-2147483648); put(0xffffffff); put(4000000000 / 7); puti(-7 % 3); puti(-7 / 2); puti(-8 >> 1); put((1 << 40) >> 38);
  putf(0x1.8p1); putf(1e1f); putf(.5); putf(7 / 2); putf(7 / 2.0); put(bitcast<u32>(0.1)); put(bitcast<u32>(1.0 / 3));
  put(u32(3.99)); puti(i32(-3.99)); put(u32(-1i)); put(bitcast<u32>(f32(16777217u))); put(~0u >> 4); putf(round(2.5));
  put(pack4x8unorm(vec4(0, 0.25, 1, 2))); put(countOneBits(0xf0f0u)); puti(clamp(9, -1, 4)); putf(length(vec2(3.0, 4)));
  { const COUNT = 9u; let start = COUNT + x; put(start); { let x = x + 1; put(x); } let min = 3u; put(min); }`,
  ),

  threaded(
    'overrides',
    `override scale: f32 = 2;
@id(7) override offset: i32;
override on = false;
override threads: u32 = 4;
override doubled = threads * 2;
override untouched = 11u;
var<private> derived = scale * f32(offset);
var<workgroup> sized: array<u32, doubled + 1>;`,
    `putf(scale); puti(offset); putb(on); put(doubled); put(untouched); putf(derived); putf(vec2(scale, 1)[x % 2]);
  sized[t * 2 + 1] = x;
  workgroupBarrier();
  put(sized[doubled - 1 - t * 2]); put(sized[doubled]);`,
    { constants: { scale: 0.75, 7: -12, on: 1, threads: 16 } },
  ),

  {
    label: 'inputs',
    code: `struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32 }
override depth = 1;
@group(0) @binding(0) var<storage, read_write> out: array<array<vec4u, 3>>;
@compute @workgroup_size(3, 2, depth)
fn main(ids: Ids, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u,
    @builtin(num_workgroups) groups: vec3u) {
  out[id.x + 6 * (id.y + 6 * id.z)] = array(vec4(ids.group, ids.index), vec4(local, 1), vec4(groups, 2));
}`,
    words: 12 * 6 * 6 * 20,
    grid: [2, 3, 4],
    constants: { depth: 5 },
  },
];

const HALVES = `struct Small { a: f16, b: vec3h, c: f16, d: vec2h, e: mat3x3h, f: u32, g: mat3x2h, @size(6) h: f16, i: vec4h }`;

export const halfMemoryCases = () => [
  copied('halves', HALVES, 'Small', { head: 'enable f16;', data: COUNTING_HALVES }),
  threaded(
    'halves by index',
    `${HALVES}
@group(0) @binding(2) var<storage> smalls: array<Small>;
@group(0) @binding(3) var<storage> halves: array<f16>;
const STEPS = array(0.5h, 1.5h, -3h);
override bias: f16 = 1;
var<workgroup> odd: array<f16, 17>;`,
    `let small = &smalls[x % 8];
  putf(f32(small.b[y % 3])); putf(f32(small.e[x % 3][y % 3])); putf(f32(small.g[y % 3].y)); putf(f32(small.i.w));
  put(arrayLength(&halves)); putf(f32(halves[y % 1024])); putf(f32(STEPS[x % 3] + bias));
  var own: array<f16, 3>;
  own[x % 3] = f16(t); odd[t + 1] = own[x % 3] / 2;
  workgroupBarrier();
  putf(f32(own[y % 3])); putf(f32(odd[t]));`,
    { head: 'enable f16;', inputs: [COUNTING_HALVES, COUNTING_HALVES.slice()], constants: { bias: 0.25 } },
  ),
];
