/** Findings that the user knows of and has accepted. */
import { z } from 'zod';
import type { Finding } from '../../../shared/findings.ts';

export const suppression = z.strictObject({
  // Any word, so that a file shared with a later version still reads. One that names no kind is remarked as unused.
  kind: z.string().min(1),
  kernel: z.string().min(1).nullish(),
  buffer: z.string().min(1).nullish(),
  variable: z.string().min(1).nullish(),
  reason: z.string('every entry needs a reason').trim().min(1, 'every entry needs a reason'),
});

export type Suppression = z.infer<typeof suppression>;

const SCOPES = ['kernel', 'buffer', 'variable'] as const;

export function suppresses(entry: Suppression, finding: Pick<Finding, 'kind' | (typeof SCOPES)[number]>): boolean {
  return entry.kind === finding.kind && SCOPES.every((scope) => (entry[scope] ?? finding[scope]) === finding[scope]);
}

export function describeSuppression(entry: Suppression): string {
  return [entry.kind, ...SCOPES.flatMap((scope) => (entry[scope] ? `${scope} ${entry[scope]}` : []))].join(', ');
}
