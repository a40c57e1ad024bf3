/** What every kind of installation must be able to do. */
import { spawn, spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from '@playwright/test';
import { READY_LINE } from '../../main/host/ready-line.ts';
import { LAVAPIPE } from '../../scripts/test-tools.ts';
import { compileC, compileKernel } from '../vulkan/compile.ts';

export const root = join(import.meta.dirname, '../..');

export interface Place {
  readonly cwd: string;
  readonly env: Record<string, string>;
}

/** A user's folder with the examples in it, and none of the adapter that the test runner found for itself. */
export function newPlace(): Place {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'kernelscope install ')));
  cpSync(join(root, 'resources/examples'), cwd, { recursive: true });
  const inherited = /^(VK_|LD_LIBRARY_PATH|ELECTRON_OVERRIDE|npm_(?!config_(nodedir|registry|userconfig|cache)$))/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  return { cwd, env: { ...env, KERNELSCOPE_HOME: join(cwd, 'home') } };
}

export function attempt(place: Place, program: string, ...args: string[]): SpawnSyncReturns<string> {
  return spawnSync(program, args, { ...place, encoding: 'utf8', maxBuffer: 2 ** 26 });
}

/** Returns the standard output of a program that must succeed. */
export function succeed(place: Place, program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = attempt(place, program, ...args);
  expect(status, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`).toBe(0);
  return stdout;
}

function expectToRecordVulkan({ cwd, env }: Place, command: string): void {
  compileKernel(join(root, 'test/vulkan/kernels/add.comp'), cwd);
  const program = compileC(join(root, 'test/vulkan/replayed.c'), cwd);
  const place = { cwd, env: { ...env, ...LAVAPIPE } };
  const checked = succeed(
    place,
    command,
    'record',
    '--check',
    '--json',
    '-o',
    'native.ktrace',
    '--',
    program,
    'waiting',
  );
  expect(JSON.parse(checked)).toMatchObject({ passed: true, runs: [{ api: 'vulkan' }] });
  expect(JSON.parse(succeed(place, command, 'replay', '--json', 'native.ktrace')).matchesRecording).toBe(true);
}

/** Leaves `race.ktrace` in the place. */
export function expectToRecordAndCheck(place: Place, command: string): void {
  succeed(place, command, 'record', '-o', 'race.ktrace', '--', 'node', 'barrier-test.mjs');
  const { status, stdout, stderr } = attempt(place, command, 'check', '--json', 'race.ktrace');
  expect(status, stderr).toBe(1);
  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ kind: 'workgroup-race' }));
  expect(JSON.parse(succeed(place, command, 'replay', '--json', 'race.ktrace')).matchesRecording).toBe(true);
  expectToRecordVulkan(place, command);
  expect(JSON.parse(succeed(place, command, 'doctor', '--json')).problems).toEqual([]);
}

export async function expectToOpenWindow(place: Place, command: string): Promise<void> {
  const child = spawn(command, ['open', 'race.ktrace'], { ...place, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  child.kill();
  await exited;
  expect(line).toBe(READY_LINE);
}
