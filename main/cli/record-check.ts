/** `record --check`: one command, and one exit status, for a CI job. */
import type { Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import type { CheckReport } from '../../shared/findings.ts';
import { checkRecording, requireGateFiles, type GateRequest } from '../engine/check/gate.ts';
import { checkStatus, describeReport } from './check.ts';
import { print } from './output.ts';
import type { VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

export interface CheckFlags extends GateRequest, VerdictOptions {
  readonly check?: true;
  readonly json?: true;
}

const ONLY_FOR_CHECK = ['layout', 'suppressions', 'full', 'screen', 'seconds', 'workLimit', 'sarif'];

/** Before the program runs, which may take long. */
export function requireCheckFlags(parser: Command): void {
  const flags = parser.opts<CheckFlags>();
  if (flags.check) return requireGateFiles(flags);
  const stray = parser.options.find((option) => {
    const name = option.attributeName();
    return ONLY_FOR_CHECK.includes(name) && parser.getOptionValueSource(name) === 'cli';
  });
  if (stray) throw new UserError(`${stray.long} goes with --check.`);
}

/** Sets the exit status. A program that failed keeps its own, so that no finding, or lack of one, hides that. */
export async function checkIfAsked(
  trace: string,
  programStatus: number,
  flags: CheckFlags,
): Promise<(CheckReport & { programStatus: number }) | undefined> {
  process.exitCode = programStatus;
  if (!flags.check) return undefined;
  const report = await inWorkspace((workspace) => checkRecording(workspace, trace, flags));
  process.exitCode = programStatus || checkStatus(report, flags);
  if (!flags.json) print(describeReport(report));
  if (programStatus !== 0) console.error(`The program failed, with status ${programStatus}.`);
  return { ...report, programStatus };
}
