// Each fixture is the prefix-sum example, with two replays, a profile and a layout, in that format.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { SCHEMA_VERSION } from '../main/trace/schema.ts';
import { Trace } from '../main/trace/trace.ts';
import { engine, inspect, json, query, scratchFile, write } from './support.ts';

const fixture = (version) =>
  write('.ktrace', readFileSync(join(import.meta.dirname, `fixtures/format-${version}.ktrace`)));
const schemaOf = (trace) => query(trace, 'SELECT sql FROM sqlite_schema ORDER BY name');

test.each(Array.from({ length: SCHEMA_VERSION }, (_, i) => i + 1))(
  'a trace of format %i opens whole',
  async (version) => {
    const trace = fixture(version);
    const { runs } = await json('info', trace);
    expect(runs.map(({ backend, launches, complete }) => [backend, launches, complete])).toEqual(
      ['webgpu', 'webgpu', 'cpu', 'webgpu'].map((backend) => [backend, 10, true]),
    );
    const { values, launch } = inspect(trace);
    expect((await values('scratch', '--after', 2)).slice(0, 10)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 8, 8]);
    expect((await values('values', '--run', 3)).at(-1)).toBe(1024);
    expect((await launch(3)).bindings.map(({ name }) => name)).toEqual(['distance', 'source', 'sink']);
    expect(await engine.call('getLayouts', { trace })).toMatchObject({ values: { stride: 4 } });
    expect((await json('profile', trace, '--stored')).kernels).toMatchObject([{ name: 'scan_step', launches: 10 }]);
    expect(await json('compare', trace, 2, 3)).toMatchObject({ equal: true });
    expect(await json('check', trace)).toMatchObject({ findings: [], unchecked: [] });
    expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
  },
);

describe('a trace of format 1', () => {
  const versionOf = (trace) => query(trace, 'PRAGMA user_version')[0].user_version;
  const rowsOf = (trace) => {
    const tables = query(trace, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')");
    return Object.fromEntries(tables.map(({ name }) => [name, query(trace, `SELECT * FROM ${name} ORDER BY 1`)]));
  };
  const migrated = (trace) => {
    const opened = Trace.open(trace);
    opened.write(() => {});
    opened.close();
    return trace;
  };

  test('is not changed by reading it, and replays when read-only', async () => {
    const trace = fixture(1);
    const before = readFileSync(trace);
    for (const command of ['info', 'check', 'barriers']) await json(command, trace);
    chmodSync(trace, 0o444);
    expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
    expect(readFileSync(trace).equals(before)).toBe(true);
  });

  test("gets today's schema at its first write, and keeps every row and the next run's number", () => {
    const trace = fixture(1);
    new Database(trace).exec("UPDATE sqlite_sequence SET seq = 9 WHERE name = 'runs'").close();
    const before = rowsOf(trace);
    expect(rowsOf(migrated(trace))).toMatchObject(before);
    expect([versionOf(trace), schemaOf(trace)]).toEqual([SCHEMA_VERSION, schemaOf(fixture(SCHEMA_VERSION))]);
  });

  test('can be written by two who both opened it before', () => {
    const trace = fixture(1);
    const late = Trace.open(trace);
    migrated(trace);
    late.write(() => late.sql("INSERT INTO modules VALUES (1, x'07')").run());
    late.close();
    expect(query(trace, 'SELECT id FROM modules')).toEqual([{ id: 1 }]);
  });

  test('stays as it was when that write fails, and can then be read and written', () => {
    const trace = fixture(1);
    const opened = Trace.open(trace);
    expect(() => opened.write(() => opened.sql('SELECT missing FROM runs'))).toThrow();
    expect([versionOf(trace), opened.value('SELECT api FROM runs')]).toEqual([1, 'webgpu']);
    opened.write(() => {});
    opened.close();
    expect(versionOf(trace)).toBe(SCHEMA_VERSION);
  });

  test('stays whole when the migration is killed', async () => {
    const trace = fixture(1);
    const before = readFileSync(trace);
    const module = new URL('../main/trace/trace.ts', import.meta.url);
    // More than SQLite's cache, so that the file itself has changed by then.
    const killed = write(
      '.mjs',
      `import { Trace } from '${module}';
const trace = Trace.open(process.argv[2]);
trace.write(() => { trace.sql('INSERT INTO modules VALUES (1, zeroblob(6e7))').run(); process.kill(process.pid, 'SIGKILL'); });`,
    );
    expect(spawnSync(process.execPath, ['--import', 'tsx', killed, trace]).signal).toBe('SIGKILL');
    expect([readFileSync(trace).equals(before), existsSync(`${trace}-journal`)]).toEqual([false, true]);
    expect(await json('check', trace)).toMatchObject({ findings: [], unchecked: [] });
    expect(readFileSync(trace).equals(before)).toBe(true);
  });
});

test('the schema changes only with its version', () => {
  const fresh = scratchFile('.ktrace');
  Trace.create(fresh).close();
  expect(schemaOf(fresh)).toEqual(schemaOf(fixture(SCHEMA_VERSION)));
});
