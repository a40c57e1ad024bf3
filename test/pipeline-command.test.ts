import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { examplesFolder } from '../main/host/paths.ts';
import { inspect, json, kernelscope, scratchFile, write } from './support.ts';

const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures', `${name}.test`), 'utf8');
const ROTATE = readFileSync(join(examplesFolder, 'rotate.test'), 'utf8');
const BARRIER = 'GroupMemoryBarrierWithGroupSync();';

async function run(text, ...flags) {
  const [file, trace] = [write('.test', text), scratchFile('.ktrace')];
  return { file, ...(await kernelscope(['record', file, '-o', trace, ...flags])), ...inspect(trace) };
}

describe('record FILE.test', () => {
  it('gives an ordinary trace, whose barriers are at their HLSL lines', async () => {
    const { status, stdout, trace, values } = await run(ROTATE);
    expect([status, stdout]).toEqual([
      0,
      'passed TwoPlaces: Out matches Rotated exactly.\nPassed: 1 of 1 expectation met.\n',
    ]);
    expect(await values('Out')).toEqual([30, 40, 10, 20]);
    expect((await json('check', trace)).findings).toEqual([]);
    for (const backend of ['webgpu', 'cpu'])
      expect((await json('replay', trace, '--backend', backend)).matchesRecording).toBe(true);

    const { barriers, kernels } = await json('barriers', trace);
    expect(barriers).toMatchObject(
      [12, 14, 16].map((line) => ({ line, source: 'hlsl', text: `  ${BARRIER}`, needed: true })),
    );
    expect(kernels[0].summary).toContain(
      'would pass with its barriers removed, because its 4 threads share a subgroup',
    );
  });

  it('has the race that a missing barrier leaves, at its HLSL lines', async () => {
    const { findings } = await json('check', (await run(ROTATE.replace(BARRIER, ''))).trace);
    expect(findings).toMatchObject([{ kind: 'workgroup-race', variable: 'Slots' }]);
    expect(findings[0].locations).toMatchObject([
      { line: 11, source: 'hlsl', text: '  Slots[Thread.x] = In[Thread.x];' },
      { line: 13, source: 'hlsl', generated: { text: expect.stringMatching(/var .*Slots\[/) } },
    ]);
  });

  it('prints the values that differ, and exits with 1', async () => {
    const { status, stdout } = await run(fixture('halve').replace('-2.5, 4]', '-2.5, 4.25]'));
    expect(status).toBe(1);
    expect(stdout).toMatch(/FAILED Halved \(.*:26\).*1 of 4 values\.\n.*\n +\[3\] +4 +4\.25\n/);
  });

  it('never calls a test without Results passed', async () => {
    const text = `${fixture('halve').replace(/Results:\n.*\n/, '')}# CHECK: Data: [ 9 ]\n`;
    const { status, stdout } = await run(text, '--json');
    expect([status, (await run(text, '--allow-unchecked')).status]).toEqual([3, 0]);
    expect(JSON.parse(stdout).test).toMatchObject({ passed: null, remarks: ['Its CHECK lines are not checked.'] });
  });

  it('does not call a test passed whose CHECK lines it left out', async () => {
    const text = `${fixture('halve')}# CHECK: Data: [ 9 ]\n`;
    const { status, stdout } = await run(text);
    expect([status, stdout.trim().split('\n').at(-1)]).toEqual([3, 'Checked in part: 1 of 1 expectation met.']);
    expect((await run(text.replace('-2.5, 4]', '-2.5, 4.25]'))).status).toBe(1);
  });

  it('compiles with the macros of its RUN line', async () => {
    const text = ROTATE.replace('Thread.x + 1', 'ADD(Thread.x, STEP)')
      .replace('uint Taken', 'WORD Taken')
      .replace('[numthreads(4', '[WaveSize(N)] [numthreads(N');
    const flags = `-DSTEP -D N=4 /D"WORD=unsigned int" \\\n# RUN: '-DADD(a,b)=mad(a, 1u, uint(b))'`;
    const { status, stderr, values } = await run(
      `${text}# RUN: %dxc_target -T cs_6_6 ${flags} -Fo %t.o %t/source.hlsl\n`,
    );
    expect(status, stderr).toBe(0);
    expect(await values('Out')).toEqual([30, 40, 10, 20]);
  });

  it('runs Interlocked functions, on data in Direct3D packing', async () => {
    const { status, stdout, stderr, values } = await run(fixture('histogram'));
    expect(status, stdout + stderr).toBe(0);
    expect(stdout).not.toContain('warning');
    expect(await values('Moved')).toEqual([111, 222, 333, 0, 444, 555, 666, 0]);
  });

  it('runs on the cpu backend at a wave size that no adapter has', async () => {
    const waves = ROTATE.replace('[numthreads(4, 1, 1)]', '[WaveSize(128)] [numthreads(256, 1, 1)]')
      .replace(/ {2}uint Next[^}]*/, 'uint Sum = WaveActiveSum(In[0]);\nif (Thread.x < 4) Out[Thread.x] = Sum;\n')
      .replace('[30, 40, 10, 20]', '[1280, 1280, 1280, 1280]');
    const { test, runs } = JSON.parse((await run(waves, '--json')).stdout);
    expect(test).toMatchObject({ passed: true, remarks: [expect.stringContaining('It ran on the cpu backend')] });
    expect(runs[0].backend).toBe('cpu');
  });

  it('flags a format and a stride that disagree with the shader', async () => {
    const text = ROTATE.replace('Format: UInt32', 'Format: Int32')
      .replace('RWStructuredBuffer<uint>', 'RWStructuredBuffer<uint4>')
      .replace('Out[Thread.x] =', 'if (Thread.x == 0) Out[0] =');
    const { stdout, trace } = await run(text);
    expect(stdout).toMatch(/warning \(.*:26\): In has Format: Int32/);
    const { findings } = await json('check', trace);
    expect(findings.toSorted((a, b) => a.buffer.localeCompare(b.buffer))).toMatchObject([
      { kind: 'layout-mismatch', buffer: 'In', locations: [{ line: 3 }, { line: 26, source: 'test' }] },
      { kind: 'layout-mismatch', buffer: 'Out', message: expect.stringMatching(/Stride: 4.*uint4.*Use Stride: 16/) },
    ]);
  });

  it.each([
    [
      'uint Taken = Slots[Next];',
      'uint Taken = Slot[Next];',
      ":13: Slang, the HLSL compiler, says: undefined identifier 'Slot'",
    ],
    ['Entry: main', 'Entry: mane', ':23: The shader has no function named mane'],
    ['register(u0)', 'register(u1)', ':4: No resource of DescriptorSets has the Kind and DirectXBinding of Out'],
    ['groupshared uint', '#include "other.hlsl"\ngroupshared uint', ':6: Not supported: #include'],
    [
      'uint Taken',
      'switch (Next) { case 0: Next = 1;\ncase 1: break; } uint Taken',
      ':14: Not supported: a case that falls',
    ],
  ])('exits with 2 and leaves no trace when %s is wrong', async (right, wrong, message) => {
    const { status, stderr, file, trace } = await run(ROTATE.replace(right, wrong));
    expect(stderr).toContain(file + message);
    expect([status, existsSync(trace)]).toEqual([2, false]);
  });
});
