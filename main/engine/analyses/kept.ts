/** Gives the report that the trace keeps, as long as nothing that it depends on has changed. */
import { statSync } from 'node:fs';
import packageJson from '../../../package.json' with { type: 'json' };
import { UserError } from '../../../shared/errors.ts';
import { faithfulReplays } from '../../analysis/buffers/moments.ts';
import type { CheckSettings, Gathered } from '../../analysis/findings/gather.ts';
import { builtScript } from '../../host/paths.ts';
import { findCheck, keepCheck } from '../../trace/checks.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Trace } from '../../trace/trace.ts';

/** `never` neither reads nor keeps a report, and `renew` replaces the kept one. */
export type Keeping = 'never' | 'reuse' | 'renew';

export async function keptOrNew(
  trace: Trace,
  { run, layouts, suppressions, full, keeping }: CheckSettings & { readonly keeping: Keeping },
  check: () => Promise<Gathered>,
): Promise<Gathered> {
  if (keeping === 'never') return check();
  // A checkout's version stays the same from one build to the next.
  const build = [packageJson.version, statSync(builtScript('analysis.worker')).mtimeMs];
  const recording = getRun(trace, RECORDING);
  const standIns = recording.withoutContents > 0 ? faithfulReplays(trace).map(({ id }) => id) : [];
  const basis = JSON.stringify([build, recording, getRun(trace, run), standIns, layouts, suppressions]);
  const kept = keeping === 'reuse' ? findCheck<Gathered>(trace, run, basis) : undefined;
  if (kept && (kept.full || !full)) return kept;
  const report = await check();
  try {
    keepCheck(trace, run, basis, report);
  } catch (error) {
    // A full disk is no reason to withhold the report.
    if (!(error instanceof UserError)) throw error;
  }
  return report;
}
