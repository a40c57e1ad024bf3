import { FINDING_FIELDS, foldCase, parseFilter } from '../../shared/filter.ts';
import type { Finding } from '../../shared/findings.ts';

export function filterFindings<F extends Finding>(findings: readonly F[], filter: string): F[] {
  const terms = parseFilter(filter, FINDING_FIELDS);
  return findings.filter((finding) => {
    const texts = { ...finding, buffer: `${finding.buffer ?? ''} ${finding.variable ?? ''}` };
    return terms.every(({ fields, text }) => fields.some((field) => foldCase(texts[field] ?? '').includes(text)));
  });
}
