import { NO_API } from '../../shared/drivers.ts';
import { UserError } from '../../shared/errors.ts';
import { RECORDING, type DeviceInfo, type RunSummary } from '../../shared/model.ts';
import type { ReplayInfo } from '../../shared/replay.ts';
import { sealRun, unsealRun } from './seal.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';

export { RECORDING };

export type RunCounts = {
  -readonly [
    Key in
      | 'launches'
      | 'barriers'
      | 'submits'
      | 'waits'
      | 'frames'
      | 'errors'
      | 'refused'
      | 'dropped'
      | 'unsubmitted'
      | 'withoutContents'
      | 'withoutTime'
      | 'durationNs'
  ]: number;
};

export type NewRun = Pick<RunSummary, 'kind' | 'api' | 'backend' | 'command' | 'startedAt' | 'instrumentation'>;

interface RunRow {
  id: number;
  kind: RunSummary['kind'];
  api: string;
  backend: string;
  command: string;
  started_at: string;
  has_timestamps: number;
  has_contents: number;
  complete: number;
  ending: string;
  counts: string;
  replay: string | null;
}

/** What stands until the writer says otherwise, so it is what a killed writer leaves. */
const UNFINISHED = 'Kernelscope had not finished writing this run';

export function noCounts(): RunCounts {
  return {
    launches: 0,
    barriers: 0,
    submits: 0,
    waits: 0,
    frames: 0,
    errors: 0,
    refused: 0,
    dropped: 0,
    unsubmitted: 0,
    withoutContents: 0,
    withoutTime: 0,
    durationNs: 0,
  };
}

export function addRun(trace: Trace, { kind, api, backend, command, startedAt, instrumentation }: NewRun): number {
  const { timestamps, contents } = instrumentation;
  const { lastInsertRowid } = trace
    .sql(
      `INSERT INTO runs (kind, api, backend, command, started_at, has_timestamps, has_contents, ending, counts)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    )
    .run(
      kind,
      api,
      backend,
      JSON.stringify(command),
      startedAt,
      +timestamps,
      +contents,
      UNFINISHED,
      JSON.stringify(noCounts()),
    );
  return Number(lastInsertRowid);
}

/** Once the program is seen to use one. */
export function setApi(trace: Trace, run: number, api: string): void {
  trace.sql('UPDATE runs SET api = :api, backend = :api WHERE id = :run').run({ api, run });
}

/** For an API that takes times and no contents, whatever was asked for. */
export function setTimesOnly(trace: Trace, run: number): void {
  trace.sql('UPDATE runs SET has_timestamps = 1, has_contents = 0 WHERE id = ?').run(run);
}

export function apiOf(trace: Trace): string {
  return trace.value<string>('SELECT api FROM runs WHERE id = ?', RECORDING) ?? NO_API;
}

export function setCounts(trace: Trace, run: number, counts: RunCounts): void {
  trace.sql('UPDATE runs SET counts = ? WHERE id = ?').run(JSON.stringify(counts), run);
}

/** Seals the run, so only its `replay` may change afterwards. */
export function endRun(trace: Trace, run: number, complete: boolean, ending: string): void {
  trace.sql('UPDATE runs SET complete = ?, ending = ? WHERE id = ?').run(+complete, ending, run);
  sealRun(trace, run);
}

export function setReplayInfo(trace: Trace, run: number, info: ReplayInfo): void {
  trace.sql('UPDATE runs SET replay = ? WHERE id = ?').run(JSON.stringify(info), run);
}

/** Removes a replay, with the kernels that were edited for it and the contents that only it had. */
export function deleteRun(trace: Trace, run: number): void {
  const { replay } = getRun(trace, run);
  if (run === RECORDING) throw new UserError('Run 1 is the recording, which cannot be deleted.');
  trace.write(() => {
    trace
      .sql(
        `DELETE FROM chunks WHERE id IN (
           SELECT chunk FROM contents WHERE run = :run EXCEPT SELECT chunk FROM contents WHERE run != :run)`,
      )
      .run({ run });
    for (const table of [
      'devices',
      'calls',
      'errors',
      'submits',
      'commands',
      'barriers',
      'writes',
      'contents',
      'timeline',
      'checks',
    ]) {
      trace.sql(`DELETE FROM ${table} WHERE run = ?`).run(run);
    }
    for (const { module, bindingSets } of replay?.edits ?? []) {
      trace
        .sql('DELETE FROM objects WHERE id = :module OR id IN (SELECT id FROM kernels WHERE module = :module)')
        .run({ module });
      trace.sql('DELETE FROM modules WHERE id = ?').run(module);
      trace.sql('DELETE FROM kernels WHERE module = ?').run(module);
      for (const set of bindingSets) trace.sql('DELETE FROM bindings WHERE binding_set = ?').run(set);
    }
    unsealRun(trace, run);
    trace.sql('DELETE FROM runs WHERE id = ?').run(run);
  });
  trace.shrink();
}

/** Deletes a run that no one has been told of, so that the next may have its number. */
export function discardRun(trace: Trace, run: number): void {
  deleteRun(trace, run);
  trace.write(() => trace.sql("UPDATE sqlite_sequence SET seq = seq - 1 WHERE name = 'runs' AND seq = ?").run(run));
}

export function addDevice(
  trace: Trace,
  run: number,
  { id, adapter, features, limits }: Omit<DeviceInfo, 'label'>,
): void {
  const described = [adapter, features, limits].map((part) => JSON.stringify(part));
  trace.sql('INSERT INTO devices VALUES (?, ?, ?, ?, ?)').run(run, id, ...described);
}

function listDevices(trace: Trace, run: number): DeviceInfo[] {
  return trace
    .sql<{ id: number; label: string | null; adapter: string; features: string; limits: string }>(
      'SELECT id, label, adapter, features, limits FROM devices LEFT JOIN objects USING (id) WHERE run = ? ORDER BY id',
    )
    .all(run)
    .map(({ id, label, adapter, features, limits }) => ({
      id,
      label: label ?? '',
      adapter: parseStored(adapter) as DeviceInfo['adapter'],
      features: parseStored(features) as DeviceInfo['features'],
      limits: parseStored(limits) as DeviceInfo['limits'],
    }));
}

function summarize(trace: Trace, row: RunRow): RunSummary {
  return {
    id: row.id,
    kind: row.kind,
    api: row.api,
    backend: row.backend,
    replay: parseStored(row.replay ?? 'null') as ReplayInfo | null,
    ...noCounts(),
    ...(parseStored(row.counts) as RunCounts),
    complete: row.complete === 1,
    ending: row.ending,
    command: parseStored(row.command) as string[],
    startedAt: row.started_at,
    instrumentation: { timestamps: row.has_timestamps === 1, contents: row.has_contents === 1 },
    devices: listDevices(trace, row.id),
  };
}

export function listRuns(trace: Trace): RunSummary[] {
  return trace
    .sql<RunRow>('SELECT * FROM runs ORDER BY id')
    .all()
    .map((row) => summarize(trace, row));
}

export function getRun(trace: Trace, id: number): RunSummary {
  const row = trace.sql<RunRow>('SELECT * FROM runs WHERE id = ?').get(id);
  if (row) return summarize(trace, row);
  const ids = listRuns(trace).map((run) => run.id);
  throw new UserError(`The trace has no run ${id}; it has ${ids.join(', ') || 'none'}.`);
}
