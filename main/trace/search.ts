/** Finds the launches and the buffers that a filter names. Text matches in part, whatever its case. */
import { foldCase, parseFilter, type BUFFER_FIELDS, type LAUNCH_FIELDS } from '../../shared/filter.ts';
import type { Api } from './api.ts';
import type { Catalog } from './catalog.ts';
import { kernelNames } from './kernel-names.ts';
import type { Trace } from './trace.ts';
import { defineVariableNames } from './variable-names.ts';

/** SQL that is true of a row, given the parameter that holds a term's text. */
type Condition = (text: string) => string;

const holds = (column: string, text: string): string => `instr(fold_case(${column}), ${text})`;
const isNamed: Condition = (text) => `(${holds('coalesce(variable_name(id), label)', text)} OR '#' || id = ${text})`;

const LAUNCH_CONDITIONS: Record<(typeof LAUNCH_FIELDS)[number], Condition> = {
  kernel: (text) => `kernel IN (SELECT id FROM kernels WHERE ${holds('kernel_name(id, name)', text)})`,
  buffer: (text) => `binding_set IN (SELECT binding_set FROM bindings JOIN objects ON id = resource
    WHERE ${isNamed(text)} OR ${holds('name', text)})`,
  status: (text) => `instr(status, ${text})`,
  // Most launches have no group, and looking for the word is far quicker than parsing their JSON.
  group: (text) => `(instr(operation, 'debugGroups')
    AND EXISTS (SELECT 1 FROM json_each(operation, '$.debugGroups') WHERE ${holds('value', text)}))`,
};

function bufferConditions({ bufferUsages }: Api): Record<(typeof BUFFER_FIELDS)[number], Condition> {
  return {
    label: isNamed,
    usage: (text) =>
      Object.entries(bufferUsages)
        .map(([name, flag]) => `(instr('${foldCase(name)}', ${text}) AND (descriptor ->> 'usage') & ${flag})`)
        .join(' OR ') || 'false',
  };
}

function compile<Field extends string>(
  trace: Trace,
  filter: string,
  conditions: Record<Field, Condition>,
): { where: string; texts: Record<string, string> } {
  // SQLite's own `lower` knows only ASCII.
  trace.define('fold_case', (text: unknown) => (typeof text === 'string' ? foldCase(text) : null));
  const terms = parseFilter(filter, Object.keys(conditions) as Field[]);
  const clauses = terms.map(({ fields }, n) => fields.map((field) => conditions[field](`@text${n}`)).join(' OR '));
  return {
    where: clauses.map((clause) => `AND (${clause})`).join(' '),
    texts: Object.fromEntries(terms.map(({ text }, n) => [`text${n}`, text])),
  };
}

/** Among the launches from `start` up to `end`. */
export function matchLaunches(trace: Trace, run: number, filter: string, start: number, end: number): number[] {
  kernelNames(trace);
  defineVariableNames(trace);
  const { where, texts } = compile(trace, filter, LAUNCH_CONDITIONS);
  return trace
    .sql<number>(
      `SELECT launch FROM commands WHERE run = @run AND launch >= @start AND launch < @end ${where} ORDER BY launch`,
    )
    .pluck()
    .all({ run, start, end, ...texts });
}

/** Their ids. */
export function matchBuffers({ trace, api }: Catalog, filter: string): number[] {
  defineVariableNames(trace);
  const { where, texts } = compile(trace, filter, bufferConditions(api));
  return trace.sql<number>(`SELECT id FROM objects WHERE kind = 'buffer' ${where} ORDER BY id`).pluck().all(texts);
}
