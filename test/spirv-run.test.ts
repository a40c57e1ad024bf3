import { describe, expect, test } from 'vitest';
import { cudaProblem, generateCuda } from '../main/drivers/cuda/generate.ts';
import { compileCuda } from '../main/drivers/cuda/nvrtc.ts';
import { signatureOf } from '../main/drivers/cuda/signature.ts';
import { UnsupportedError } from '../main/ir/error.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { spirv } from '../main/languages/spirv/language.ts';
import { loweredProgram } from '../main/replay/lowered-programs.ts';
import { LaunchRun } from '../main/simulator/launch-run.ts';
import { texelFormat } from '../main/simulator/texel-formats.ts';
import { Texture, TextureView } from '../main/simulator/texture.ts';
import { getLaunch } from '../main/trace/commands.ts';
import { RECORDING } from '../main/trace/runs.ts';
import { testToolsFolder } from '../scripts/test-tools.ts';
import { ASSEMBLY_KERNELS, GLSL_KERNELS } from './spirv-kernels.ts';
import { assemble, bytesOf, extensions, glsl, HAS_COMPILER, ONLY_ENTRY, run, traceOf } from './spirv-support.ts';

if (HAS_COMPILER) process.env.CUDA_HOME = testToolsFolder;

const KERNELS = [
  ...Object.entries(GLSL_KERNELS).flatMap(([name, kernel]) =>
    ['-g', '-O'].map((flag) => ({ ...kernel, name, flag, compile: () => glsl(kernel.glsl, flag) })),
  ),
  ...Object.entries(ASSEMBLY_KERNELS).map(([name, kernel]) => ({
    ...kernel,
    name,
    flag: 'assembly',
    compile: () => assemble(kernel.assembly, kernel.isValid),
  })),
];

describe.runIf(HAS_COMPILER)('SPIR-V', () => {
  test.for(KERNELS)('runs $name ($flag)', (kernel) => {
    expect(run(kernel.compile(), kernel.buffers(), kernel).o).toEqual(kernel.o);
  });

  test.for(KERNELS.filter(({ flag }) => flag !== '-g'))('gives CUDA that compiles for $name', (kernel) => {
    const catalog = traceOf(kernel.compile(), kernel.buffers(), kernel);
    const { operation } = getLaunch(catalog.trace, RECORDING, 0);
    const program = loweredProgram(catalog, operation.kernel);
    expect(cudaProblem(program)).toBe(kernel.notOnCuda);
    if (kernel.notOnCuda) return;
    const cuda = generateCuda(program, signatureOf(catalog, program, [operation]));
    const compiled = compileCuda(cuda, 'sm_80', 'precise', ['--Ofast-compile=max']);
    expect(typeof compiled === 'string' ? compiled : compiled.includes('.text.kernel\0')).toBe(true);
  });

  test('runs HLSL, whose buffers are uniforms in SPIR-V 1.0', () => {
    const code = glsl(
      `RWStructuredBuffer<uint> o : register(u0); groupshared uint slots[4];
[numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) { slots[t] = t; GroupMemoryBarrierWithGroupSync(); o[t] = slots[3 - t]; }`,
      ...['-x', 'hlsl', '-g', '--target-env=vulkan1.0'],
    );
    expect(run(code, { o: new Uint32Array(4) }).o).toEqual([3, 2, 1, 0]);
    expect(spirv.compile(code, ONLY_ENTRY).rules.terms.barrierFor.workgroup).toBe('GroupMemoryBarrierWithGroupSync');
  });

  test.for(['-g', '-O'])('reads and writes texels (%s)', (flag) => {
    const code = glsl(
      `layout(local_size_x = 2) in;
layout(binding = 0, rg32ui) uniform uimage2DArray drawn; layout(binding = 1) uniform usampler2D given;
uint fetched(usampler2D from, int t) { return texelFetchOffset(from, ivec2(t, 0), 1, ivec2(0, 1)).x; }
void main() {
  int t = int(gl_LocalInvocationIndex);
  uint sizes = 100 * imageSize(drawn).z + 10 * textureSize(given, 1).y + textureQueryLevels(given);
  imageStore(drawn, ivec3(t, 0, 2), uvec4(fetched(given, t) + imageLoad(drawn, ivec3(t, 0, 0)).y, sizes, 0, 0));
}`,
      flag,
    );
    const texture = (format, size, mipLevelCount) => new Texture({ format, size, mipLevelCount }, texelFormat(format));
    const [drawn, given] = [texture('rg32uint', [2, 1, 3], 1), texture('r8uint', [4, 4, 1], 2)];
    drawn.levels[0].set(bytesOf(Uint32Array.of(0, 10, 0, 20)));
    given.levels[1].set([1, 2, 3, 4]);
    const program = lowerKernel(spirv.compile(code, ONLY_ENTRY));
    const views = [drawn, given].map((each) => new TextureView(each, {}));
    const bound = new Map(program.memories.map(({ id, variable }) => [id, views[variable.slot.binding]]));
    new LaunchRun({ program, grid: [1, 1, 1], bound }, { subgroupSize: 8 }).run();
    expect([...new Uint32Array(drawn.levels[0].buffer).subarray(8)]).toEqual([13, 322, 24, 322]);
  });

  const OUT = 'layout(binding = 0) buffer Out { float o[]; };';
  test.for([
    [
      'A cooperative matrix',
      extensions('KHR_cooperative_matrix', 'KHR_memory_scope_semantics'),
      'coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> m; o[0] = m[0];',
    ],
    ['bfloat16', extensions('EXT_bfloat16'), 'o[0] = float(bfloat16_t(o[1]));'],
    [
      'Comparing depths along a gradient',
      'layout(binding = 1) uniform sampler2DShadow s;',
      'o[0] = textureGrad(s, vec3(0), vec2(0), vec2(0));',
    ],
    ['An atomic on an image', 'layout(binding = 1, r32ui) uniform uimage2D s;', 'imageAtomicAdd(s, ivec2(0), 1);'],
    ['A texel buffer', 'layout(binding = 1) uniform samplerBuffer s;', 'o[0] = texelFetch(s, 0).x;'],
  ])('refuses by name: %s', ([feature, header, body]) => {
    const compile = () => spirv.compile(glsl(`${header}\n${OUT}\nvoid main() { ${body} }`, '-g'), ONLY_ENTRY);
    expect(compile).toThrow(UnsupportedError);
    expect(compile).toThrow(`${feature} is not supported`);
  });

  test('leaves out what specialization rules out', () => {
    const code = glsl(
      `layout(constant_id = 0) const bool SAMPLES = false; layout(binding = 1) uniform samplerBuffer s; ${OUT}
void main() {
  if (SAMPLES) o[0] = texelFetch(s, 0).x; else o[0] = 2;
}`,
      '-g',
    );
    expect(run(code, { o: new Float32Array(1) }).o).toEqual([2]);
    expect(() => spirv.compile(code, { entryPoint: null, overrides: { 0: 1 } })).toThrow('not supported (line 4)');
  });
});
