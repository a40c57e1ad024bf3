import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ShaderError } from '../main/ir/error.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { everyInstruction } from '../main/ir/lowered/program.ts';
import { locate } from '../main/ir/source.ts';
import { findAccesses } from '../main/ir/static/accesses.ts';
import { spirv } from '../main/languages/spirv/language.ts';
import { KernelFault, LaunchRun } from '../main/simulator/launch-run.ts';
import { seeded } from '../main/simulator/random.ts';
import { ASSEMBLY_KERNELS, GLSL_KERNELS } from './spirv-kernels.ts';
import { assemble, extensions, folder, glsl, HAS_COMPILER, ONLY_ENTRY, tool } from './spirv-support.ts';

/** Each access, as its line, what its span covers, and its index if that is a constant. */
function accessesIn(code) {
  const { body, kernel } = lowerKernel(spirv.compile(code, ONLY_ENTRY));
  return [...everyInstruction(body)].flatMap(({ site, place }) => {
    const { start, end } = site?.span ?? {};
    return place
      ? [
          [
            locate(kernel.source, start).line,
            site.kind,
            kernel.source.code.slice(start, end),
            place.indices[0]?.value.value ?? 0,
          ],
        ]
      : [];
  });
}

describe.runIf(HAS_COMPILER)("a module's text", () => {
  const MAIN = `#version 450
${extensions('GOOGLE_include_directive')}
layout(binding = 0) buffer B { uint a[]; };
#include "helper.glsl"
void main() {
  a[1] += a[2] * a[a[3]]; // a[9], née
  clear();
}`;

  test.for([
    ['OpSource', 'glslc', ['-g']],
    ['optimized code', 'glslc', ['-g', '-O']],
    ['NonSemantic.Shader.DebugInfo', 'glslang', ['-V', '-gVS']],
  ])('is its source, in several files, from %s', ([, compiler, flags]) => {
    writeFileSync(join(folder, 'helper.glsl'), 'void clear() {\r\n  a[0] = 0;\r\n}\r\n');
    writeFileSync(join(folder, 'main.comp'), MAIN);
    tool(compiler, [...flags, '-o', join(folder, 'main.spv'), join(folder, 'main.comp')]);
    const code = readFileSync(join(folder, 'main.spv'));
    expect(spirv.sourceOf(code).code.replace(folder, '.')).toBe(
      `${MAIN}\n\n// ./helper.glsl, whose first line is line 11 here\nvoid clear() {\n  a[0] = 0;\n}\n`,
    );
    expect(accessesIn(code)).toEqual([
      [6, 'load', 'a[1]', 1],
      [6, 'load', 'a[2]', 2],
      [6, 'load', 'a[3]', 3],
      [6, 'load', 'a[a[3]]', 0],
      [6, 'store', 'a[1]', 1],
      [12, 'store', 'a[0]', 0],
    ]);
  });

  test('follows #line, and a source too long for one instruction', () => {
    const code = glsl(
      `layout(binding = 0) buffer B { uint a[]; };\n// ${'é'.repeat(140_000)}\n#line 500\nvoid main() {\n  a[0] = 1;\n}`,
      '-g',
    );
    expect(spirv.sourceOf(code).code).not.toContain('\ufffd');
    expect(accessesIn(code)).toEqual([[6, 'store', 'a[0]', 0]]);
  });

  test('is a listing with whatever names there are, where it has no source', () => {
    const code = glsl(`layout(local_size_x_id = 0) in;
layout(binding = 0) buffer B { float values[]; }; layout(push_constant) uniform P { uint count; float scale; } given;
float squared(float x) { return x * x; }
void main() {
  float total = 0;
  for (uint i = 0; i < given.count; i++) {
    if (values[i] < 0) continue;
    total += squared(values[i]) * (given.scale + 1);
  }
  values[gl_GlobalInvocationID.x >> 1] = max(total, 0.5);
}`);
    expect(spirv.sourceOf(code).code.replace(/\bv\d+/g, 'v')).toMatchInlineSnapshot(`
      "// Listed from SPIR-V that does not carry its source. Compile with -g to see that instead.

      layout(constant_id = 0) const uint spec0 = 1;
      layout(constant_id = 0) const uint spec0_2 = 1;
      const uvec3 c81 = {spec0_2, 1, 1};

      struct P {
        uint count;  // at byte 0
        float scale;  // at byte 4
      };

      layout(push_constant) uniform P given;
      layout(set = 0, binding = 0) buffer float values[];

      layout(local_size_x = spec0, local_size_y = 1, local_size_z = 1) in;
      void main() {
        float total = 0.0;
        uint i = 0;
        while (i < given.count) {
          if (values[i] < 0.0) {
            continue;
          }
          float v = values[i];
          float v = squared(v);
          total = total + v * (given.scale + 1.0);
        } continuing {
          i = i + 1;
        }
        values[gl_GlobalInvocationID.x >> 1] = max(total, 0.5);
      }

      float squared(float& x) {
        return x * x;
      }
      "
    `);
    expect(accessesIn(code).map(([, , text]) => text)).toEqual([
      'given.count',
      'values[i]',
      'values[i]',
      'given.scale',
      'values[gl_GlobalInvocationID.x >> 1]',
    ]);
  });

  test('keeps a name from passing for code', () => {
    const code = assemble(
      ASSEMBLY_KERNELS['signed operations on unsigned types'].assembly.replace(
        'OpDecorate',
        'OpName %o "a\n}; evil[" $&',
      ),
    );
    expect(spirv.sourceOf(code).code).toContain('buffer uint a_evil_[];');
  });
});

describe.runIf(HAS_COMPILER)('a damaged module', () => {
  /** `KERNELSCOPE_SEEDS=FIRST,COUNT` chooses others. */
  const [firstSeed, seeds] = (process.env.KERNELSCOPE_SEEDS ?? '1,60').split(',').map(Number);

  /** Most changes keep the instructions apart, so that they get past the reader. */
  function damaged(code, seed) {
    const random = seeded(seed + 2);
    const words = new Uint32Array(code.slice().buffer);
    const starts = [];
    for (let at = 5; at < words.length; at += words[at] >>> 16) starts.push(at);
    const anyStart = () => starts[random(starts.length)];
    for (let changes = 1 + random(2); changes > 0; changes--) {
      const start = anyStart();
      const at = start + 1 + random(Math.max(1, (words[start] >>> 16) - 1));
      const other = anyStart();
      const kind = random(12);
      if (kind < 5) words[at] = random(words[3]);
      else if (kind < 7) words[at] += random(2) * 2 - 1;
      else if (kind < 9) words[start] = (words[start] & 0xffff0000) | (words[other] & 0xffff);
      else if (kind < 10) words[at] = [0, 2 ** 31 - 1, 2 ** 32 - 1, 2 ** 20][random(4)];
      else if (kind < 11) words[start] &= 0xffff0000;
      else words[random(words.length)] ^= 1 << random(32);
    }
    return new Uint8Array(words.buffer);
  }

  function outcomeOf(code) {
    expect(spirv.sourceOf(code).code).not.toBe('');
    try {
      spirv.reflect(code, ONLY_ENTRY);
      const kernel = spirv.compile(code, ONLY_ENTRY);
      findAccesses(kernel);
      const program = lowerKernel(kernel);
      const buffers = program.memories.filter(({ space }) => ['storage', 'uniform', 'immediate'].includes(space));
      const bound = new Map(
        buffers.map(({ id, space, type }) => [id, new Uint8Array(space === 'immediate' ? type.size : 64)]),
      );
      new LaunchRun(
        { program, grid: [1, 1, 1], bound },
        { subgroupSize: 8, workLimit: 1e5, flavour: { screens: true } },
      ).run();
      return 'runs';
    } catch (error) {
      if (error instanceof ShaderError || error instanceof KernelFault) return 'refused';
      throw error;
    }
  }

  const SOURCES = [
    ...Object.entries(GLSL_KERNELS).map(([name, kernel], i) => [
      name,
      () => glsl(kernel.glsl, ...[['-g'], ['-O'], []][i % 3]),
    ]),
    ...Object.entries(ASSEMBLY_KERNELS).map(([name, kernel]) => [
      name,
      () => assemble(kernel.assembly, kernel.isValid),
    ]),
  ];

  test.for(SOURCES)('runs or gets a clear error: %s', ([, compile]) => {
    const code = compile();
    const outcomes = Array.from({ length: seeds }, (_, i) => {
      try {
        return outcomeOf(damaged(code, firstSeed + i));
      } catch (cause) {
        throw new Error(`With seed ${firstSeed + i}`, { cause });
      }
    });
    expect(new Set(outcomes)).toEqual(new Set(['runs', 'refused']));
  });

  const times = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join('\n');
  const around = (declarations, body) => `OpCapability Shader OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid %bool = OpTypeBool %t0 = OpTypeInt 32 0 %c0 = OpConstant %t0 1 %plain = OpTypeFunction %void
%shared = OpTypePointer Workgroup %bool %flag = OpVariable %shared Workgroup ${declarations}
%main = OpFunction %void None %plain %start = OpLabel %test = OpLoad %bool %flag ${body} OpReturn OpFunctionEnd`;

  test.for([
    [
      'structs that double',
      times(60, (i) => `%t${i + 1} = OpTypeStruct %t${i} %t${i}`),
      '%x = OpUndef %t60',
      'A type of over',
    ],
    [
      'nested arrays',
      times(5000, (i) => `%t${i + 1} = OpTypeArray %t${i} %c0`),
      '%x = OpUndef %t5000',
      'A type nested over',
    ],
    [
      'a huge constant',
      '%n = OpConstant %t0 400000000 %t1 = OpTypeArray %t0 %n %x = OpConstantNull %t1',
      '%y = OpCopyObject %t1 %x',
      'A constant of over 2 MiB',
    ],
    [
      'a chain of constants',
      times(5000, (i) => `%c${i + 1} = OpSpecConstantOp %t0 IAdd %c${i} %c${i}`),
      '%x = OpCopyObject %t0 %c5000',
      'A constant nested over',
    ],
    [
      'nested branches',
      '',
      times(3000, (i) => `OpSelectionMerge %m${i} None OpBranchConditional %test %b${i} %m${i} %b${i} = OpLabel`) +
        times(3000, (i) => ` OpBranch %m${2999 - i} %m${2999 - i} = OpLabel`),
      'Nesting more than',
    ],
    ['a function that calls itself', '', '%x = OpFunctionCall %void %main', 'calls itself'],
    [
      'a branch back with no loop',
      '',
      'OpBranch %again %again = OpLabel OpBranch %again %never = OpLabel',
      'not structured',
    ],
  ])('is refused by name: %s', ([, declarations, body, reason]) => {
    const code = tool('spirv-as', ['-o', '-', '-'], around(declarations, body));
    expect(() => spirv.compile(code, ONLY_ENTRY)).toThrow(ShaderError);
    expect(() => spirv.compile(code, ONLY_ENTRY)).toThrow(reason);
  });
});
