import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { example, inspect, json, kernelscope, program, query, record, scratch, scratchFile, write } from './support.ts';

let good;
beforeAll(async () => {
  good = await record(example('prefix-sum'));
});

function edited(sql, from = readFileSync(good.trace)) {
  const file = write('.ktrace', from);
  const db = new Database(file);
  db.exec(sql);
  db.close();
  return readFileSync(file);
}

test.each([
  ['empty', () => '', 'is empty'],
  ['text', () => 'launch,kernel\n0,scan\n', 'is not a Kernelscope trace'],
  [
    'another database',
    () => edited('PRAGMA journal_mode = WAL; CREATE TABLE notes (text)', ''),
    'not a Kernelscope trace',
  ],
  ['cut in its header', () => readFileSync(good.trace).subarray(0, 50), 'is truncated'],
  ['cut in half', () => readFileSync(good.trace).subarray(0, 200_000), 'is truncated'],
  ['one byte short', () => readFileSync(good.trace).subarray(0, -1), 'is truncated'],
  ['newer', () => edited('PRAGMA user_version = 99'), 'trace format 99'],
  ['missing a table', () => edited('DROP TABLE runs'), 'is damaged'],
])('a file that is %s gets one line and status 2, and is left as it was', async (_, contents, reason) => {
  const folder = scratchFile('');
  mkdirSync(folder);
  const file = join(folder, 'bad.ktrace');
  const before = Buffer.from(contents());
  writeFileSync(file, before);
  for (const command of [['info'], ['dump', '--buffer', 'values'], ['open'], ['serve']]) {
    const { status, stdout, stderr } = await kernelscope([...command, file]);
    expect({ status, stdout, lines: stderr.trim().split('\n').length }).toEqual({ status: 2, stdout: '', lines: 1 });
    expect(stderr).toContain(reason);
  }
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['bad.ktrace']);
});

test('a missing file and a folder are named as such', async () => {
  expect(await kernelscope(['info', 'absent.ktrace'])).toMatchObject({
    status: 2,
    stderr: 'absent.ktrace does not exist.\n',
  });
  expect((await kernelscope(['info', scratch])).stderr).toMatch(/is a folder/);
});

test('damaged contents are never shown as values', async () => {
  const file = write('.ktrace', edited('UPDATE chunks SET data = (SELECT data FROM chunks ORDER BY id LIMIT 1)'));
  expect(await kernelscope(['dump', file, '--buffer', 'scratch'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/does not match its hash/),
  });
});

test('a read-only trace opens', async () => {
  const file = write('.ktrace', readFileSync(good.trace));
  chmodSync(file, 0o444);
  expect(await json('info', file)).toMatchObject({
    readOnly: true,
    runs: [{ id: 1, backend: 'webgpu', launches: 10, complete: true }],
  });
  expect((await inspect(file).values('values')).at(-1)).toBe(1024);
});

test('the documented tables are the real ones, and the documented queries run', () => {
  const page = readFileSync(join(packageRoot, 'docs/trace-format.md'), 'utf8');
  const columns = query(
    good.trace,
    "SELECT t.name AS t, c.name AS c FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'",
  );
  const sectionOf = (table) => page.split(/^### /m).find((section) => section.startsWith(`\`${table}\``)) ?? '';
  expect(columns.filter(({ t, c }) => !sectionOf(t).includes(`\`${c}\``))).toEqual([]);
  const queries = [...page.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);
  expect(queries.length).toBeGreaterThan(1);
  for (const sql of queries) expect(query(good.trace, sql).length).toBeGreaterThan(0);
});

test('dump takes labels and ids, and lists the candidates for a label that repeats', async () => {
  const recorded = await record(
    program(
      `buffer('twin', Float32Array.of(0.1, NaN, -Infinity, -0)); buffer('twin', Int16Array.of(-2, 3)); buffer('\\u001b[2Jx', 4);`,
    ),
  );
  const dump = (...flags) => kernelscope(['dump', recorded.trace, ...flags]);
  const ambiguous = await dump('--buffer', 'twin');
  expect(ambiguous.status).toBe(2);
  const [first, second] = ambiguous.stderr.match(/#\d+/g);
  expect(await recorded.values(first)).toEqual([Math.fround(0.1), 'NaN', '-Infinity', -0]);
  expect((await dump('--buffer', first)).stdout).toMatch(/\[0\] +0\.1 +NaN +-Infinity +-0\n/);
  expect(await recorded.values(second.slice(1))).toEqual([-2, 3]);
  expect(await recorded.values(second, '--as', 'hex', '--start', 1, '--count', 2)).toEqual(['ff', '03']);
  expect((await dump('--buffer', 'absent')).stderr).toBe('The trace has no buffer "absent". It has twin, \\x1b[2Jx.\n');
  expect((await dump('--buffer', first, '--after', 0)).stderr).toBe('Run 1 has no launch 0; it has none.\n');
  expect((await dump('--buffer', first, '--run', 4)).stderr).toBe('The trace has no run 4; it has 1.\n');
  expect((await dump('--buffer', first, '--as', 'f128')).status).toBe(2);
  expect((await dump('--buffer', first, '--before', 'x')).status).toBe(2);
});
