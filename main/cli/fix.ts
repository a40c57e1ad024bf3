import type { Command } from 'commander';
import { gapsIn } from '../../shared/coverage.ts';
import { describeCallPlace, headlineOfFix, type AppliedFix, type Fix, type FixReport } from '../../shared/fixes.ts';
import { plural } from '../../shared/format.ts';
import { applyFixes } from '../engine/fix/apply.ts';
import { fixTrace, type FixRequest } from '../engine/fix/fix.ts';
import { describeUnchecked, findingHeading, withCheckOptions } from './check.ts';
import { COULD_NOT, print, printJson } from './output.ts';
import { noteIfReadOnly } from './replay-options.ts';
import { verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = Omit<FixRequest, 'trace'> & VerdictOptions & { readonly apply?: true | string; readonly json?: true };

const indented = (text: string): string => text.replace(/^/gm, '  ');

function describeFix(fix: Fix): string {
  const { findings, change, proof, patch, calls, run } = fix;
  const isOffered = patch !== null || calls.length > 0;
  return [
    ...findings.map(findingHeading),
    indented(isOffered ? `${headlineOfFix(fix)}. ${change}` : change),
    // Not indented, so that `patch` takes it.
    ...(patch === null ? [] : [patch.replace(/\r$/gm, '').trimEnd()]),
    ...calls.map((call) => indented(`${describeCallPlace(call)}\n${indented(call.code)}`)),
    ...(isOffered ? [indented(run === null ? proof : `${proof} It is kept as run ${run}.`)] : []),
  ].join('\n');
}

function describeApplied({ shader, file, problem }: AppliedFix): string {
  return file === null
    ? `The fix of ${shader} was not applied: ${problem}.`
    : `Applied the fix of ${shader} to ${file}.`;
}

function summarize(report: FixReport): string {
  const proven = report.fixes.filter((fix) => fix.proven).length;
  const open = report.fixes.flatMap((fix) => (fix.proven ? [] : fix.findings)).length;
  const gaps = gapsIn(report);
  const parts = [
    report.fixes.length > 0
      ? plural(proven, 'proven fix', 'proven fixes')
      : `Nothing to fix${gaps.length > 0 ? ' in what was checked' : ''}`,
    ...(open > 0 ? [`${plural(open, 'finding')} without one`] : []),
    ...gaps,
  ];
  return `${parts.join('; ')}.`;
}

export function registerFix(program: Command): void {
  const command = program
    .command('fix')
    .description("propose a fix for each of a trace's findings, and prove it")
    .argument('<trace>')
    .option('--apply [file]', 'write proven fixes into the file that has the recorded shader');
  withCheckOptions(command).action((trace: string, { json, apply, allowUnchecked, ...settings }: Flags) =>
    inWorkspace(async (workspace) => {
      const report = await fixTrace(workspace, { trace, ...settings });
      const applied = apply ? await applyFixes(workspace, trace, report.fixes, apply === true ? undefined : apply) : [];
      const couldNot = applied.some(({ file }) => file === null) || (report.mended === null && report.launches === 0);
      process.exitCode = couldNot ? COULD_NOT : verdictStatus(report.mended, { allowUnchecked });
      const hasCalls = apply && report.fixes.some(({ proven, calls }) => proven && calls.length > 0);
      const paragraphs = [
        ...report.fixes.map(describeFix),
        ...describeUnchecked(report.unchecked),
        ...applied.map(describeApplied),
        ...(hasCalls ? ["The program's own calls are for you to add."] : []),
        summarize(report),
      ];
      if (json) printJson({ ...report, applied });
      else print(paragraphs.join('\n\n'));
      if (report.fixes.some(({ proven }) => proven)) await noteIfReadOnly(workspace, trace);
    }),
  );
}
