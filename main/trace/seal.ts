/** Hashes of what each run left in the trace. A changed value often still makes sense, so nothing else would notice it. */
import { xxh3 } from '@node-rs/xxhash';
import { UserError } from '../../shared/errors.ts';
import { explainError, type Trace } from './trace.ts';

interface Part {
  readonly table: string;
  /** One row as text. */
  readonly text: string;
  /** The columns that order the rows. In a shared table, later runs only append. */
  readonly key: string;
  readonly scope?: string;
}

/** How a fraction is printed depends on SQLite's version, so times are hashed as whole numbers. */
function part(table: string, key: string, columns: string, scope?: string): Part {
  const all = `${key}, ${columns}`.replace(/^rowid, |, rowid/, '').replace(/\w+_ns/g, 'CAST($& AS INTEGER)');
  return { table, key, text: `json_array(${all})`, scope };
}

const OBJECT = 'kind, parent, device, label, descriptor, site, error';

const SHARED = [
  part('objects', 'id', OBJECT),
  part('modules', 'id', 'hex(code)'),
  part('kernels', 'id', 'name, module, entry_point, overrides'),
  part(
    'bindings',
    'binding_set, group_index, binding, element',
    'name, kind, access, kernel_access, resource, texture_view, offset, size',
  ),
  part('sites', 'id', 'stack'),
];

const OWN = 'run = :run';
const EDITED = "SELECT value ->> 'module' FROM runs, json_each(replay, '$.edits') WHERE runs.id = :run";

const OF_A_RUN = [
  part('runs', 'id', 'kind, api, backend, has_timestamps, has_contents, complete, ending, counts', 'id = :run'),
  part('objects', 'id', OBJECT, `id IN (${EDITED})`),
  part('modules', 'id', 'hex(code)', `id IN (${EDITED})`),
  part('devices', 'id', 'adapter, features, limits', OWN),
  part('calls', 'seq', 'time_ns, duration_ns, name, target, result, args, site, error', OWN),
  part('errors', 'id', 'type, message, call, time_ns, site, launch', OWN),
  part('submits', 'number', 'device, call, time_ns, duration_ns, first_launch, site, queue', OWN),
  part(
    'commands',
    'position',
    'kind, device, submit, call, site, status, reason, launch, kernel, binding_set, start_ns, duration_ns, operation',
    OWN,
  ),
  part('barriers', 'position, rowid', 'waits_on, hazard, resource, offset, size', OWN),
  part('writes', 'buffer, position, offset, size', 'kind, source, source_offset', OWN),
  part('contents', 'position, resource, offset, size', 'chunk', OWN),
];

/** Older traces have these alone, each under its table's name. */
const OLDER = (
  [
    ['objects', 'id', 'id, kind, parent, device, descriptor'],
    ['kernels', 'id', 'id, module, entry_point, overrides'],
    [
      'bindings',
      'binding_set, group_index, binding',
      'binding_set, group_index, binding, kind, access, resource, texture_view, offset, size',
    ],
    [
      'commands',
      'run, position',
      'run, position, kind, device, submit, status, launch, kernel, binding_set, operation',
    ],
    [
      'writes',
      'run, buffer, position, offset, size',
      'run, buffer, position, offset, size, kind, source, source_offset',
    ],
    ['contents', 'run, position, resource, offset, size', 'run, position, resource, offset, size, chunk'],
  ] as const
).map(([table, key, columns]): Part => ({ table, key, text: `concat_ws(',', ${columns})` }));

const sharedName = ({ table }: Part): string => `shared ${table}`;
const runName = ({ table }: Part, run: number): string => `run ${run} ${table}`;

/** Its first `rows` rows, a page at a time, so that no lock is held for long. */
function* pagesOf(
  trace: Trace,
  { table, text, key, scope = 'true' }: Part,
  run: number,
  rows: number,
): Generator<Buffer> {
  // An object may be a shader of several MiB.
  const pageRows = table === 'objects' || table === 'modules' ? 32 : 2048;
  const rest = `FROM ${table} WHERE ${scope} AND (${key}) >= (${key.replace(/\w+/g, '?')}) ORDER BY ${key}`;
  const page = `SELECT CAST(group_concat(line, '') AS BLOB) FROM (SELECT ${text} AS line ${rest} LIMIT :count)`;
  const next = trace.sql<unknown[]>(`SELECT ${key} ${rest} LIMIT 1 OFFSET :count`).raw();
  let from: unknown[] | undefined = key.split(',').map(() => -Infinity);
  for (let left = rows; from && left > 0; left -= pageRows) {
    const named = { run, count: Math.min(left, pageRows) };
    yield trace.value<Buffer | null>(page, ...from, named) ?? Buffer.alloc(0);
    from = next.get(...from, named);
  }
}

function seal(trace: Trace, name: string, sealed: Part, run = 0): void {
  const rows =
    trace.value<number>(`SELECT count(*) FROM ${sealed.table} WHERE ${sealed.scope ?? 'true'}`, { run }) ?? 0;
  const hash = xxh3.Xxh3.withSeed();
  for (const page of pagesOf(trace, sealed, run, rows)) hash.update(page);
  trace.sql('INSERT OR REPLACE INTO seals VALUES (?, ?, ?)').run(name, rows, hash.digest().toString(16));
}

/** Seals what all runs share, once the recording has made the last of it. Each run is sealed as it ends. */
export function sealRecording(trace: Trace): void {
  trace.write(() => SHARED.forEach((shared) => seal(trace, sharedName(shared), shared)));
}

/** Does nothing while the recording is still being written. */
export function sealRun(trace: Trace, run: number): void {
  if (trace.value('SELECT 1 FROM seals')) for (const own of OF_A_RUN) seal(trace, runName(own, run), own, run);
}

export function unsealRun(trace: Trace, run: number): void {
  for (const own of OF_A_RUN) trace.sql('DELETE FROM seals WHERE name = ?').run(runName(own, run));
}

/**
 * Reads all of these runs and what they share, and pauses after each page.
 *
 * @throws UserError if anything is not as it was sealed.
 */
export function* verifying(trace: Trace, runs: readonly number[], path = trace.path): Generator<void> {
  const parts = [
    ...OLDER.map((older) => [older.table, older, 0] as const),
    ...SHARED.map((shared) => [sharedName(shared), shared, 0] as const),
    ...runs.flatMap((run) => OF_A_RUN.map((own) => [runName(own, run), own, run] as const)),
  ];
  for (const [name, sealed, run] of parts) {
    const known = trace.sql<{ rows: number; hash: string }>('SELECT rows, hash FROM seals WHERE name = ?').get(name);
    if (!known) continue;
    const hash = xxh3.Xxh3.withSeed();
    for (const page of pagesOf(trace, sealed, run, known.rows)) yield void hash.update(page);
    if (hash.digest().toString(16) === known.hash) continue;
    throw new UserError(
      `${path} is damaged: its ${sealed.table} are not as recorded${run > 1 ? `, in run ${run}` : ''}.`,
    );
  }
}

/** The error in the user's terms, if the file is to blame. Reads all of the recording when nothing else explains it. */
export function explainFailure(error: unknown, trace: Trace, path = trace.path): unknown {
  const explained = explainError(error, path);
  if (explained instanceof UserError) return explained;
  try {
    Array.from(verifying(trace, trace.sql<number>('SELECT id FROM runs').pluck().all(), path));
    return error;
  } catch (unreadable) {
    const reason = explainError(unreadable, path);
    return reason instanceof UserError ? reason : error;
  }
}
