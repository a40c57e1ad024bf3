import { formatDuration } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';

export function describeProfile({ id, madeAt, backends }: Profile): string {
  const names = [...new Set(backends.map(({ backend }) => backend))].join(' and ');
  const edits = backends.some(({ edited }) => edited) ? ', with edits' : '';
  return `${id}: ${names}${edits}, ${new Date(madeAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}`;
}

export function formatTime(ns: number | null, otherwise = 'not measured'): string {
  return ns === null ? otherwise : formatDuration(ns);
}
