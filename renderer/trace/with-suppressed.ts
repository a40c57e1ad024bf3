import { hasPassed } from '../../shared/coverage.ts';
import { isSameScope, type CheckReport, type Finding, type FindingScope } from '../../shared/findings.ts';

export interface AddedSuppression {
  readonly scope: FindingScope;
  readonly reason: string;
  readonly file: string;
}

/** The report as a check with this entry would give it. */
export function withSuppressed(report: CheckReport, { scope, ...why }: AddedSuppression): CheckReport {
  const isHidden = (finding: Finding): boolean => isSameScope(finding.scope, scope);
  const findings = report.findings.filter((finding) => !isHidden(finding));
  const hidden = report.findings.filter(isHidden).map((finding) => ({ ...finding, ...why }));
  return { ...report, passed: hasPassed(findings, report), findings, suppressed: [...report.suppressed, ...hidden] };
}
