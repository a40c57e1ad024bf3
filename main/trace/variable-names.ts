/** What to call a buffer or a texture that the program gave no label: the variable that its kernels know it by. */
import type { Trace } from './trace.ts';

/** A program that makes a bind group for each launch has millions, and opening its trace must not wait for them. */
const MOST_BINDING_SETS = 50_000;

/** An edited shader may call its variables anything, and must not rename the recording's buffers. */
const EDITED_SETS = `SELECT sets.value FROM runs, json_each(replay, '$.edits') AS edit,
  json_each(edit.value, '$.bindingSets') AS sets`;

/** The variables that write it come first: a pooled buffer is one kernel's result, and the next one's `a` or `b`. */
const VARIABLES = `SELECT resource, name FROM (
    SELECT resource, name, max(kernel_access != 'read') AS writes, min(binding_set) AS first_set, min(binding) AS slot
    FROM bindings WHERE binding_set <= ${MOST_BINDING_SETS} AND name != '' AND binding_set NOT IN (${EDITED_SETS})
    GROUP BY resource, name
  ) JOIN objects ON id = resource WHERE label = '' ORDER BY writes DESC, first_set, slot`;

const known = new WeakMap<Trace, ReadonlyMap<number, string>>();

function findNames(trace: Trace): Map<number, string> {
  const variables = new Map<number, string[]>();
  for (const { resource, name } of trace.sql<{ resource: number; name: string }>(VARIABLES).all())
    if (!variables.get(resource)?.push(name)) variables.set(resource, [name]);
  if (variables.size === 0) return new Map();

  const labels = trace.sql<string>("SELECT DISTINCT label FROM objects WHERE kind IN ('buffer', 'texture')");
  const bearers = new Map<string, number>();
  for (const name of [labels.pluck().all(), ...variables.values()].flat())
    bearers.set(name, (bearers.get(name) ?? 0) + 1);
  return new Map(
    Array.from(variables, ([id, [name = '', ...others]]) => [
      id,
      others.length === 0 && bearers.get(name) === 1 ? name : `${name} #${id}`,
    ]),
  );
}

/** By id. Each names one object: the id is added, as in `result #19`, unless variable and object have only each other. */
export function variableNames(trace: Trace): ReadonlyMap<number, string> {
  const names = known.get(trace) ?? findNames(trace);
  known.set(trace, names);
  return names;
}

/** Gives them to the trace's SQL, as `variable_name(id)`. */
export function defineVariableNames(trace: Trace): void {
  const names = variableNames(trace);
  trace.define('variable_name', (id: number) => names.get(id) ?? null);
}
