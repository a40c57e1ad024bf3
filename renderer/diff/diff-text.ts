import { formatBytes, formatCount, plural } from '../../shared/format.ts';
import type { DiffSummary } from '../../shared/model.ts';

/** Never says "unchanged" of bytes that were not compared. */
export function describeChanges(summary: DiffSummary, size: number, unit: 'value' | 'byte'): string {
  const { changedValues, totalValues, changedPaddingBytes, missingBytes } = summary;
  if (missingBytes > 0 && missingBytes >= size) return 'Not compared: contents are missing';

  const padding = changedPaddingBytes > 0 ? `, and ${plural(changedPaddingBytes, 'byte')} of padding` : '';
  if (missingBytes === 0) return `${formatCount(changedValues)} of ${plural(totalValues, unit)} changed${padding}`;
  const changes = changedValues > 0 || padding ? `At least ${plural(changedValues, unit)} changed${padding}; ` : '';
  return `${changes}${formatBytes(missingBytes)} missing and not compared`;
}
