import { formatCount } from '../../../../shared/format.ts';
import type { Examined } from './examined.ts';

export function reportSkippedGrid(examined: Examined): void {
  const { skipped } = examined.run.setup;
  if (!skipped) return;
  const { title, mostIndirectWorkgroups } = skipped.by;
  const message =
    `An indirect launch asks for ${skipped.grid.map(formatCount).join(' x ')} workgroups, and the limit is ` +
    `${formatCount(mostIndirectWorkgroups)} along each axis. ${title} skips it and raises no error. Spread them over two axes.`;
  examined.report({
    kind: 'validation-error',
    severity: 'error',
    memory: null,
    variable: null,
    spans: [],
    example: () => ({ message }),
  });
}
