import { beforeAll, describe, expect, test } from 'vitest';
import { printRequest } from '../shared/kernel-prints.ts';
import { listPrinted } from '../main/analysis/debugger/printed.ts';
import { languageOf } from '../main/languages/languages.ts';
import { withoutPrints } from '../main/languages/wgsl/rewrite/prints.ts';
import { brief, recordKernels, wgsl } from './kernel-cases.ts';
import { extensions, findingsOf, glsl, HAS_COMPILER, JOB, traceOf, words } from './spirv-support.ts';
import { job, json, kernelscope, write } from './support.ts';

describe('WGSL', () => {
  const shape = { threads: 2, groups: [2], launches: 2 };
  const PRINTING = `print(a[g]);
workgroupBarrier();
if (g == 2) { print(vec2f(f32(b[g]), 0.1)); print(i == 0,); print(a[g + 1000]); }
b[g] += 1; a[g] += 10;`;
  let trace, run;
  beforeAll(async () => {
    // Dawn cannot record a kernel that prints on this adapter, so it comes as an edit.
    ({ trace } = await recordKernels({ k: wgsl('b[g] += 1;', shape), quiet: wgsl('b[g] = 1;') }));
    ({ run } = await json('print', trace, '--shader', `k=${write('.wgsl', wgsl(PRINTING, shape).code)}`));
  });
  const textsOf = ({ lines }) => lines.map(({ text }) => text).join(' | ');

  test('lines come by launch and thread, whatever the schedule', async () => {
    const printed = await json('print', trace, '--run', run, '--seed', 2);
    expect(textsOf(printed)).toBe('1 | 2 | 3 | (0, 0.1) | true | 0 | 4 | 11 | 12 | 13 | (1, 0.1) | true | 0 | 14');
    expect(printed).toMatchObject({ launches: 2, omitted: 0, omittedLaunches: 0, problems: [] });
    expect(printed.lines[10]).toMatchObject({ launch: 1, thread: { workgroup: [1, 0, 0], local: [0, 0, 0] }, line: 3 });
  });

  test('the limit and the choice of threads say what they leave out', async () => {
    const { stdout } = await kernelscope(['print', trace, '--run', run, '--limit', 1]);
    expect(stdout).toMatch(/Line +Text\n +0 +0 +0 +1 +1\nThat is 1 of 7 lines. The limit leaves out 1 launch/);
    expect(textsOf(await json('print', trace, '--run', run, '--launch', 1, '--thread', 1))).toBe('12 | 14');
    expect((await kernelscope(['print', trace])).stdout).toMatch(/^No kernel that ran there has a `print`/);
  });

  test("a line has the debugger's step", async () => {
    const { lines } = await job('listPrinted', { trace, run, launch: 1 });
    const { thread, step } = lines[3];
    const { window } = await job('debugThread', { trace, run, launch: 1, thread, at: step });
    expect(window.steps[step - window.from].effects.at(-1)).toEqual({ kind: 'prints', line: 3, text: '(1, 0.1)' });
  });

  test.each(['never', 'always'])('check sees what is only printed, with --screen %s', async (screen) => {
    const { findings, unchecked } = await json('check', trace, '--run', run, '--screen', screen);
    expect([findings.map(brief), unchecked]).toEqual([['note out-of-bounds a 3'], []]);
  });

  test('it has CUDA', async () => {
    expect((await kernelscope(['cuda', trace, '--run', run, '--launch', 0])).stdout).toContain('__global__');
  });

  test.each([
    ['requires chromium_print; fn f() { print (1); }', '                         fn f() { _ =   (1); }'],
    ['requires a, chromium_print; fn f() { }', 'requires a,               ; fn f() { }'],
    ['fn print(x: u32) {} fn f() { print(1); }', 'fn print(x: u32) {} fn f() { print(1); }'],
    ['fn f() { print(1) }', 'fn f() { print(1) }'],
  ])('Dawn is given %s without it', (code, expected) => expect(withoutPrints(code)).toBe(expected));
});

describe.runIf(HAS_COMPILER)('debug printf', () => {
  const kernel = (body, ...flags) =>
    glsl(
      `${extensions('EXT_debug_printf', 'EXT_shader_explicit_arithmetic_types')}
layout(local_size_x = 1) in; layout(binding = 0) buffer A { uint a[]; };
void main() { ${body} }`,
      ...flags,
    );
  const buffers = { a: words(2, (i) => 255 + i) };
  const textsOf = async (code) =>
    (await listPrinted(traceOf(code, buffers), printRequest.parse({}), JOB)).lines.map(({ text }) => text);

  // The right column is what C's printf gives.
  const CONVERSIONS = [
    [
      '"%d %u %i|%5d|%-5d|%05d|%+d|%.3d\\n", -1, -1, a[0], 7, 7, -7, 7, 7',
      '-1 4294967295 255|    7|7    |-0007|+7|007',
    ],
    ['"%x %#X %o 100%% %d", a[0], a[0], 8', 'ff 0XFF 10 100% %d'],
    ['"%lu %lx %ul", uint64_t(a[1]) << 55, uint64_t(a[0]) << 32, uint64_t(1)', '9223372036854775808 ff00000000 1'],
    ['"%f %.2f %.0f %.0f %8.3f", 0.1, 0.125, 2.5, 3.5, -1.0', '0.100000 0.12 2 4   -1.000'],
    ['"%e %.1E %f", 1234.5, 0.00025, 1e22', '1.234500e+03 2.5E-04 9999999778196308361216.000000'],
    ['"%g %g %g %g %g %a", 100.0, 0.1, 1e6, 1e-5, 0.0, 3.0', '100 0.1 1e+06 1e-05 0 0x1.8p+1'],
    ['"%f %05F", -1.0 / float(a[0] - 255), 1.0 / float(a[0] - 255)', '-inf   INF'],
    ['"(%.1v3f) %v2u", vec3(1, 2, a[0]), uvec2(4, 5)', '(1.0, 2.0, 255.0) 4, 5'],
  ];
  test.each(['-g', '-O'])('conversions, compiled with %s', async (flag) => {
    const code = kernel(CONVERSIONS.map(([args]) => `debugPrintfEXT(${args});`).join('\n'), flag);
    expect(await textsOf(code)).toEqual(CONVERSIONS.map(([, text]) => text));
  });

  test('the listing shows it, and check follows its values', async () => {
    const code = kernel('debugPrintfEXT("at %u\\n", a[a[0]]);');
    expect(languageOf(code).sourceOf(code).code).toContain('debugPrintfEXT("at %u\\n", a[a[0]]);');
    expect((await findingsOf(code, buffers)).map(({ kind }) => kind)).toEqual(['out-of-bounds']);
  });
});
