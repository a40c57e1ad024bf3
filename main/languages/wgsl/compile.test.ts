import { describe, expect, test } from 'vitest';
import { compileKernel } from './compile.ts';
import { UnsupportedError, ShaderError } from '../../ir/error.ts';
import type { Kernel } from '../../ir/ir.ts';
import { locate } from '../../ir/source.ts';
import { childrenOf, rootOf, walk, type Node } from '../../ir/walk.ts';

const DECLARATIONS = `
  struct Particle { position: vec3f, count: atomic<u32> }
  @group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
  @group(0) @binding(1) var image: texture_storage_2d_array<r32uint, read_write>;
  var<private> v: vec4f;
  var<private> m: mat2x2f;
  var<private> n: u32;
  var<workgroup> tile: array<i32, 4>;
  var<immediate> scale: f32;
  fn next() -> u32 { n++; return n; }
  fn clear(p: ptr<workgroup, i32>) { *p = 0; }`;

function compile(body: string, declarations = DECLARATIONS): Kernel {
  return compileKernel(`@compute @workgroup_size(1) fn main() { ${body} }${declarations}`, undefined, {});
}

/** A node as an S-expression. Temporaries are `_`. */
function print(node: Node): string {
  if (node.kind === 'constant') return `${JSON.stringify(node.value)}:${node.type.name}`;
  if (node.kind === 'value') return node.value.name ?? '_';
  if (node.kind === 'variable') return node.variable.name;
  if (node.kind === 'input') return `@${node.input}`;
  return `(${[headOf(node), ...childrenOf(node).map(print)].join(' ')})`;
}

function headOf(node: Node): string {
  if ('operator' in node) return node.operator;
  if ('member' in node) return `.${node.member.name}`;
  if (node.kind === 'let') return `let ${node.value.name ?? '_'}`;
  if (node.kind === 'var') return `var ${node.variable.name}`;
  if (node.kind === 'builtin') return node.name;
  if (node.kind === 'call') return node.callee.name;
  if (node.kind === 'swizzle') return `swizzle ${node.components.join('')}`;
  return node.kind === 'index-reference' ? 'at' : node.kind;
}

describe('lowering', () => {
  test.each([
    ['let a = f32(n) * v;', '(let a (* (splat (convert (load n))) (load v)))'],
    ['let a = 1 << n;', '(let a (<< 1:i32 (load n)))'],
    ['let a = select(1, 2.5, n > 0);', '(let a (select 1:f32 2.5:f32 (> (load n) 0:u32)))'],
    ['const t = array(1, 2); let a = t[n];', '(let a (index [1,2]:array<i32, 2> (load n)))'],
    ['let a = m * v.zx;', '(let a (matrix-product (load m) (swizzle 20 (load v))))'],
    ['let a = m * scale;', '(let a (* (load m) (splat (load scale))))'],
    ['let a = mat2x2(scale, 0, 0, 1);', '(let a (construct (construct (load scale) 0:f32) [0,1]:vec2<f32>))'],
    ['let a = bitcast<f32>(n);', '(let a (bitcast (load n)))'],
    ['let a = n > 0 && true;', '(let a (&& (> (load n) 0:u32) true:bool))'],
    ['n--;', '(store n (- (load n) 1:u32))'],
    ['tile[next()] <<= 2;', '(let _ (next)) (store (at tile _) (<< (load (at tile _)) 2:u32))'],
    [
      'v.wzy.xz = v.xy;',
      '(let _ (swizzle 01 (load v))) (store (at v 3:i32) (index _ 0:i32)) (store (at v 1:i32) (index _ 1:i32))',
    ],
    ['v.zy[n] = 1;', '(store (at v (index [2,1]:vec2<i32> (load n))) 1:f32)'],
    ['let p = &v; p.y = 1;', '(let p (address v)) (store (at (dereference p) 1:i32) 1:f32)'],
    ['*&n = 1;', '(store n 1:u32)'],
    ['clear(&tile[1]);', '(evaluate (clear (address (at tile 1:i32))))'],
    ['atomicAdd(&particles[0].count, 1);', '(evaluate (atomic (.count (at particles 0:i32)) 1:u32))'],
    [
      'textureStore(image, vec2(1, 2), n, vec4(3));',
      '(evaluate (textureStore (load image) [1,2]:vec2<i32> (load n) [3,3,3,3]:vec4<u32>))',
    ],
    ['_ = subgroupShuffleXor(1.5, 1);', '(evaluate (subgroupShuffleXor 1.5:f32 1:u32))'],
    ['_ = 1 << 40; const_assert 1 < 2; ;', ''],
    ['let min = 1; { let min = min; }', '(let min 1:i32) (block (let min min))'],
    [
      'for (var i = 0u; i < n; i++) { continue; }',
      '(block (var i 0:u32) (loop (< (load i) (load n)) (continue) (store i (+ (load i) 1:u32))))',
    ],
  ])('%s', (body, expected) => {
    expect(compile(body).entryPoint.body.map(print).join(' ')).toBe(expected);
  });

  test.each([
    ['arrayLength(&particles)', 'u32'],
    ['&particles[0].position', 'ptr<storage, vec3<f32>, read_write>'],
    ['atomicCompareExchangeWeak(&particles[0].count, 0, 1).exchanged', 'bool'],
    ['workgroupUniformLoad(&tile)', 'array<i32, 4>'],
    ['frexp(v).exp', 'vec4<i32>'],
    ['subgroupBallot(true)', 'vec4<u32>'],
    ['quadBroadcast(v.xy, 1)', 'vec2<f32>'],
    ['textureLoad(image, vec2u(), 0)', 'vec4<u32>'],
    ['textureDimensions(image)', 'vec2<u32>'],
  ])('%s is %s', (expression, name) => {
    expect(compile(`let a = ${expression};`).entryPoint.body).toMatchObject([{ value: { type: { name } } }]);
  });

  test('continuing sees the body of its loop', () => {
    expect(compile('loop { let done = n > 3; continuing { n++; break if done; } }').entryPoint.body).toMatchObject([
      {
        condition: null,
        body: [{ kind: 'let' }],
        continuing: [{ kind: 'store' }],
        breakIf: { value: { name: 'done' } },
      },
    ]);
  });

  test('else if nests', () => {
    expect(compile('if n > 1 { return; } else if n > 0 {} else { n = 1; }').entryPoint.body).toMatchObject([
      { accept: [{ kind: 'return' }], reject: [{ kind: 'if', accept: [], reject: [{ kind: 'store' }] }] },
    ]);
  });

  test('a switch takes the type of its cases', () => {
    expect(compile('switch 1 { case 2u, 3: { break; } case 1 + 3, default {} }').entryPoint.body).toMatchObject([
      {
        selector: { type: { name: 'u32' } },
        cases: [
          { values: [2, 3], isDefault: false, body: [{ kind: 'break' }] },
          { values: [4], isDefault: true, body: [] },
        ],
      },
    ]);
  });
});

test('a kernel holds what its entry point reaches, and nothing else has to compile', () => {
  const code = `enable subgroups; requires pointer_composite_access; diagnostic(off, subgroup_uniformity);
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(subgroup_size) lanes: u32 }
    @compute @workgroup_size(SIZE, 2) @subgroup_size(8)
    fn main(@builtin(local_invocation_index) i: u32, ids: Ids) @diagnostic(off, derivative_uniformity) { outer(); }
    fn outer() { inner(); tile[0] = seed; }
    fn inner() {}
    override SIZE: u32;
    var<workgroup> tile: array<u32, SIZE * 2>;
    var<private> seed = SIZE + 1;
    var<private> depth: f32;
    @fragment fn shade() -> @builtin(frag_depth, less) f32 { return dpdx(depth); }`;
  const kernel = compileKernel(code, 'main', { SIZE: 16 });
  expect(kernel).toMatchObject({
    workgroupSize: [16, 2, 1],
    subgroupSize: 8,
    functions: [{ name: 'inner' }, { name: 'outer' }, { name: 'main', parameters: [] }],
    globals: [
      { name: 'tile', space: 'workgroup', type: { count: 32 }, initializer: null },
      { name: 'seed', space: 'private', initializer: { value: 17, usesOverride: true } },
    ],
  });
  expect(kernel.entryPoint.body.map(print)).toEqual([
    '(let i @local_invocation_index)',
    '(let ids (construct @workgroup_id @subgroup_size))',
    '(evaluate (outer))',
  ]);
});

test('spans hold through CRLF, comments and Unicode names', () => {
  const line = '  /* 😀 */ let Δ𐐀 = größe[1] + 1;';
  const kernel = compile(`\r\n// note\r\n${line}\r\n`, 'var<private> größe: array<i32, 2>;');
  const loads: unknown[] = [];
  walk(kernel.entryPoint.body, (node, parent) => {
    if (node.kind !== 'load') return;
    const { start, end } = node.span;
    loads.push([
      kernel.source.code.slice(start, end),
      locate(kernel.source, start),
      parent?.kind,
      print(rootOf(node.reference)),
    ]);
  });
  expect(loads).toEqual([['größe[1]', { line: 3, column: 22, text: line }, 'binary', 'größe']]);
});

function errorOf(body: string, declarations?: string): ShaderError {
  try {
    compile(body, declarations);
  } catch (error) {
    if (error instanceof ShaderError) return error;
    throw error;
  }
  throw new Error('It compiled');
}

describe('errors', () => {
  test.each([
    ['var a: subgroup_matrix_left<f32, 8, 8>;', 'subgroup_matrix_left (subgroup matrices)'],
    ['_ = textureDimensions(video);', 'texture_external'],
  ])('%s is unsupported', (body, feature) => {
    const error = errorOf(
      `\n${body}`,
      `@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
       @group(0) @binding(3) var video: texture_external;`,
    );
    expect(error).toBeInstanceOf(UnsupportedError);
    expect(error).toMatchObject({ feature, line: 2, message: `${feature} is not supported (line 2)` });
  });

  test.each([
    ['n = missing;', "'missing' is not declared", 5],
    ['n = 1.5;', 'Expected u32, not AbstractFloat', 5],
    ['n = -1;', '-1 does not fit in u32', 5],
    ['_ = n + v;', "'+' does not take (u32, vec4<f32>)", 5],
    ['scale = 1;', 'This memory is read-only', 1],
    ['v.xx = vec2(1);', 'A component is assigned twice', 1],
    ['_ = v.xg;', "vec4<f32> has no member 'xg'", 7],
    ['_ = constructor(1);', "'constructor' is not declared", 5],
    ['const c = n;', 'Expected a constant', 11],
    ['const_assert 2 < 1;', 'const_assert failed', 1],
    ['break;', 'Cannot break from here', 1],
    ['  /* /* */', 'This comment is never closed', 3],
  ])('%s is invalid', (body, reason, column) => {
    expect(errorOf(`\n${body}`)).toMatchObject({ name: 'ShaderError', message: `${reason} (line 2)`, line: 2, column });
  });

  const MANY = 20_000;
  const chain = (count: number, link: (i: number) => string): string =>
    Array.from({ length: count }, (_, i) => link(i)).join('\n');

  test.each([
    ['parentheses', `_ = ${'('.repeat(MANY)}1${')'.repeat(MANY)};`, ''],
    ['operators', `_ = n${' + n'.repeat(MANY)};`, DECLARATIONS],
    ['swizzles', `_ = v${'.xyzw'.repeat(MANY)};`, DECLARATIONS],
    ['blocks', '{'.repeat(MANY) + '}'.repeat(MANY), ''],
    ['else if', `if true {}${' else if true {}'.repeat(MANY)}`, ''],
    ['templates', `var a: ${'array<'.repeat(MANY)}f32${', 1>'.repeat(MANY)};`, ''],
    ['aliases', 'var a: T0;', chain(1000, (i) => `alias T${i} = array<T${i + 1}, 1>;`) + 'alias T1000 = f32;'],
    [
      'doubling constants',
      '_ = c0;',
      chain(60, (i) => `const c${i} = array(c${i + 1}, c${i + 1});`) + 'const c60 = 1;',
    ],
    ['recursive functions', 'a();', 'fn a() { b(); } fn b() { a(); }'],
    ['recursive types', 'var s: S;', 'struct S { s: array<S, 1> }'],
  ])('endless %s end in an error', (_, body, declarations) => {
    expect(errorOf(body, declarations)).toBeInstanceOf(ShaderError);
  });

  test('a long chain of declarations is not an error', () => {
    const declarations = chain(MANY, (i) => `const c${i} = c${i + 1} + 1;`) + `const c${MANY} = 0;`;
    expect(compile('let a = c0;', declarations).entryPoint.body.map(print)).toEqual([`(let a ${MANY}:i32)`]);
  });
});
