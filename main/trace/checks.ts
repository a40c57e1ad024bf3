/** The window's reports, so that opening a trace again does not check it again. */
import { xxh3 } from '@node-rs/xxhash';
import type { Trace } from './trace.ts';

/** Of the report too, so that a damaged one is never shown. */
const hashOf = (basis: string, report: string): string => xxh3.xxh128(basis + report).toString(36);

/** `basis` is all that a report depends on besides the run. */
export function findCheck<Report>(trace: Trace, run: number, basis: string): Report | undefined {
  const row = trace.sql<{ hash: string; report: string }>('SELECT hash, report FROM checks WHERE run = ?').get(run);
  return row?.hash === hashOf(basis, row?.report ?? '') ? (JSON.parse(row.report) as Report) : undefined;
}

/** To look at a trace must not migrate it, so an older one keeps none. */
export function keepCheck(trace: Trace, run: number, basis: string, report: unknown): void {
  if (trace.readOnly || trace.isOlder) return;
  const text = JSON.stringify(report);
  const insert = 'INSERT OR REPLACE INTO checks SELECT id, ?, ? FROM runs WHERE id = ?';
  trace.write(() => trace.sql(insert).run(hashOf(basis, text), text, run));
}
