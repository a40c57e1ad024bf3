/** The check that follows a recording at once. */
import { writeFile } from 'node:fs/promises';
import type { CheckReport } from '../../../shared/findings.ts';
import { RECORDING } from '../../../shared/model.ts';
import { UserError } from '../../../shared/errors.ts';
import { sarifText } from '../../formats/sarif.ts';
import { discardOutput, isSameFile, openOutput, writeNewFile } from '../../recording/output-file.ts';
import type { Workspace } from '../handlers.ts';
import { checkTrace, type CheckRequest } from './check.ts';
import { readLayouts } from './layouts.ts';
import { readSuppressions } from './suppressions.ts';

export interface GateRequest extends Omit<CheckRequest, 'trace' | 'run' | 'keeping' | 'recorded'> {
  /** The trace's path, if it is given. */
  readonly output?: string;
  /** Where to write the findings too. */
  readonly sarif?: string;
  readonly force?: boolean;
}

/** Throws what would otherwise be thrown only once the program has run. */
export function requireGateFiles({ layout, suppressions, output, sarif, force = false }: GateRequest): void {
  if (layout !== undefined) readLayouts(layout);
  if (suppressions !== undefined) readSuppressions(suppressions);
  if (sarif === undefined) return;
  if (output !== undefined && isSameFile(sarif, output))
    throw new UserError('The findings cannot replace their trace.');
  discardOutput(openOutput({ path: sarif, replace: force }));
}

export async function checkRecording(workspace: Workspace, trace: string, request: GateRequest): Promise<CheckReport> {
  const { layout, suppressions, full, screen, seconds, workLimit, sarif, force = false } = request;
  const settings = { layout, suppressions, full, screen, seconds, workLimit };
  const report = await checkTrace(workspace, { ...settings, trace, run: RECORDING });
  if (sarif !== undefined)
    await writeNewFile(sarif, force, (file) => writeFile(file, sarifText(report, trace, process.cwd())));
  return report;
}
