import type { ThreadRef } from './findings.ts';
import type { Grid } from './model.ts';

/** Without the last axes that have one value; where the extent is not known, without trailing zeros. */
export function formatCoordinates(at: Grid, extent?: Grid): string {
  const last = extent ? extent.findLastIndex((length) => length > 1) : at.findLastIndex(Boolean);
  const shown = at.slice(0, Math.max(1, last + 1));
  return shown.length > 1 ? `(${shown.join(', ')})` : String(shown[0]);
}

export function describeThread({ workgroup, local }: ThreadRef): string {
  return `Thread ${formatCoordinates(local)} of workgroup ${formatCoordinates(workgroup)}`;
}

export function coordinatesOf(index: number, [x, y]: Grid): Grid {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
}

export function perAxis(value: (axis: 0 | 1 | 2) => number): Grid {
  return [value(0), value(1), value(2)];
}
