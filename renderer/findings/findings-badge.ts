import type { CheckReport, Severity } from '../../shared/findings.ts';
import { formatCount } from '../../shared/format.ts';

/** Only a check that examined everything and found nothing has none. */
export function findingsBadge(report: CheckReport | undefined): { text: string; level: Severity } | undefined {
  if (!report) return { text: 'unchecked', level: 'warning' };
  const [worst] = report.findings;
  const count = formatCount(report.findings.length);
  if (report.passed === null) return { text: worst ? `${count}, partial` : 'partial', level: 'warning' };
  return worst && { text: count, level: worst.severity };
}
