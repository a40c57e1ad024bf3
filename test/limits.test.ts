import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { LaunchRun } from '../main/simulator/launch-run.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { ShaderError } from '../main/ir/error.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { formatBytes, formatCount } from '../shared/format.ts';
import { LIMITS } from '../shared/limits.ts';
import { CLI, example, json, kernelscope, record, start, write } from './support.ts';

const shader = (body, declarations = '') =>
  `@group(0) @binding(0) var<storage, read_write> o: array<u32>; ${declarations}
@compute @workgroup_size(1) fn main() { ${body} }`;
const times = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join('\n');
const lower = (code) => lowerKernel(compileKernel(code, undefined, {}));

/** Each function wraps a call to the one before, and the first gives 7. */
const callChain = (count, wrap) =>
  shader(
    `o[0] = f${count}();`,
    `fn f0() -> u32 { return 7; } ${times(count, (i) => `fn f${i + 1}() -> u32 { ${wrap(`f${i}()`)} }`)}`,
  );
const inLoops = (call) => `${'loop {'.repeat(60)} return ${call}; ${'}'.repeat(60)}`;

test.each([
  ['a long shader', shader(' '.repeat(LIMITS.shaderCharacters)), 'A shader of over 4 MiB'],
  ['nested brackets', shader(`o[0] = ${'('.repeat(5000)}1${')'.repeat(5000)};`), 'nested too deeply'],
  ['nested blocks', shader(`${'{'.repeat(5000)}${'}'.repeat(5000)}`), 'nested too deeply'],
  ['a long sum', shader(`o[0] = o[1]${' + o[2]'.repeat(5000)};`), 'nested too deeply'],
  ['a chain of calls', callChain(5000, (call) => `return ${call};`), 'counting through calls'],
  ['loops around calls', callChain(40, inLoops), 'counting through calls'],
  ['calls that double', callChain(40, (call) => `return ${call} + ${call};`), 'over 400,000 operations'],
  [
    'structs that double',
    shader('var s: S28;', `struct S0 { a: u32 } ${times(28, (i) => `struct S${i + 1} { a: S${i}, b: S${i} }`)}`),
    'over 400,000 operations',
  ],
  ['a huge local array', shader('var a: array<u32, 1000000000>; o[0] = a[o[1]];'), 'for one thread'],
  ['a huge shared array', shader('o[0] = a[o[1]];', 'var<workgroup> a: array<u32, 100000000>;'), 'for one workgroup'],
])('%s is refused by name', (_, code, reason) => {
  expect(() => lower(code)).toThrow(ShaderError);
  expect(() => lower(code)).toThrow(reason);
});

test.each([
  ['calls', callChain(490, (call) => `return ${call};`)],
  ['loops around calls', callChain(4, inLoops)],
])('%s that nest nearly to the limit run', (_, code) => {
  const program = lower(code);
  const output = new Uint32Array(1);
  const bound = new Map([
    [program.memories.find(({ space }) => space === 'storage').id, new Uint8Array(output.buffer)],
  ]);
  new LaunchRun({ program, grid: [1, 1, 1], bound }, { subgroupSize: 32 }).run();
  expect([...output]).toEqual([7]);
});

test('a binding past the limit is left unchecked, with the reason', async () => {
  const { trace } = await record(example('prefix-sum'));
  const db = new Database(trace);
  db.prepare("UPDATE objects SET descriptor = json_set(descriptor, '$.size', ?) WHERE label = 'scratch'").run(2 ** 31);
  db.prepare("UPDATE bindings SET size = ? WHERE resource = (SELECT id FROM objects WHERE label = 'scratch')").run(
    2 ** 31,
  );
  db.exec('DELETE FROM seals').close();
  const { unchecked } = await json('check', trace);
  expect(unchecked.map(({ reason }) => reason).join()).toContain('is bound to 2 GiB or more');
});

test('a huge file is refused without being read', async () => {
  const file = write('.test', '');
  truncateSync(file, 2 ** 33);
  expect(await kernelscope(['record', file])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('over 16 MiB'),
  });
});

test.skipIf(process.platform === 'win32')('the limit holds for a device, and a pipe is read whole', async () => {
  const { trace } = await record(example('prefix-sum'));
  expect(await kernelscope(['check', trace, '--layout', '/dev/zero'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Cannot read /dev/zero: it is over 16 MiB.'),
  });
  const layout = { scratch: { stride: 4, fields: [{ name: 'word', type: 'u32', offset: 0 }] } };
  const file = write('.json', JSON.stringify(layout).padStart(LIMITS.textFileBytes));
  const command = '"$0" "$1" dump "$2" --buffer scratch --before 0 --count 1 --json --layout <(cat "$3")';
  const { stdout, stderr } = await start('bash', ['-c', command, process.execPath, CLI, trace, file]).ended;
  expect(stdout, stderr).toContain('"values":[{"word":0}]');
});

test('the manual states each limit', () => {
  const manual = readFileSync(join(packageRoot, 'docs/limits.md'), 'utf8');
  for (const [name, value] of Object.entries(LIMITS))
    expect(manual, name).toContain(`| ${value >= 2 ** 20 ? formatBytes(value) : formatCount(value)} `);
});
