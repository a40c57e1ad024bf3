import { formatDuration } from '../../shared/format.ts';
import type { Profile, Ratio } from '../../shared/profile.ts';
import type { Variant } from './variants.ts';

export function nameOfVariant({ backend, edited }: Variant): string {
  return edited ? `${backend}, edited` : backend;
}

export function describeProfile({ id, madeAt, backends }: Profile): string {
  const names = [...new Set(backends.map(({ backend }) => backend))].join(' and ');
  const edits = backends.some(({ edited }) => edited) ? ', with edits' : '';
  return `${id}: ${names}${edits}, ${new Date(madeAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}`;
}

export function titleOfRatio({ of, to }: Ratio): string {
  if (of.backend === to.backend) return `The edit, on ${of.backend}`;
  return `${of.edited ? 'Edited: ' : ''}${of.backend} against ${to.backend}`;
}

export function describeRatio({ of, to, ratio, withinNoise }: Ratio): string {
  if (withinNoise) return 'no difference';
  const factor = `${Math.max(ratio, 1 / ratio).toFixed(2)}×`;
  if (of.backend !== to.backend) return `${(ratio > 1 ? to : of).backend} ${factor} faster`;
  return `${factor} ${(ratio > 1 ? to : of).edited ? 'faster' : 'slower'}`;
}

export function formatTime(ns: number | null, otherwise = 'not measured'): string {
  return ns === null ? otherwise : formatDuration(ns);
}
