import type { Finding, ThreadRef } from '../../shared/findings.ts';
import type { DebugTarget } from '../trace/debug-target.ts';

/** Stops one of a finding's threads at what it does wrong. The workgroups run in turn, as they did in the check. */
export function debugTargetOf(finding: Finding, { workgroup, local }: ThreadRef, line?: number): DebugTarget | null {
  const { launch, kind, race, variable, locations } = finding;
  const named = line ?? race?.accesses[1].line ?? locations[0]?.line;
  const at = locations.find((location) => location.line === named)?.generated?.line ?? named;
  const outOfBounds = kind === 'out-of-bounds' ? (variable ?? undefined) : undefined;
  if (launch === null) return null;
  return {
    launch,
    thread: { workgroup, local },
    inTurn: true,
    at: at === undefined ? 0 : { line: at, element: race?.element, outOfBounds },
  };
}
