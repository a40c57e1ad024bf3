/** Findings that the user knows of and has accepted. */
import { z } from 'zod';
import { FINDING_KINDS, type FindingScope } from '../../../shared/findings.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';

export const suppression = z.strictObject({
  // Any word, so that a file shared with a later version still reads. One that names no kind is remarked as unused.
  kind: z.string().min(1),
  kernel: z.string().nullish(),
  buffer: z.string().nullish(),
  variable: z.string().nullish(),
  message: z.string().min(1).nullish(),
  reason: z.string('every entry needs a reason').trim().min(1, 'every entry needs a reason'),
});

export type SuppressionEntry = z.infer<typeof suppression>;
export type Suppression = SuppressionEntry & { readonly file: string };

const NAMES = ['kernel', 'buffer', 'variable'] as const;

/** A `*` in the pattern stands for any text. */
function contains(text: string, pattern: string): boolean {
  let from = 0;
  return pattern.split('*').every((part) => {
    const at = text.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

/** Writing a message costs time, so it is asked for only when all else matches. */
export function suppresses(entry: Suppression, subject: Omit<FindingScope, 'message'>, message: () => string): boolean {
  // A label stands for every kernel that has it.
  const names = entry.kernel === labelOfKernel(subject.kernel ?? '') ? { ...subject, kernel: entry.kernel } : subject;
  if (entry.kind !== subject.kind || NAMES.some((key) => (entry[key] ?? names[key]) !== names[key])) return false;
  return !entry.message || contains(message(), entry.message);
}

/** In quotes where a stray space would not show. */
function shown(name: string): string {
  return /\s/.test(name) ? `"${name}"` : name;
}

export function describeUnused(entry: Suppression): string {
  const names = NAMES.flatMap((key) => {
    const name = entry[key];
    return name === '' ? `no ${key}` : name ? `${key} ${shown(name)}` : [];
  });
  const parts = [shown(entry.kind), ...names, ...(entry.message ? [`message "${entry.message}"`] : [])];
  const isKnown = FINDING_KINDS.some((kind) => kind === entry.kind);
  const hint = isKnown ? '' : ` Its kind is none of ${FINDING_KINDS.join(', ')}.`;
  return `The suppression of ${parts.join(', ')} matches no finding.${hint}`;
}
