import { describe, expect, test } from 'vitest';
import { ShaderError } from '../main/ir/error.ts';
import { languageOf } from '../main/languages/languages.ts';
import { spirv } from '../main/languages/spirv/language.ts';
import { assemble, extensions, glsl, HAS_COMPILER, ONLY_ENTRY } from './spirv-support.ts';

const reflect = (code, overrides = {}) => spirv.reflect(code, { entryPoint: null, overrides });
const accessesOf = (code) => Object.fromEntries(reflect(code).resources.map(({ name, access }) => [name, access]));

describe.runIf(HAS_COMPILER)('reflection', () => {
  const BUFFERS = `layout(local_size_x = 64, local_size_y_id = 7) in;
struct Particle { vec3 place; float mass; mat2 turn; };
layout(binding = 0) buffer M { uint middle[]; };
layout(set = 1, binding = 2) buffer N { float scale; Particle all[]; } named;
layout(binding = 1) uniform Arguments { uint count; uint first; };
layout(binding = 3) buffer Unused { uint unused[]; };
void main() { middle[first] = count + uint(named.all[0].mass); }`;

  test.for(['vulkan1.0', 'vulkan1.3'])('gives the names, slots, types and lines of GLSL for %s', (target) => {
    const code = glsl(BUFFERS, '-g', `--target-env=${target}`);
    expect(languageOf(code)).toBe(spirv);
    const found = reflect(code, { 7: 3 });
    expect(found).toMatchObject({ entryPoint: 'main', line: 8, workgroupSize: [64, 3, 1], usesAddresses: false });
    expect(found.resources).toMatchObject([
      { group: 0, binding: 0, name: 'middle', kind: 'storage', access: 'write', typeName: 'uint[]', line: 4 },
      { group: 0, binding: 1, name: 'Arguments', kind: 'uniform', access: 'read', line: 6 },
      { group: 1, binding: 2, name: 'named', kind: 'storage', access: 'read', typeName: 'N', line: 5 },
    ]);
    const particle = [
      { name: 'place', offset: 0, type: { name: 'vec3' } },
      { name: 'mass', offset: 12 },
      { name: 'turn', offset: 16, type: { name: 'mat2', stride: 8 } },
    ];
    expect(found.resources[2].type.members[1]).toMatchObject({
      name: 'all',
      offset: 16,
      type: { name: 'Particle[]', count: null, stride: 32, element: { members: particle } },
    });
  });

  test('names what has no name by its slot, and gives its line in the listing', () => {
    const code = glsl(BUFFERS, '-O');
    const { resources } = reflect(code);
    expect(resources.map(({ name }) => name)).toEqual(['binding0', 'binding1', 'set1_binding2']);
    expect(spirv.sourceOf(code).code.split('\n')[resources[0].line - 1]).toBe(
      'layout(set = 0, binding = 0) buffer uint binding0[];',
    );
  });

  test('finds access from what the code does', () => {
    const names = ['loaded', 'stored', 'both', 'counted', 'measured', 'passed', 'helped'];
    const code = glsl(
      `${names.map((name, i) => `layout(binding = ${i}) buffer B${i} { uint ${name}[]; };`).join('\n')}
layout(binding = 8, r32f) uniform image2D drawn;
layout(binding = 9, r32f) uniform image2D seen;
layout(binding = 10) uniform sampler2D sampled;
void twice(inout uint x) { x *= 2; helped[0] = x; }
void uncalled() { loaded[0] = 1; }
void main() {
  stored[0] = loaded[0] + measured.length(); both[0]++; atomicAdd(counted[0], 1); twice(passed[0]);
  imageStore(drawn, ivec2(0), imageLoad(seen, ivec2(0)) + textureLod(sampled, vec2(0), 0));
}`,
      '-g',
    );
    expect(accessesOf(code)).toEqual({
      ...{ loaded: 'read', stored: 'write', both: 'read-write', counted: 'read-write', measured: 'read' },
      ...{ passed: 'read-write', helped: 'write', drawn: 'write', seen: 'read', sampled: 'read' },
    });
    expect(reflect(code).resources.slice(-2)).toMatchObject([
      { kind: 'storage-texture', typeName: 'image2D', type: null },
      { kind: 'texture', typeName: 'sampler2D' },
    ]);
  });

  test('follows a pointer through a choice and a call', () => {
    const buffers = ['a', 'b', 'c'];
    const code = assemble(`OpCapability Shader OpCapability VariablePointers OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %a %b %c OpExecutionMode %main LocalSize 1 1 1
${buffers.map((name) => `OpName %${name} "${name}"`).join('\n')}
${buffers.map((name, i) => `OpDecorate %${name} DescriptorSet 0 OpDecorate %${name} Binding ${i}`).join('\n')}
OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
%void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 %block = OpTypeStruct %uint
%whole = OpTypePointer StorageBuffer %block %part = OpTypePointer StorageBuffer %uint
%plain = OpTypeFunction %void %taking = OpTypeFunction %void %part
${buffers.map((name) => `%${name} = OpVariable %whole StorageBuffer`).join('\n')}
%clear = OpFunction %void None %taking %given = OpFunctionParameter %part %1 = OpLabel OpStore %given %zero OpReturn OpFunctionEnd
%main = OpFunction %void None %plain %2 = OpLabel
${buffers.map((name) => `%in_${name} = OpAccessChain %part %${name} %zero`).join('\n')}
%value = OpLoad %uint %in_c %test = OpIEqual %bool %value %zero %chosen = OpSelect %part %test %in_a %in_b
%3 = OpFunctionCall %void %clear %chosen OpReturn OpFunctionEnd`);
    expect(accessesOf(code)).toEqual({ a: 'write', b: 'write', c: 'read' });
  });

  test('joins the variables of one slot, and counts an array of descriptors', () => {
    const code = glsl(
      `${extensions('EXT_nonuniform_qualifier')}
layout(constant_id = 0) const uint COUNT = 2;
layout(binding = 0) buffer F { float floats[]; };
layout(binding = 0) buffer U { uint words[]; };
layout(binding = 1) buffer S { uint at[]; } some[COUNT * 2];
layout(binding = 2) buffer A { uint at[]; } many[];
void main() { words[0] = uint(floats[1]) + some[1].at[0] + many[gl_WorkGroupID.x].at[0]; }`,
      '-g',
    );
    expect(reflect(code, { 0: 3 }).resources).toMatchObject([
      { name: 'words', access: 'read-write' },
      { name: 'some', typeName: 'S', count: 6 },
      { name: 'many', count: null },
    ]);
  });

  test('says whether device addresses are read or written, and what the module needs', () => {
    const withBody = (body) =>
      reflect(
        glsl(`${extensions('EXT_buffer_reference', 'EXT_shader_atomic_float')}
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform P { Words values; };
layout(binding = 0) buffer O { float sum; };
void main() { ${body} }`),
      );
    expect(withBody('values.at[0] = 1;')).toMatchObject({ usesAddresses: true, writesAddresses: true });
    expect(withBody('atomicAdd(sum, float(values.at[0]));')).toMatchObject({
      usesAddresses: true,
      writesAddresses: false,
      extensions: expect.arrayContaining([
        'PhysicalStorageBufferAddresses',
        'AtomicFloat32AddEXT',
        'SPV_EXT_shader_atomic_float_add',
      ]),
    });
  });

  test('works on cooperative matrices', () => {
    const code = glsl(
      `${extensions('KHR_cooperative_matrix', 'KHR_memory_scope_semantics')}
layout(local_size_x = 32) in;
layout(binding = 0) buffer A { float given[]; };
layout(binding = 1) buffer B { float result[]; };
void main() {
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
  coopMatLoad(tile, given, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(tile, result, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}`,
      '-g',
    );
    expect(accessesOf(code)).toEqual({ given: 'read', result: 'write' });
  });

  test('reads a module of either byte order, at any offset, and names an entry point that is not there', () => {
    const code = glsl(BUFFERS, '-g');
    const moved = Buffer.concat([Buffer.alloc(1), Buffer.from(code).swap32()]).subarray(1);
    expect(reflect(moved)).toEqual(reflect(code));
    expect(() => spirv.reflect(code, { ...ONLY_ENTRY, entryPoint: 'other' })).toThrow("no compute entry point 'other'");
  });

  test('says where a module was cut off', () => {
    const code = glsl(BUFFERS, '-O');
    const cutAt = (length) => () => reflect(code.subarray(0, length));
    expect(cutAt(8)).toThrow('The SPIR-V is not valid: it ends within its header');
    expect(cutAt(code.length - 1)).toThrow('bytes are not whole words');
    expect(cutAt(code.length - 4)).toThrow('it ends within a function');
    expect(cutAt(24)).toThrow(ShaderError);
    expect(spirv.sourceOf(code.subarray(0, 24)).code).toContain('it ends within the instruction at word 5');
  });
});
