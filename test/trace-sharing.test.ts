// Several processes on one trace.
import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import {
  ADD_ONE,
  CLI,
  example,
  inspect,
  json,
  kernelscope,
  program,
  record,
  scratchFile,
  start,
  write,
} from './support.ts';

test('replays, a profile and readers run at once, and every run is whole', async () => {
  const { trace, query, run } = await record(example('prefix-sum'));
  expect(await run(2)).toBeUndefined();
  const edit = write('.wgsl', query("SELECT descriptor ->> 'code' AS code FROM objects WHERE code NOT NULL")[0].code);
  const [check, profile, ...replays] = await Promise.all([
    json('check', trace),
    json('profile', trace, '--repeat', 3),
    json('replay', trace, '--sync', 'each'),
    json('replay', trace, '--backend', 'cpu'),
    json('replay', trace, '--shader', `scan_step=${edit}`),
    json('replay', trace, '--shader', `scan_step=${edit}`, '--backend', 'cpu'),
  ]);
  expect(check.findings).toEqual([]);
  expect(profile.kernels).toMatchObject([{ launches: 10 }]);
  expect(new Set(replays.map(({ run }) => run)).size).toBe(replays.length);
  for (const { run: made, matchesRecording } of replays) {
    expect(matchesRecording).toBe(true);
    expect(await run(made)).toMatchObject({ complete: true, launches: 10 });
    expect(await json('compare', trace, 1, made)).toMatchObject({ equal: true });
  }

  const [deleted, kept] = await Promise.all([kernelscope(['delete', trace, replays[0].run]), json('replay', trace)]);
  expect(deleted.status).toBe(0);
  expect(await run(replays[0].run)).toBeUndefined();
  expect(await json('compare', trace, 1, kept.run)).toMatchObject({ equal: true });
  expect(query('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
});

test('a trace can be read and replayed while it is being recorded', async () => {
  const file = program(`
const data = buffer('data', 16);
const add = kernel('add_one', ADD_ONE);
const step = async () => {
  compute((pass) => add(pass, data).dispatchWorkgroups(1));
  await show(data);
};
await step();
for await (const _ of process.stdin) await step();`);
  const trace = scratchFile('.ktrace');
  const { child, ended } = start(process.execPath, [CLI, 'record', '-o', trace, '--', process.execPath, file]);
  const { run, values } = inspect(trace);
  await vi.waitFor(async () => expect(existsSync(trace) && (await values('data'))).toEqual([1, 1, 1, 1]), 60_000);
  expect(await run()).toMatchObject({ complete: false, launches: 1 });
  const edit = write('.wgsl', ADD_ONE.replace('1u', '5u'));
  const early = await json('replay', trace, '--shader', `add_one=${edit}`);

  child.stdin.end('\n');
  expect((await ended).status).toBe(0);
  expect(await run()).toMatchObject({ complete: true, launches: 2 });
  expect(await values('data')).toEqual([2, 2, 2, 2]);
  expect(await values('data', '--run', early.run)).toEqual([5, 5, 5, 5]);
});
