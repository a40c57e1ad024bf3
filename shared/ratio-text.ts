/** How the terminal and the app word a profile's ratios. */
import type { Ratio } from './profile.ts';

export function nameOfVariant({ backend, edited }: Ratio['of']): string {
  return edited ? `${backend}, edited` : backend;
}

export function titleOfRatio({ of, to }: Ratio): string {
  if (of.backend === to.backend) return `The edit, on ${of.backend}`;
  return `${of.backend} against ${to.backend}${of.edited ? ', edited' : ''}`;
}

export function describeRatio({ of, to, ratio, withinNoise }: Ratio): string {
  if (withinNoise) return 'no measurable difference';
  const winner = ratio > 1 ? to : of;
  const name = of.backend === to.backend ? (winner.edited ? 'the edit' : 'the original') : winner.backend;
  return `${name} is ${Math.max(ratio, 1 / ratio).toFixed(2)}x faster`;
}
