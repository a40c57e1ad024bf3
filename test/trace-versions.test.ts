// Each fixture is the prefix-sum example, with two replays, a profile and a layout, as that format first stored it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SCHEMA_VERSION } from '../main/trace/schema.ts';
import { Trace } from '../main/trace/trace.ts';
import { engine, inspect, json, query, scratchFile, write } from './support.ts';

const fixture = (version) =>
  write('.ktrace', readFileSync(join(import.meta.dirname, `fixtures/format-${version}.ktrace`)));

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

test('the schema changes only with its version', () => {
  const fresh = scratchFile('.ktrace');
  Trace.create(fresh).close();
  const schemaOf = (trace) => query(trace, 'SELECT sql FROM sqlite_schema ORDER BY name');
  expect(schemaOf(fresh)).toEqual(schemaOf(fixture(SCHEMA_VERSION)));
});
