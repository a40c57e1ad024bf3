import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ScreenMode } from '../../../shared/checked.ts';
import type { CheckReport, Finding } from '../../../shared/findings.ts';
import { effortOf } from '../analyses/seconds.ts';
import { runAnalysis } from '../analyses/tasks.ts';
import type { Effort } from '../../analysis/execution/sampling.ts';
import type { Keeping } from '../analyses/kept.ts';
import { layoutsInForce } from './layouts.ts';
import { withScreen } from '../analyses/screen.ts';
import { findSuppressionsFiles, readSuppressions } from './suppressions.ts';
import type { Workspace } from '../handlers.ts';

export interface CheckRequest extends Partial<Effort> {
  readonly trace: string;
  readonly run: number;
  /** A file whose layouts replace the stored ones of the same name. */
  readonly layout?: string;
  readonly suppressions?: string;
  readonly screen?: ScreenMode;
  readonly keeping?: Keeping;
  readonly recorded?: readonly Finding[];
}

export function checkTrace(workspace: Workspace, request: CheckRequest): Promise<CheckReport> {
  return workspace.traces.use(request.trace, async ({ trace }) => {
    const { run, keeping = 'never' } = request;
    const layouts = layoutsInForce(trace, request.layout);
    const named = request.suppressions;
    const files = named === undefined ? findSuppressionsFiles(trace) : ([named] as const);
    const suppressions = files.filter((file) => file === named || existsSync(file)).flatMap(readSuppressions);
    const settings = { path: trace.path, file: trace.file, run, layouts, suppressions, ...effortOf(request) };
    const report = await withScreen(workspace, request.screen, (job, screen, needs) =>
      runAnalysis(job, 'check', { ...settings, screen, keeping, recorded: request.recorded }, needs),
    );
    return { ...report, suppressionsFile: resolve(files[0]) };
  });
}
