import { describe, expect, test } from 'vitest';
import type { DataType } from '../../../shared/data-type.ts';
import { ShaderError } from '../../ir/error.ts';
import { parseModule } from './syntax/parse.ts';
import { reflectKernel } from './reflect.ts';

function layout(type: string, declarations = '', overrides = {}): DataType {
  const code = `enable f16;
    @group(0) @binding(0) var<storage, read_write> data: ${type};
    @compute @workgroup_size(1) fn main() { _ = &data; }
    ${declarations}`;
  return reflectKernel(code, undefined, overrides).resources[0].type as DataType;
}

function offsets(type: DataType): Record<string, number> {
  return Object.fromEntries(type.kind === 'struct' ? type.members.map(({ name, offset }) => [name, offset]) : []);
}

describe('layout', () => {
  test.each([
    ['f16', 'f16', 2, 2],
    ['vec3h', 'vec3<f16>', 6, 8],
    ['vec3f', 'vec3<f32>', 12, 16],
    ['atomic<i32>', 'atomic<i32>', 4, 4],
    ['mat3x3f', 'mat3x3<f32>', 48, 16],
    ['mat3x2<f32>', 'mat3x2<f32>', 24, 8],
    ['mat4x3h', 'mat4x3<f16>', 32, 8],
    ['array<vec3u, 2>', 'array<vec3<u32>, 2>', 32, 16],
    ['array<array<f16, 3>>', 'array<array<f16, 3>>', 0, 2],
  ])('%s', (written, name, size, align) => {
    expect(layout(written)).toMatchObject({ name, size, align });
  });

  test('a runtime-sized array of vec3 is padded', () => {
    const f32 = { kind: 'scalar', name: 'f32', scalar: 'f32', size: 4, align: 4 };
    const element = { kind: 'vector', name: 'vec3<f32>', element: f32, count: 3, size: 12, align: 16 };
    expect(layout('array<vec3f>')).toEqual({
      kind: 'array',
      name: 'array<vec3<f32>>',
      element,
      count: null,
      stride: 16,
      size: 0,
      align: 16,
    });
  });

  test('attributes, aliases and constants, each used before it is declared', () => {
    const type = layout(
      'Outer',
      `struct Outer { a: f16, @align(WIDE) b: Inner, @size(WIDE / 2 + 4) c: u32, d: Pair, tail: array<vec4f> }
       struct Inner { position: vec3f, mass: f32 }
       alias Pair = array<f32, max(1, WIDE >> 4)>;
       const WIDE = 1 << 5;`,
    );
    expect(offsets(type)).toEqual({ a: 0, b: 32, c: 48, d: 68, tail: 80 });
    expect(type).toMatchObject({ size: 96, align: 32 });
  });

  test('a declaration hides a predeclared type', () => {
    expect(layout('vec3f', 'alias vec3f = array<f32, 3>;')).toMatchObject({ name: 'array<f32, 3>', align: 4 });
  });
});

describe('resources', () => {
  test('every kind, in a module with other stages and calls that the compiler refuses', () => {
    const code = `
      @group(1) @binding(0) var image: texture_2d<f32>;
      @group(1) @binding(1) var smooth_sampler: sampler;
      @group(1) @binding(2) var canvas: texture_storage_2d<rgba8unorm, write>;
      @group(0) @binding(1 + 1) var<storage> input: array<f32>;
      @group(0) @binding(0) var<uniform> scale: f32;
      @group(2) @binding(0) var<storage, read_write> raw: buffer;
      @group(3) @binding(0) var<uniform> tint: vec4f;
      var<immediate> shift: f32;
      @fragment fn shade() -> @location(0) vec4f { discard; return dpdx(tint); }
      @compute @workgroup_size(8, 4) fn main() {
        textureStore(canvas, vec2(0), sample() * scale * input[0] + shift);
        _ = bufferLength(&raw);
      }
      fn sample() -> vec4f { return textureSampleLevel(image, smooth_sampler, vec2(0), 0); }`;
    const { resources, ...kernel } = reflectKernel(code, undefined, {});
    expect(kernel).toEqual({ entryPoint: 'main', line: 11, extensions: [], workgroupSize: [8, 4, 1] });
    expect(
      resources.map((r) => [r.group, r.binding, r.name, r.kind, r.access, r.typeName, r.type?.kind, r.line]),
    ).toEqual([
      [0, 0, 'scale', 'uniform', 'read', 'f32', 'scalar', 6],
      [0, 2, 'input', 'storage', 'read', 'array<f32>', 'array', 5],
      [1, 0, 'image', 'texture', 'read', 'texture_2d<f32>', undefined, 2],
      [1, 1, 'smooth_sampler', 'sampler', 'read', 'sampler', undefined, 3],
      [1, 2, 'canvas', 'storage-texture', 'write', 'texture_storage_2d<rgba8unorm, write>', undefined, 4],
      [2, 0, 'raw', 'storage', 'read-write', 'buffer', 'array', 7],
    ]);
  });

  test.each([
    ['let x = 1; _ = x;', false],
    ['let x = x;', true],
    ['{ let x = 1; } _ = x;', true],
    ['_ = x; let x = 1;', true],
    ['for (var x = 0; x < 1; x++) { _ = x; }', false],
    ['for (var x = 0; x < 1; x++) {} _ = x;', true],
    ['for (; x < 1;) { let x = 1; }', true],
    ['loop { let x = 1; continuing { break if x > 0; } }', false],
    ['loop { continuing { break if x > 0; } }', true],
    ['if false { let x = 1; } else if x > 0 {}', true],
    ['switch 0 { default { _ = x; } }', true],
    ['_ = vec2(1).x; /* x */', false],
    ['hides(1);', false],
    ['uses();', true],
  ])('%s', (body, used) => {
    const code = `@group(0) @binding(0) var<uniform> x: i32;
      fn hides(x: i32) { _ = x; }
      fn uses() { hides(x); }
      @compute @workgroup_size(1) fn main() { ${body} }`;
    expect(reflectKernel(code, 'main', {}).resources.map(({ name }) => name)).toEqual(used ? ['x'] : []);
  });
});

describe('overrides', () => {
  const code = `@id(7) override width = 4u;
    override height = width * 2;
    override flat: bool;
    override unused: f32;
    @compute @workgroup_size(width, height, select(2u, 1u, flat)) fn main() {}`;

  test.each([
    [{ flat: 1 }, [4, 8, 1]],
    [{ flat: 0, 7: 16 }, [16, 32, 2]],
    [{ flat: 0, width: 3, height: 5 }, [3, 5, 2]],
  ])('%j', (overrides, size) => {
    expect(reflectKernel(code, undefined, overrides).workgroupSize).toEqual(size);
  });

  test('one that is needed and has no value', () => {
    expect(() => reflectKernel(code, undefined, {})).toThrow("'flat' has no value (line 3)");
  });

  test('one named like a property of every object', () => {
    const named = 'override toString = 3; @compute @workgroup_size(toString) fn main() {}';
    expect(reflectKernel(named, undefined, {}).workgroupSize).toEqual([3, 1, 1]);
  });
});

test('the entry point must be unambiguous', () => {
  const code = '@compute @workgroup_size(1) fn a() {}\n@compute @workgroup_size(2) fn b() {}\nfn c() {}';
  expect(reflectKernel(code, 'b', {}).workgroupSize).toEqual([2, 1, 1]);
  expect(() => reflectKernel(code, undefined, {})).toThrow('several compute entry points: a, b');
  expect(() => reflectKernel(code, 'c', {})).toThrow("no compute entry point named 'c'");
  expect(() => reflectKernel('', undefined, {})).toThrow(ShaderError);
});

test('recent parses are kept and old ones dropped', () => {
  const first = parseModule('const kept = 0;');
  expect(parseModule('const kept = 0;')).toBe(first);
  for (let i = 0; i < 100; i++) parseModule(`const other = ${i};`);
  expect(parseModule('const kept = 0;')).not.toBe(first);
});
