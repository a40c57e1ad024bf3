// The cpu backend against Dawn, on the programs of corpus/.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ATOMICS, SIGNATURES } from '../main/languages/wgsl/typing/builtin-signatures.ts';
import { WGSL_TERMS } from '../main/ir/terms.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { BINARY_OPERATORS, UNARY_OPERATORS } from '../main/languages/wgsl/typing/operators.ts';
import { hasTestTools, isCi, LAVAPIPE } from '../scripts/test-tools.ts';
import { compareProgram, differences, recordProgram } from './corpus/compare.mjs';
import { CORPUS, programNamed } from './corpus/index.mjs';
import { allowedAt, nameOf, operationCases } from './corpus/operations/batch.mjs';
import { bitsOf, ROWS } from './corpus/operations/values.mjs';
import { scratchFile } from './support.ts';

const cases = CORPUS.flatMap((program) => program.cases());
const operations = cases.flatMap((one) => one.operations ?? []);

test.for(CORPUS)('$name agrees with Dawn', async (program, { skip }) => {
  const trace = scratchFile('.ktrace');
  const adapter = program.features.includes('shader-f16') && hasTestTools() ? LAVAPIPE : {};
  const isRecorded = await recordProgram(program, trace, adapter);
  const lack = `the adapter lacks ${program.features.join(' or ')}`;
  skip(!isRecorded && !isCi, lack);
  expect(isRecorded, lack).toBe(true);
  expect(await compareProgram(program, trace, 'cpu')).toEqual([]);
  if (['language', 'subgroups'].includes(program.name))
    expect(await compareProgram(program, trace, 'cpu', ['--seed', 3])).toEqual([]);
});

describe('the corpus', () => {
  test('calls every builtin', () => {
    const sampling = readFileSync(new URL('cpu-sampling.test.ts', import.meta.url), 'utf8');
    const called = new Set([sampling, ...cases.map(({ code }) => code)].flatMap((code) => code.match(/\w+(?=\()/g)));
    // The exception takes a multisampled texture, which only a render pass can fill.
    const builtins = [...Object.keys(SIGNATURES), ...ATOMICS.keys(), ...Object.values(WGSL_TERMS.barrierFor)];
    expect(builtins.filter((name) => !called.has(name))).toEqual(['textureNumSamples']);
  });

  test('has every operator', () => {
    const codes = new Set(operations.map(({ code }) => code.replace(/^\((.*)\)$/, '$1')));
    const wanted = [
      ...Object.keys(BINARY_OPERATORS).map((operator) => `a ${operator} b`),
      ...Object.keys(UNARY_OPERATORS).map((operator) => `${operator}a`),
    ];
    expect(wanted.filter((code) => !codes.has(code))).toEqual([]);
  });

  test('gives every operation operands within its domain', () => {
    const isJudged = (operation) => {
      let judged = 0;
      for (let row = ROWS - 1; row >= 0 && judged < 32; row--) judged += Number(allowedAt(operation, 0, row) !== null);
      return judged === 32;
    };
    expect(operations.filter((operation) => !isJudged(operation)).map(nameOf)).toEqual([]);
  });

  test('has f16 kernels that the front end takes, whatever the adapter', () => {
    for (const { code, constants = {} } of ['f16', 'subgroups-f16'].flatMap((name) => programNamed(name).cases()))
      expect(compileKernel(code, 'main', constants).source.code).toMatch(/enable .*f16/);
  });

  test.for([
    ['a + b of u32, u32', 2, 3, 2],
    ['a + b of f32, f32', bitsOf(1), bitsOf(1) + 1, bitsOf(1)],
    ['a / b of f32, f32', bitsOf(1), bitsOf(1) + 4, bitsOf(1) + 2],
  ])('holds %s to its bound', ([name, right, wrong, allowed]) => {
    const [one] = operationCases([operations.find((operation) => nameOf(operation) === name)]);
    const operands = name.startsWith('a + b of f32') ? '0.5 and 0.5' : '1 and 1';
    const row = Array.from({ length: ROWS }).findIndex((_, word) => one.describe(word)[1].endsWith(`for ${operands}`));
    const giving = (bits) => new Array(ROWS).fill(0).with(row, bits);
    expect(differences([one], giving(right), giving(allowed))).toEqual([]);
    expect(differences([one], giving(right), giving(wrong))).toEqual([expect.stringContaining(operands)]);
  });
});
