import type { ParsedRequest } from '../../shared/api.ts';
import type { Moment, ObjectRef } from '../../shared/model.ts';
import type { Range } from '../../shared/ranges.ts';
import type { Typed } from '../trace/decoding.ts';
import { RECORDING_RUN } from '../trace/opened-trace.svelte.ts';

export type Subject = ParsedRequest<'export'>['subject'];
export type Format = Subject['format'];

export interface BufferAtMoment {
  readonly buffer: ObjectRef;
  readonly moment: Moment;
  /** How the launch at that moment binds it. */
  readonly bound?: { readonly typed: Typed; readonly range: Range };
}

export const FORMATS: Readonly<
  Record<Format, { readonly title: string; readonly detail: string; readonly ending: string }>
> = {
  perfetto: { title: 'Timeline', detail: 'trace events that Perfetto opens', ending: 'perfetto.json' },
  sarif: { title: 'Findings', detail: 'SARIF, checked as fully as those shown', ending: 'sarif' },
  'profile-csv': { title: 'Profile', detail: 'CSV of the shown profile', ending: 'profile.csv' },
  npy: { title: 'Buffer as .npy', detail: 'for NumPy', ending: 'npy' },
  csv: { title: 'Buffer as CSV', detail: 'a row for each element', ending: 'csv' },
  raw: { title: 'Buffer as raw bytes', detail: 'padding included', ending: 'bin' },
};

export function isBufferFormat(format: Format): format is 'npy' | 'csv' | 'raw' {
  return format === 'npy' || format === 'csv' || format === 'raw';
}

/** Beside the trace, and different for each run and moment. Nothing in a label may name a folder. */
export function suggestPath(trace: string, format: Format, run: number, shown: BufferAtMoment | undefined): string {
  const words = [trace.replace(/\.ktrace$/, '')];
  if (run !== RECORDING_RUN && (format === 'perfetto' || isBufferFormat(format))) words.push(`run-${run}`);
  if (shown && isBufferFormat(format)) {
    const { buffer, moment } = shown;
    words.push(buffer.label.replace(/[^\p{L}\p{N}_-]+/gu, '-') || String(buffer.id));
    if ('launch' in moment) words.push(`${moment.at}-${moment.launch}`);
  }
  return `${words.join('-')}.${FORMATS[format].ending}`;
}
