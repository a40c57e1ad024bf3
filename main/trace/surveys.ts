/** Questions about a whole run, each of which scans a table. */
import type { Range } from '../../shared/ranges.ts';
import type { Trace } from './trace.ts';

export interface BufferBinding extends Range {
  readonly buffer: number;
  readonly kernel: number;
  readonly group: number;
  readonly binding: number;
}

/** Every way in which a kernel used a buffer. */
export function listBufferBindings(trace: Trace, run: number): BufferBinding[] {
  return trace
    .sql<BufferBinding>(
      `SELECT resource AS buffer, kernel, group_index AS "group", binding, offset, size
       FROM (SELECT DISTINCT kernel, binding_set FROM commands WHERE run = ?) CROSS JOIN bindings USING (binding_set)
       WHERE name IS NOT NULL AND offset IS NOT NULL`,
    )
    .all(run);
}

export interface ScopeCall {
  readonly timeNs: number;
  /** Null for a pop. */
  readonly filter: string | null;
}

/** The program's pushes and pops of error scopes, in order. */
export function listScopeCalls(trace: Trace, run: number, push: string, pop: string): ScopeCall[] {
  return trace
    .sql<ScopeCall>(
      `SELECT time_ns AS timeNs, args ->> '$[0]' AS filter FROM calls
       WHERE run = ? AND name IN (?, ?) AND error IS NULL ORDER BY seq`,
    )
    .all(run, push, pop);
}

/** The sites that made more calls of these names than launches, each with how many more. */
export function countUnsubmitted(
  trace: Trace,
  run: number,
  names: readonly string[],
): { site: number | null; count: number }[] {
  return trace
    .sql<{ site: number | null; count: number }>(
      `SELECT site, sum(n) AS count FROM (
         SELECT site, 1 AS n FROM calls WHERE run = @run AND name IN (SELECT value FROM json_each(@names))
         UNION ALL SELECT site, -1 FROM commands WHERE run = @run AND launch IS NOT NULL)
       GROUP BY site HAVING count > 0`,
    )
    .all({ run, names: JSON.stringify(names) });
}
