// What `profile` may claim. No test here depends on how long anything took.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { ADD_ONE, json, kernelscope, program, record, write } from './support.ts';

const adding = (rest = '', bytes = 16) =>
  program(`
const data = buffer('data', new Uint32Array(${bytes / 4}));
compute((pass) => kernel('add_one', ADD_ONE)(pass, data).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();
${rest}`);
const edit = () => ['--repeat', 1, '--shader', `add_one=${write('.wgsl', ADD_ONE)}`];
const change = (trace, sql) => new Database(trace).exec(`DELETE FROM seals; ${sql}`).close();

test('a ratio is withheld when the recording disagrees, if that ran on the same adapter', async () => {
  const { trace } = await record(adding());
  change(trace, 'UPDATE commands SET duration_ns = 60e9 WHERE launch = 0');
  const { status, stdout } = await kernelscope(['profile', trace, ...edit()]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/All kernels +withheld\s+Ratio withheld: for add_one on webgpu, .* and 60 s in the recording/);
  expect(stdout).not.toContain('faster');
  const withheld = { ratio: null, withheld: expect.stringContaining('60 s in the recording') };
  expect(await json('profile', trace, '--stored')).toMatchObject({
    kernels: [{ recordedNs: 60e9 }, { recordedNs: null, doubt: expect.stringContaining("the original's times") }],
    ratios: [withheld, withheld],
  });

  change(trace, "UPDATE devices SET adapter = json_set(adapter, '$.device', 'another') WHERE run = 1");
  const given = { ratio: expect.any(Number), withheld: null };
  expect(await json('profile', trace, ...edit())).toMatchObject({
    kernels: [{ recordedNs: null, doubt: null }, { doubt: null }],
    ratios: [given, given],
  });
});

test('outputs that were not compared are not verified', async () => {
  const { trace } = await record(adding(), ['--light']);
  const { status, stdout } = await kernelscope(['profile', trace, ...edit()]);
  expect([status, stdout]).toEqual([3, expect.stringContaining('OUTPUTS NOT VERIFIED. ')]);
  expect(stdout).not.toContain('Outputs verified');
  const unknown = { matchesRecording: null, verified: false };
  const withheld = { ratio: null, withheld: 'no output of webgpu could be compared with the recording' };
  expect(await json('profile', trace, '--stored')).toMatchObject({
    backends: [unknown, unknown],
    ratios: [withheld, withheld],
  });
  expect((await kernelscope(['profile', trace, '--repeat', 1, '--allow-unchecked'])).status).toBe(0);

  // As an older profile has it.
  change(
    trace,
    `UPDATE profiles SET profile = json_set(json_remove(profile, '$.backends[0].matchesRecording'), '$.backends[0].verified', json('true'))`,
  );
  expect((await json('profile', trace, '--stored')).backends[0]).toMatchObject(unknown);
});

test('every pass starts from zeroed buffers, though it has the memory of the last', async () => {
  const { trace } = await record(
    program(`
const hangsOnce = kernel('once', \`@group(0) @binding(0) var<storage, read_write> used: atomic<u32>;
@compute @workgroup_size(1) fn main() { while (atomicLoad(&used) == 1) {} atomicStore(&used, 1); }\`);
compute((pass) => hangsOnce(pass, buffer('used', 4)).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();`),
  );
  const { status, stderr } = await kernelscope(['profile', trace, '--repeat', 3, '--timeout', 20]);
  expect(status, stderr).toBe(0);
});

test('memory does not grow with the repeats', async () => {
  const { trace } = await record(adding('await read(data, Uint32Array);', 4 * 2 ** 20));
  const exits = write('.jsonl', '');
  const preload = pathToFileURL(join(packageRoot, 'bench/report-exit.mjs'));
  const env = { BENCH_EXITS: exits, NODE_OPTIONS: `--import ${preload}` };
  expect((await kernelscope(['profile', trace, '--repeat', 150], { env })).status).toBe(0);
  const workers = readFileSync(exits, 'utf8').match(/.*replay\.worker.*/g) ?? [];
  const [once, repeated] = workers.map((line) => JSON.parse(line).peakMiB);
  // One buffer left behind by each pass would be 600 MiB.
  expect(repeated - once).toBeLessThan(300);
});
