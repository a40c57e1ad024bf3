/** `open`, `serve` and the engine's process, through the built command. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { READY_LINE } from '../host/ready-line.ts';
import { builtScript } from '../host/paths.ts';
import { Trace } from '../trace/trace.ts';

const folder = mkdtempSync(join(tmpdir(), 'kernelscope-open-'));
afterAll(() => rmSync(folder, { recursive: true }));

const cli = builtScript('cli');
const NO_DISPLAY = { DISPLAY: '', WAYLAND_DISPLAY: '' };

function run(args: string[], variables = {}) {
  return spawnSync(process.execPath, [cli, ...args], {
    cwd: folder,
    env: { ...process.env, ...variables },
    encoding: 'utf8',
  });
}

async function startServing(args: string[], variables = {}) {
  const child = spawn(process.execPath, [cli, ...args], { cwd: folder, env: { ...process.env, ...variables } });
  onTestFinished(() => void child.kill());
  // The engine shares this pipe, so it ends only when both processes have.
  const stderr = text(child.stderr);
  const [line] = await once(createInterface(child.stdout), 'line');
  const [, origin, token] = /(http:\S+)\/#token=(\S+)/.exec(line) ?? [];
  async function api(path: string, body?: unknown) {
    const method = body ? 'POST' : 'GET';
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(`${origin}/api/${path}`, { method, headers, body: JSON.stringify(body) })).json();
  }
  return { child, stderr, api };
}

function fakeElectron(script: string) {
  const dist = mkdtempSync(join(folder, 'electron-'));
  writeFileSync(join(dist, 'electron'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { DISPLAY: 'fake', ELECTRON_OVERRIDE_DIST_PATH: dist };
}

test.each([[['open']], [['serve']], [[]]])('%j gives one line and status 2 for a bad trace', (command) => {
  writeFileSync(join(folder, 'empty.ktrace'), '');
  const { status, stdout, stderr } = run([...command, 'empty.ktrace']);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/^.*empty\.ktrace is empty\.\n$/);
});

test('serve refuses a port that is not one', () => {
  expect(run(['serve', '--port', '70000'])).toMatchObject({ status: 2, stderr: expect.stringContaining('0 to 65535') });
});

test('serve puts the real engine behind the API', async () => {
  Trace.create(join(folder, 'new.ktrace')).close();
  const { api } = await startServing(['serve', 'new.ktrace']);
  expect(await api('initial-trace')).toMatch(/kernelscope-open-\w+.new\.ktrace$/);
  expect(await api('call', { method: 'listExamples', request: {} })).toHaveProperty('value.0.id');
  expect(await api('call', { method: 'openTrace', request: { path: 'none.ktrace' } })).toEqual({
    error: expect.stringContaining('does not exist'),
  });
});

test('the engine exits quietly when its parent is killed', async () => {
  const { child, stderr, api } = await startServing(['serve']);
  await api('call', { method: 'listExamples', request: {} });
  child.kill('SIGKILL');
  expect(await stderr).toBe('');
});

describe.runIf(process.platform === 'linux')('open', () => {
  test.each([
    ['there is no display', () => NO_DISPLAY],
    ['Electron is not installed', () => ({ DISPLAY: 'fake', ELECTRON_OVERRIDE_DIST_PATH: folder })],
    [
      'Electron cannot start (No usable sandbox!)',
      () => fakeElectron('echo "[1:0101/1.2:FATAL:zygote.cc:128] No usable sandbox!" >&2; exit 1'),
    ],
  ])('serves instead when %s', async (reason, variables) => {
    const { child, stderr, api } = await startServing([], variables());
    expect(await api('initial-trace')).toBeNull();
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect(await stderr).toContain(`No window: ${reason}`);
  });

  test('tells the window where Node is, and ends with it', () => {
    const { status, stdout } = run([], fakeElectron(`echo "${READY_LINE}"; echo "$KERNELSCOPE_NODE"`));
    expect([status, stdout]).toEqual([0, `${READY_LINE}\n${process.execPath}\n`]);
  });

  test('reports a window that crashes, and does not serve', () => {
    expect(run([], fakeElectron(`echo "${READY_LINE}"; exit 3`))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('The window closed unexpectedly (exit status 3).'),
    });
  });
});
