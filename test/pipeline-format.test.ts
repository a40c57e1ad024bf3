import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { judge } from '../main/formats/pipeline/rules.ts';
import { parseTest } from '../main/formats/pipeline/test-file.ts';

const HALVE = readFileSync(join(import.meta.dirname, 'fixtures/halve.test'), 'utf8');
const hexOf = (bytes) => Buffer.from(bytes).toString('hex');

function withBuffers(...buffers) {
  const entries = buffers.map((keys, index) => `  - { Name: ${['data', 'halves'][index]}, ${keys} }\n`);
  return HALVE.replace(/(?<=Buffers:\n)[^]*(?=Results:)/, entries.join(''));
}

describe('reading', () => {
  it.each([
    ['as it is', HALVE],
    ['with CRLF', HALVE.replaceAll('\n', '\r\n')],
    ['with tabs', HALVE.replace(/^ {2}/gm, '\t')],
    [
      'with no-break spaces',
      HALVE.replace(/(?<=pipeline.yaml\n)[^]*(?=#--- end)/, (yaml) => yaml.replaceAll(' ', '\u00a0')),
    ],
    ['with a list at the margin', HALVE.replace('    -5e0, 8,\n    ]', '-5e0,, 8,# last\n]')],
    ['with RUN lines and no end', HALVE.replace('#--- end', '// RUN: exit 1')],
    ['with the newer grid', HALVE.replace('    DispatchSize:', 'DispatchParameters:\n  DispatchGroupCount:')],
  ])('gives the same %s', (_, text) => {
    const { grid, buffers } = parseTest(text);
    expect([grid, [...new Float32Array(buffers[0].bytes.buffer)]]).toEqual([
      [2, 1, 1],
      [1, 3, -5, 8],
    ]);
  });

  it.each([
    ['Format: Float32, Data: [NaN, -nan, -Inf, -0]', '0000c07f0000c0ff000080ff00000080'],
    ['Format: Int16, Data: [-2, 0x10, 010]', 'feff10000800'],
    ['Format: UInt64, Data: [18446744073709551615]', 'ffffffffffffffff'],
    ['Format: Float16, FillSize: 6, FillValue: 0x3c00', '003c003c003c'],
  ])('encodes %s', (keys, hex) => {
    const text = withBuffers(keys, keys).replace('BufferFloatULP', 'BufferExact');
    expect(hexOf(parseTest(text).buffers[0].bytes)).toBe(hex);
  });

  it.each([
    ['-5e0', 'five', 20, '"five" is not a number'],
    ['Format: Float32', 'Format: UInt32', 19, '"0x1.8p1" is not a whole number'],
    ['Format: Float32', 'Format: Float', 17, 'must be one of Hex8'],
    ['Format: Float32', 'Fromat: Float32', 17, 'Unknown key Fromat'],
    ['    ]\n', '\n', 18, 'never closed'],
    ['  - Stage', '\t- Stage', 13, 'tabs, which count as 8 columns'],
    ['[2, 1, 1]', '[2, 1]', 14, 'three numbers'],
    ['Expected: halves', 'Expected: half', 26, 'No buffer is named half'],
    ['ULPT: 1, ', '', 26, 'needs ULPT'],
    ['Kind: RWStructuredBuffer', 'Kind: RWTexture2D', 30, 'Not supported: resources of the kind RWTexture2D'],
    ['Stage: Compute', 'Stage: Pixel', 12, 'Not supported: the Pixel stage'],
  ])('gives the line where %s is %s', (right, wrong, line, cause) => {
    expect(() => parseTest(HALVE.replace(right, wrong))).toThrow(
      expect.objectContaining({ line, message: expect.stringContaining(cause) }),
    );
  });
});

describe('a RUN line', () => {
  const HLSL = HALVE.replace('source.wgsl', 'source.hlsl');
  const compiledWith = (flags, text = HLSL) =>
    parseTest(`${text}# RUN: %dxc_target ${flags} -Fo %t.o %t/source.hlsl\n`);

  it.each([
    ['-DA', { A: '1' }],
    ['-D A -D B=2 /DC=3 /D D=', { A: '1', B: '2', C: '3', D: '' }],
    [`-DA="1 | 2" -D 'B=x == y' "-DF(x)=x; " -DA2=a\\ b`, { A: '1 | 2', B: 'x == y', 'F(x)': 'x; ', A2: 'a b' }],
    ['-DA=1 \\\n// RUN:   -DA=2', { A: '2' }],
    ['-T cs_6_5 -HV 202x -Gis -E halve %if Vulkan %{ -fvk-use-dx-layout %}', {}],
  ])('with %s defines %j', (flags, macros) => {
    expect(Object.fromEntries(compiledWith(flags).macros.map(({ name, value }) => [name, value]))).toEqual(macros);
  });

  it('decides the width of a half, which a comment does not', () => {
    expect(compiledWith('-enable-16bit-types').hasHalves).toBe(true);
    expect(compiledWith('', `${HLSL}# Not with -enable-16bit-types\n`).hasHalves).toBe(false);
  });

  it.each([
    ['/Zpr', 'the compiler flag /Zpr'],
    ['-HV 2018', 'the compiler flag -HV 2018'],
    ['-Tlib_6_5', 'the compiler flag -T lib_6_5'],
    ['-denorm ftz', 'the compiler flag -denorm'],
    ['%{flags}', 'the compiler flag %{flags}'],
    ['\u2013DA=1', 'the compiler flag \u2013DA=1'],
    ['-D A = 1', 'the compiler flag ='],
    ['%if Clang && Vulkan %{ -DA %}', '-DA under %if'],
    ['-E other', "-E names other, but the pipeline's Entry is halve"],
    ['-D 1=2', '-D needs NAME or NAME=VALUE'],
    ['-DA="1', 'never closed'],
    ['-DA=1 x.hlsl && %dxc_target -DA=2', 'a second compilation'],
    ['x.hlsl; not %dxc_target', 'meant not to compile'],
    ['x.hlsl; %offloader -repeat 2', "the runner's flag -repeat"],
    ['x.hlsl; fxc -DA', '-DA for fxc'],
  ])('with %s is refused by name', (flags, cause) => {
    expect(() => compiledWith(flags)).toThrow(
      expect.objectContaining({ line: 33, message: expect.stringContaining(cause) }),
    );
  });

  it('cannot give WGSL a macro', () => {
    expect(() => compiledWith('-DA', HALVE)).toThrow('-D for WGSL');
  });
});

it.each([
  ['BufferExact', '0', '-0', false],
  ['BufferExact', '1', '1, 2', false],
  ['BufferFloatULP, ULPT: 0', '0, nan', '-0, -nan', true],
  ['BufferFloatULP, ULPT: 1', '1', '0x1.000002p0', true],
  ['BufferFloatULP, ULPT: 1', '1', '0x1.000004p0', false],
  ['BufferFloatULP, ULPT: 1', '0', '1e-40', true],
  ['BufferFloatULP, ULPT: 1', '0', '-1e-40', false],
  ['BufferFloatULP, ULPT: 1, DenormMode: Preserve', '0', '1e-40', false],
  ['BufferFloatULP, ULPT: 1, ZeroTolerance: 1e-6', '0', '1e-7', true],
  ['BufferFloatEpsilon, Epsilon: 0.5', '1', '1.25', true],
  ['BufferFloatEpsilon, Epsilon: 0.5', '1', '1.5', false],
  ['BufferFloatEpsilon, Epsilon: 0.5', 'nan', '1', false],
])('%s takes %s for %s: %s', (rule, actual, expected, passed) => {
  const text = withBuffers(...[actual, expected].map((data) => `Format: Float32, Data: [${data}]`));
  const [result] = parseTest(text.replace('BufferFloatULP, ULPT: 1', rule)).results;
  expect(judge(result, result.actual.bytes, result.expected.bytes).passed).toBe(passed);
});
