import type { TraceSummary } from '../../shared/model.ts';

/** A new recording at the same path is another trace. Ends in the path. */
export function identityOf({ path, runs }: TraceSummary): string {
  return `${runs[0]?.startedAt} ${path}`;
}
