// The cpu backend's sampling of Vulkan's images, against the driver's.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { glsl } from './spirv-support.ts';
import { json, scratch } from './support.ts';
import { canRunVulkan, recordVulkan } from './vulkan-support.ts';

const [RG8, RGBA8, RGBA8_UINT, RGB10A2, D16] = [16, 37, 41, 64, 124];
const [MIRROR, EDGE, BORDER, MIRROR_ONCE] = [1, 2, 3, 4];
const [VOLUME, CUBE, ARRAY] = [2, 3, 5];
const [WHITE, LESS, GREATER_OR_EQUAL] = [4, 1, 6];
/** In the order of the program's arguments. */
const USUAL = {
  format: RGBA8,
  view: 1,
  depth: 1,
  layers: 1,
  levels: 1,
  linear: 1,
  blends: 0,
  address: 0,
  border: 0,
  compare: 0,
  inTexels: 0,
  bias: 0,
};
const FLAT = 'texture(t, p.xy)';
const SHADOW = { type: 'sampler2DShadow', format: D16 };

// `p` runs from -1 to 2, and `d` from -1 to 1. Neither comes close to the edge of a texel.
const CASES = {
  repeated: { call: FLAT, format: RGB10A2 },
  mirrored: { call: 'textureLodOffset(t, p.xy, 0, ivec2(-3, 2))', address: MIRROR, linear: 0 },
  mirrored_once: { call: FLAT, address: MIRROR_ONCE },
  bordered: { call: FLAT, address: BORDER, border: WHITE, format: RG8 },
  in_texels: { call: 'textureLod(t, 8 * p.xy, 0)', address: EDGE, inTexels: 1 },
  biased: { call: 'textureLod(t, p.xy, float(i % 8) / 4)', levels: 4, blends: 1, bias: 0.5 },
  gradient: { call: 'textureGrad(t, p.xy, vec2(0, float(1 << (i % 4)) / 8), vec2(0.01, 0))', levels: 4 },
  projected: { call: 'textureProj(t, vec3(2 * p.xy, 2))' },
  layers: { call: 'texture(t, vec3(p.xy, 0.7 * float(i % 6) - 1))', type: 'sampler2DArray', view: ARRAY, layers: 3 },
  volume: { call: 'texture(t, p)', type: 'sampler3D', view: VOLUME, depth: 4, address: BORDER },
  cube: { call: 'texture(t, d)', type: 'samplerCube', view: CUBE, layers: 6 },
  gathered: { call: 'textureGatherOffset(t, p.xy, ivec2(1, 0), 2)', type: 'usampler2D', format: RGBA8_UINT, linear: 0 },
  compared: { ...SHADOW, call: 'textureLod(t, vec3(p.xy, 0.5), float(i % 2))', compare: LESS, levels: 2 },
  gathered_depths: { ...SHADOW, call: 'textureGather(t, p.xy, 0.4)', compare: GREATER_OR_EQUAL },
  apart: {
    declare: `layout(binding = 0) uniform sampler s;
vec4 look(texture2D image, sampler by, vec2 at) { return texture(sampler2D(image, by), at); }`,
    call: 'look(t, s, p.xy)',
    type: 'texture2D',
    address: EDGE,
  },
  racing: { call: FLAT, index: 'i / 2' },
};

describe.runIf(canRunVulkan)('sampling under Vulkan', () => {
  let recorded, run;
  beforeAll(async () => {
    const args = Object.entries(CASES).flatMap(([name, one], number) => {
      const { call, type = 'sampler2D', declare = '', index = 'i', ...given } = one;
      const source = `layout(local_size_x = 64) in;
layout(binding = 0) uniform ${type} t; layout(binding = 1) buffer Out { vec4 o[]; };
${declare}
void main() {
  uint i = gl_LocalInvocationIndex;
  vec3 p = (vec3((i * uvec3(5, 11, 17) + uvec3(0, 3, 7)) % 24) + vec3(0.25, 0.375, 0.125)) / 8 - 1;
  vec3 d = (p - 0.5) / 1.5;
  o[${index}] = vec4(${call});
}`;
      writeFileSync(join(scratch, `${name}.spv`), glsl(source, number % 2 ? '-O' : '-g', '--target-env=vulkan1.2'));
      return [name, ...Object.values({ ...USUAL, ...given }).map(String)];
    });
    recorded = await recordVulkan('sampling', args);
    ({ run } = await json('replay', recorded.trace, '--backend', 'cpu'));
  });

  test.for(Object.keys(CASES).slice(0, -1))('%s', async (label) => {
    const valuesIn = async (id) => (await recorded.values(label, '--run', id, '--as', 'f32')).flat();
    const [driver, cpu] = await Promise.all([1, run].map(valuesIn));
    expect(new Set(driver).size).toBeGreaterThan(1);
    // A GPU keeps 8 bits of a weight.
    expect(cpu.flatMap((value, i) => (Math.abs(value - driver[i]) < 1 / 100 ? [] : [[i, value, driver[i]]]))).toEqual(
      [],
    );
  });

  test('every launch is checked', async () => {
    const { findings, unchecked } = await json('check', recorded.trace);
    expect([findings.map(({ kind, kernel }) => `${kind} ${kernel}`), unchecked]).toEqual([['storage-race racing'], []]);
  });
});
