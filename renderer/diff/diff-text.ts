import { formatBytes, formatCount, plural } from '../../shared/format.ts';
import type { DiffSummary } from '../../shared/model.ts';

/** Within a run values change, and between runs they differ. */
export const DIFF_WORDS = {
  moments: { noun: 'change', verb: 'changed' },
  runs: { noun: 'difference', verb: 'differed' },
} as const;

type DiffWords = (typeof DIFF_WORDS)[keyof typeof DIFF_WORDS];

/** Never says "unchanged" of bytes that were not compared. */
export function describeChanges(summary: DiffSummary, size: number, unit: 'value' | 'byte', words: DiffWords): string {
  const { changedValues, totalValues, changedPaddingBytes, missingBytes } = summary;
  if (missingBytes > 0 && missingBytes >= size) return 'Not compared: contents are missing';

  const padding = changedPaddingBytes > 0 ? `, and ${plural(changedPaddingBytes, 'byte')} of padding` : '';
  if (missingBytes === 0)
    return `${formatCount(changedValues)} of ${plural(totalValues, unit)} ${words.verb}${padding}`;
  const changes =
    changedValues > 0 || padding ? `At least ${plural(changedValues, unit)} ${words.verb}${padding}; ` : '';
  return `${changes}${formatBytes(missingBytes)} missing and not compared`;
}
