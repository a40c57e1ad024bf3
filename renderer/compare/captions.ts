import type { Divergence } from '../../shared/comparison.ts';
import type { Side } from './alignment.ts';

export type Captions = Readonly<Record<Side, string>>;

export function captionsAround(divergence: Divergence, names: Captions, when: 'before' | 'after'): Captions {
  const caption = (name: string, launch: number | null): string =>
    launch === null ? name : `${name} ${when} launch ${launch}`;
  return { left: caption(names.left, divergence.launch), right: caption(names.right, divergence.rightLaunch) };
}
