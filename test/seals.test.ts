// A change that still makes sense is damage too.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import { addModule } from '../main/trace/objects.ts';
import { sealRecording, verifying } from '../main/trace/seal.ts';
import { Trace } from '../main/trace/trace.ts';
import { engine, json, kernelscope, program, query, record, scratchFile, write } from './support.ts';

const RACES = `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { a[0] = i; }`;

let whole;
beforeAll(async () => {
  const { trace } = await record(
    program(`const data = buffer('data', 16); const races = kernel('races', ${JSON.stringify(RACES)});
// More commands than a page of a seal holds.
for (let i = 0; i < 2100; i++) device.queue.writeBuffer(data, 0, Uint32Array.of(i));
compute((pass) => races(pass, data).dispatchWorkgroups(1));
device.pushErrorScope('validation'); device.createBuffer({ size: 4, usage: 0 }); await device.popErrorScope();
await show(data);`),
  );
  // WebGPU has no binary modules.
  const opened = Trace.open(trace);
  addModule(opened, 1e6, Buffer.from('code'));
  sealRecording(opened);
  opened.close();
  await json('replay', trace, '--shader', `races=${write('.wgsl', RACES.replace('a[0] = i', 'a[i] = 77u'))}`);
  whole = readFileSync(trace);
});

function changed(sql, from = whole) {
  const file = write('.ktrace', from);
  new Database(file).exec(sql).close();
  return file;
}

function damageIn(file, runs = [1, 2]) {
  const trace = Trace.open(file);
  try {
    Array.from(verifying(trace, runs));
    return null;
  } catch (error) {
    return error.message;
  } finally {
    trace.close();
  }
}

test.each([
  ['check', '--allow-unchecked'],
  ['barriers'],
  ['replay', '--backend', 'cpu'],
  ['profile'],
  ['compare', 1, 2],
  ['reduce', '--launch', 0],
  ['dump', '--buffer', 'data'],
  ['export', '--format', 'npy', '--buffer', 'data', '-o', scratchFile('.npy')],
  ['export', '--format', 'perfetto', '-o', scratchFile('.json')],
  ['export', '--format', 'sarif', '-o', scratchFile('.sarif')],
])('%s names a changed byte of shader text as damage', async (command, ...flags) => {
  const trace = write('.ktrace', Buffer.from(whole.toString('latin1').replaceAll('a[0] = i', 'a[0] = 1'), 'latin1'));
  expect(await kernelscope([command, trace, ...flags])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is damaged: its objects are not as recorded.'),
  });
  expect(query(trace, 'SELECT id FROM runs')).toHaveLength(2);
});

test('every column that an answer can rest on is sealed, to the last row', () => {
  const trace = write('.ktrace', whole);
  expect(damageIn(trace)).toBeNull();
  const columns = query(
    trace,
    `SELECT t.name AS tab, c.name AS col, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
     WHERE t.type = 'table' AND c.pk = 0 AND t.name NOT IN ('sqlite_sequence', 'seals', 'chunks', 'timeline', 'layouts', 'profiles', 'checks')`,
  );
  const unnoticed = columns.filter(({ tab, col, type }) => {
    const value = type === 'TEXT' ? `coalesce(${col}, '') || ' '` : `coalesce(${col}, 0) + 10000`;
    return damageIn(changed(`UPDATE OR IGNORE ${tab} SET ${col} = ${value}`)) === null;
  });
  expect(unnoticed.map(({ tab, col }) => `${tab}.${col}`)).toEqual(['runs.command', 'runs.started_at', 'runs.replay']);
  const last = 'SELECT max(position) FROM commands WHERE run = 1';
  expect(damageIn(changed(`DELETE FROM commands WHERE run = 1 AND position = (${last})`))).toMatch(/its commands/);
});

test('a damaged replay spoils that run alone, and can be deleted', async () => {
  const trace = changed("UPDATE objects SET descriptor = replace(descriptor, '77u', '78u')");
  expect([damageIn(trace, [1]), damageIn(trace)]).toEqual([null, expect.stringMatching(/objects .* in run 2/)]);
  await engine.call('deleteRun', { trace, run: 2 });
  expect(damageIn(trace)).toBeNull();
});

test('the seals of an older trace are checked too', () => {
  const older = readFileSync(join(import.meta.dirname, 'fixtures/format-1.ktrace'));
  expect(damageIn(write('.ktrace', older))).toBeNull();
  expect(damageIn(changed("UPDATE objects SET descriptor = descriptor || ' '", older))).toMatch(/its objects/);
});
