import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CheckReport } from '../../shared/findings.ts';
import { gatherFindings } from '../analysis/findings/gather.ts';
import { layoutsInForce } from './check-layouts.ts';
import { findSuppressionsFile, readSuppressions } from './check-suppressions.ts';
import type { Workspace } from './handlers.ts';

export interface CheckRequest {
  readonly trace: string;
  /** A file whose layouts replace the stored ones of the same name. */
  readonly layout?: string;
  readonly suppressions?: string;
}

export function checkTrace(workspace: Workspace, request: CheckRequest): Promise<CheckReport> {
  return workspace.traces.use(request.trace, async (catalog) => {
    const { trace } = catalog;
    const layouts = layoutsInForce(trace, request.layout);
    const file = request.suppressions ?? findSuppressionsFile(trace);
    const suppressions = request.suppressions !== undefined || existsSync(file) ? readSuppressions(file) : [];
    const report = await gatherFindings(catalog, { layouts, suppressions }, workspace);
    return { ...report, suppressionsFile: resolve(file) };
  });
}
