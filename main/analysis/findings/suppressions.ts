/** Findings that the user knows of and has accepted. */
import { z } from 'zod';
import { FINDING_KINDS, type FindingScope } from '../../../shared/findings.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';
import type { CallSite } from '../../../shared/model.ts';

const written = z.strictObject({
  // Any word, so that a file shared with a later version still reads. One that names no kind is remarked as unused.
  kind: z.string().min(1),
  kernel: z.string().nullish(),
  buffer: z.string().nullish(),
  variable: z.string().nullish(),
  message: z.string().min(1).nullish(),
  file: z.string().min(1).nullish(),
  test: z.string().min(1).nullish(),
  reason: z.string('every entry needs a reason').trim().min(1, 'every entry needs a reason'),
});

export const suppression = written.transform(({ file, ...entry }) => ({ ...entry, ...(file && { caller: file }) }));

export type SuppressionEntry = z.infer<typeof written>;
/** Here `file` is the one that it is written in, and `caller` the one that it matches. */
export type Suppression = z.infer<typeof suppression> & { readonly file: string };

/** Of one occurrence. Each costs time, so it is asked for only when all before it matches. */
export interface Circumstances {
  test(): string | undefined;
  message(): string;
  sites(): readonly CallSite[];
}

const NAMES = ['kernel', 'buffer', 'variable'] as const;

/** A `*` in the pattern stands for any text. An accent may be its own character in either, as macOS writes file names. */
function contains(given: string, pattern: string): boolean {
  const text = given.normalize();
  let from = 0;
  return pattern
    .normalize()
    .split('*')
    .every((part) => {
      const at = text.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
}

/** By whole names of files and folders, so that `a.ts` is not `data.ts`. */
function isUnder(path: string, pattern: string): boolean {
  const delimited = (text: string): string => `/${text.replace(/^\.[\\/]/, '')}/`.replace(/[\\/]+/g, '/');
  // As in a glob, `**/` may be no folder at all.
  return contains(delimited(path), delimited(pattern).replaceAll('**/', '*'));
}

export function suppresses(entry: Suppression, subject: Omit<FindingScope, 'message'>, at: Circumstances): boolean {
  // A label stands for every kernel that has it.
  const names = entry.kernel === labelOfKernel(subject.kernel ?? '') ? { ...subject, kernel: entry.kernel } : subject;
  if (entry.kind !== subject.kind || NAMES.some((key) => (entry[key] ?? names[key]) !== names[key])) return false;
  const { test, message, caller } = entry;
  const name = test ? at.test() : undefined;
  if (test && (name === undefined || !contains(name, test))) return false;
  if (message && !contains(at.message(), message)) return false;
  return !caller || at.sites().some(({ stack }) => stack.some((frame) => isUnder(frame.file, caller)));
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
  const { caller: file, test, message } = entry;
  const patterns = Object.entries({ file, test, message }).flatMap(([key, text]) => (text ? `${key} "${text}"` : []));
  const parts = [shown(entry.kind), ...names, ...patterns];
  const isKnown = FINDING_KINDS.some((kind) => kind === entry.kind);
  const hint = isKnown ? '' : ` Its kind is none of ${FINDING_KINDS.join(', ')}.`;
  return `The suppression of ${parts.join(', ')} matches no finding.${hint}`;
}
