import type { Finding } from '../../shared/findings.ts';
import type { CopySource } from '../copy/copy-source.ts';
import type { Cells } from '../copy/tab-separated.ts';

const HEAD = ['Severity', 'Kind', 'Kernel', 'Buffer', 'Launch', 'Lines', 'Count', 'Message'];

function cellsOf({ severity, kind, kernel, buffer, variable, launch, locations, count, message }: Finding): Cells {
  const lines = locations.map(({ line }) => line).join(' ');
  return [severity, kind, kernel, buffer ?? variable, launch, lines, count, message].map((cell) => String(cell ?? ''));
}

/** For a list with an item for each finding. */
export function findingsSource(findings: readonly Finding[]): CopySource {
  return {
    row(target) {
      const items = [...(target.closest('ul')?.children ?? [])];
      return { head: [], rows: findings.filter((_, index) => items[index]?.contains(target)).map(cellsOf) };
    },
    all: () => ({ head: [HEAD], rows: findings.map(cellsOf) }),
  };
}
