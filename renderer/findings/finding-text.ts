import type { Finding } from '../../shared/findings.ts';

/** Such as "of args in sort_stage"; empty for a finding about neither a buffer nor a kernel. */
export function subjectOf({ buffer, variable, kernel }: Finding): string {
  const memory = buffer ?? variable;
  return [memory !== null && `of ${memory}`, kernel !== null && `in ${kernel}`].filter(Boolean).join(' ');
}

/** A sync after every launch would change the result, so comparing with one shows what the fault does. */
export function isHiddenBySync({ kind }: Finding): boolean {
  return kind === 'overwritten-upload';
}
