/** The host's side of a run: its calls in order, its submits and its errors. */
import type { Json } from '../../shared/json.ts';
import type { ErrorRow, ObjectRef } from '../../shared/model.ts';
import type { Trace } from './trace.ts';

export interface HostCall {
  readonly seq: number;
  readonly timeNs: number;
  readonly durationNs: number | null;
  readonly name: string;
  readonly target: number;
  readonly result: number | null;
  /** Null where they are the descriptor of the resulting object. */
  readonly args: readonly Json[] | null;
  readonly site: number | null;
  readonly error: number | null;
}

export interface Submit {
  readonly number: number;
  readonly device: number;
  /** The recording's `submit` call; for a replay's merged submit, the last of them. */
  readonly call: number;
  readonly timeNs: number;
  readonly durationNs: number;
  readonly firstLaunch: number | null;
  /** Null where a device has only one. */
  readonly queue: number | null;
  readonly site: number | null;
}

export type StoredError = Omit<ErrorRow, 'site'> & { readonly site: number | null };

export function addCall(trace: Trace, run: number, call: HostCall): void {
  const { seq, timeNs, durationNs, name, target, result, args, site, error } = call;
  trace
    .sql('INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)')
    .run(run, seq, timeNs, durationNs, name, target, result, args && JSON.stringify(args), site, error);
}

export function endCall(trace: Trace, run: number, seq: number, timeNs: number): void {
  trace.sql('UPDATE calls SET duration_ns = ? - time_ns WHERE run = ? AND seq = ?').run(timeNs, run, seq);
}

/** A page at a time, so that no lock is held while the caller works. */
export function* callsOf(
  trace: Trace,
  run: number,
): Generator<Pick<HostCall, 'seq' | 'name' | 'timeNs' | 'durationNs' | 'site'>> {
  const page = trace.sql<HostCall>(
    'SELECT seq, name, time_ns AS timeNs, duration_ns AS durationNs, site FROM calls WHERE run = ? AND seq > ? ORDER BY seq LIMIT 4096',
  );
  for (let rows = page.all(run, -1); rows.length > 0; rows = page.all(run, rows.at(-1)?.seq)) yield* rows;
}

export function hasCall(trace: Trace, run: number, name: string): boolean {
  return trace.value('SELECT 1 FROM calls WHERE run = ? AND name = ? LIMIT 1', run, name) !== undefined;
}

export function callTime(trace: Trace, run: number, seq: number): number | undefined {
  return trace.value<number>('SELECT time_ns FROM calls WHERE run = ? AND seq = ?', run, seq);
}

export function addSubmit(trace: Trace, run: number, submit: Submit): void {
  const { number, device, call, timeNs, durationNs, firstLaunch, site, queue } = submit;
  trace
    .sql('INSERT INTO submits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)')
    .run(run, number, device, call, timeNs, durationNs, firstLaunch, site, queue);
}

export function findSubmit(trace: Trace, run: number, number: number | null): Submit | undefined {
  return trace
    .sql<Submit>(
      `SELECT number, device, call, time_ns AS timeNs, duration_ns AS durationNs, first_launch AS firstLaunch, site, queue
       FROM submits WHERE run = ? AND number = ?`,
    )
    .get(run, number);
}

/** The queues that a run submits to, if they are several. */
export function severalQueues(trace: Trace, run: number): ObjectRef[] {
  const known = trace.sql<ObjectRef>("SELECT id, label FROM objects WHERE kind = 'queue' ORDER BY id").all();
  if (known.length < 2) return [];
  const used = known.filter(({ id }) =>
    trace.value('SELECT 1 FROM submits WHERE run = ? AND queue = ? LIMIT 1', run, id),
  );
  return used.length < 2 ? [] : used;
}

export function addError(
  trace: Trace,
  run: number,
  { type, message, call, timeNs, site, launch }: StoredError,
): number {
  const { lastInsertRowid } = trace
    .sql('INSERT INTO errors (run, type, message, call, time_ns, site, launch) VALUES (?, ?, ?, ?, ?, ?, ?)')
    .run(run, type, message, call, timeNs, site, launch);
  return Number(lastInsertRowid);
}

export function linkError(trace: Trace, id: number, launch: number): void {
  trace.sql('UPDATE errors SET launch = coalesce(launch, ?) WHERE id = ?').run(launch, id);
}

export function listErrors(trace: Trace, run: number, start = 0, count = -1): StoredError[] {
  return trace
    .sql<StoredError>(
      'SELECT type, message, call, time_ns AS timeNs, site, launch FROM errors WHERE run = ? ORDER BY id LIMIT ? OFFSET ?',
    )
    .all(run, count, start);
}
