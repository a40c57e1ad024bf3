import { stringify } from 'csv-stringify/sync';
import type { Profile } from '../../shared/profile.ts';

/** A label that a spreadsheet would run as a formula gets an apostrophe in front. */
export function csvText(rows: readonly (readonly (string | number | boolean | null)[])[]): string {
  return stringify(rows as unknown[][], { escape_formulas: true, cast: { boolean: String } });
}

export function profileCsv({ kernels, backends }: Profile): string {
  const figures = [
    'launches',
    'medianNs',
    'minNs',
    'lowerQuartileNs',
    'upperQuartileNs',
    'maxNs',
    'totalNs',
    'share',
    'recordedNs',
    'doubt',
  ] as const;
  const rows = kernels.map((kernel) => {
    const {
      adapter,
      math = null,
      verified = false,
    } = backends.find(({ backend, edited }) => backend === kernel.backend && edited === kernel.edited) ?? {};
    return [
      kernel.name,
      kernel.backend,
      kernel.edited,
      adapter?.device ?? '',
      adapter?.software ?? null,
      math,
      verified,
      ...figures.map((key) => kernel[key]),
    ];
  });
  return csvText([['kernel', 'backend', 'edited', 'adapter', 'software', 'math', 'verified', ...figures], ...rows]);
}
