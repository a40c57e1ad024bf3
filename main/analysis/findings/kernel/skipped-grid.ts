import { formatCount } from '../../../../shared/format.ts';
import { MOST_WORKGROUPS } from '../../../simulator/resources.ts';
import type { Examined } from './examined.ts';

export function reportSkippedGrid(examined: Examined): void {
  const { skippedGrid } = examined.run.setup;
  if (!skippedGrid) return;
  const message =
    `An indirect launch asks for ${skippedGrid.map(formatCount).join(' x ')} workgroups, and the limit is ` +
    `${formatCount(MOST_WORKGROUPS)} along each axis. WebGPU skips it and raises no error. Spread them over two axes.`;
  examined.report({
    kind: 'validation-error',
    severity: 'error',
    memory: null,
    variable: null,
    spans: [],
    example: () => ({ message }),
  });
}
