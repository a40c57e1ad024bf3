/** Hashes of a finished recording. When work on a trace fails unexpectedly, they tell a damaged file from a bug. */
import { xxh3 } from '@node-rs/xxhash';
import { UserError } from '../../shared/errors.ts';
import { explainError, type Trace } from './trace.ts';

/** The columns that replay and the analyses rely on, and an order in which later runs only append. */
const SEALED = {
  objects: ['id, kind, parent, device, descriptor', 'id'],
  kernels: ['id, module, entry_point, overrides', 'id'],
  bindings: [
    'binding_set, group_index, binding, kind, access, resource, texture_view, offset, size',
    'binding_set, group_index, binding',
  ],
  commands: ['run, position, kind, device, submit, status, launch, kernel, binding_set, operation', 'run, position'],
  writes: ['run, buffer, position, offset, size, kind, source, source_offset', 'run, buffer, position, offset, size'],
  contents: ['run, position, resource, offset, size, chunk', 'run, position, resource, offset, size'],
} as const;

type Table = keyof typeof SEALED;
const TABLES = Object.keys(SEALED) as Table[];

function hashOf(trace: Trace, table: Table, rows: number): string {
  const [columns, order] = SEALED[table];
  const hash = xxh3.Xxh3.withSeed();
  const select = trace.sql<string>(`SELECT concat_ws(',', ${columns}) FROM ${table} ORDER BY ${order} LIMIT ?`);
  for (const row of select.pluck().iterate(rows)) hash.update(row);
  return hash.digest().toString(16);
}

export function sealRecording(trace: Trace): void {
  trace.write(() => {
    for (const table of TABLES) {
      const rows = trace.value<number>(`SELECT count(*) FROM ${table}`) ?? 0;
      trace.sql('INSERT INTO seals VALUES (?, ?, ?)').run(table, rows, hashOf(trace, table, rows));
    }
  });
}

function isChanged(trace: Trace, table: Table): boolean {
  const seal = trace.sql<{ rows: number; hash: string }>('SELECT rows, hash FROM seals WHERE name = ?').get(table);
  return seal !== undefined && seal.hash !== hashOf(trace, table, seal.rows);
}

/** The error in the user's terms, if the file is to blame. Reads all of the recording when nothing else explains it. */
export function explainFailure(error: unknown, trace: Trace, path = trace.path): unknown {
  const explained = explainError(error, path);
  if (explained instanceof UserError) return explained;
  try {
    const changed = TABLES.find((table) => isChanged(trace, table));
    return changed ? new UserError(`${path} is damaged: its ${changed} are not as recorded.`, { cause: error }) : error;
  } catch (unreadable) {
    const reason = explainError(unreadable, path);
    return reason instanceof UserError ? reason : error;
  }
}
