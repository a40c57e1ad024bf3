import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import type { EngineEvent, HostEvent } from '../../shared/api.ts';
import { EngineSupervisor } from './supervisor.ts';

const folder = mkdtempSync(join(tmpdir(), 'kernelscope-supervisor-'));
afterAll(() => rmSync(folder, { recursive: true }));

const fakeEngine = join(folder, 'engine.mjs');
writeFileSync(
  fakeEngine,
  `process.on('message', ({ id, method, request }) => {
    if (method === 'die') process.exit(7);
    if (method === 'emit') process.send({ event: request });
    if (method !== 'hang') process.send({ id, reply: { value: method === 'pid' ? process.pid : request } });
  });`,
);

function supervise(node = process.execPath) {
  const engine = new EngineSupervisor(node, fakeEngine);
  const events: (EngineEvent | HostEvent)[] = [];
  engine.subscribe((event) => events.push(event));
  onTestFinished(() => engine.close());
  return { engine, events };
}

test('each call gets its own reply, and events reach subscribers', async () => {
  const { engine, events } = supervise();
  const done = { type: 'done', job: '1', result: 'a.ktrace' };
  void engine.call('hang', {});
  expect(await Promise.all([engine.call('echo', 1), engine.call('emit', done)])).toEqual([
    { value: 1 },
    { value: done },
  ]);
  expect(events).toEqual([done]);
});

test('a death fails the pending calls, and a new engine takes the next', async () => {
  const { engine, events } = supervise();
  const failure = { error: 'The engine stopped (exit status 7) before answering.' };
  expect(await Promise.all([engine.call('hang', {}), engine.call('die', {})])).toEqual([failure, failure]);
  expect(events).toEqual([{ type: 'engine-restarted', message: expect.stringContaining('exit status 7') }]);
  expect(await engine.call('echo', 2)).toEqual({ value: 2 });
});

test('a crash loop fails the running jobs and pauses restarts for a minute', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { engine, events } = supervise();
  for (const job of ['1', '2', '3', '4']) {
    await engine.call('emit', { type: 'progress', job, message: '', fraction: null });
    await engine.call('die', {});
  }
  expect(events.filter(({ type }) => type === 'engine-restarted')).toHaveLength(3);
  expect(events.filter(({ type }) => type === 'failed')).toMatchObject([{ job: '4' }]);
  expect(await engine.call('echo', 1)).toEqual({ error: expect.stringContaining('keeps stopping') });

  vi.advanceTimersByTime(60_000);
  expect(await engine.call('echo', 1)).toEqual({ value: 1 });
});

test('a Node that does not exist is named in the reply', async () => {
  const { engine } = supervise(join(folder, 'no-node'));
  expect(await engine.call('echo', 1)).toEqual({ error: expect.stringContaining('no-node ENOENT') });
});

test('closing ends the engine without a restart', async () => {
  const { engine, events } = supervise();
  const { value: pid } = (await engine.call('pid', {})) as { value: number };
  await engine.close();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(events).toEqual([]);
  expect(await engine.call('echo', 1)).toEqual({ error: 'Kernelscope is closing.' });
});
