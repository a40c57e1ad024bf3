import type { ParsedRequest } from '../../shared/api.ts';
import type { Moment, ObjectRef } from '../../shared/model.ts';

export type Subject = ParsedRequest<'export'>['subject'];
export type Format = Subject['format'];

export interface BufferAtMoment {
  readonly buffer: ObjectRef;
  readonly moment: Moment;
}

export const FORMATS: Readonly<
  Record<Format, { readonly title: string; readonly detail: string; readonly ending: string }>
> = {
  perfetto: { title: 'Timeline', detail: 'trace events that Perfetto opens', ending: 'perfetto.json' },
  sarif: { title: 'Findings', detail: 'SARIF, from a quick check', ending: 'sarif' },
  'profile-csv': { title: 'Profile', detail: 'CSV of the shown profile', ending: 'profile.csv' },
  npy: { title: 'Buffer as .npy', detail: 'for NumPy', ending: 'npy' },
  csv: { title: 'Buffer as CSV', detail: 'a row for each element', ending: 'csv' },
  raw: { title: 'Buffer as raw bytes', detail: 'padding included', ending: 'bin' },
};

export function isBufferFormat(format: Format): format is 'npy' | 'csv' | 'raw' {
  return format === 'npy' || format === 'csv' || format === 'raw';
}

/** Beside the trace. A label comes from the trace, so nothing in it may name a folder. */
export function suggestPath(trace: string, format: Format, buffer: ObjectRef | undefined): string {
  const name =
    buffer && isBufferFormat(format) ? `-${buffer.label.replace(/[^\p{L}\p{N}_-]+/gu, '-') || buffer.id}` : '';
  return `${trace.replace(/\.ktrace$/, '')}${name}.${FORMATS[format].ending}`;
}
