import type { Command } from 'commander';
import { describePlace, describeSampling, describeScreen } from '../../shared/checked.ts';
import { describeOmission, gapsIn } from '../../shared/coverage.ts';
import { type CheckReport, type Finding, type Severity, type Unchecked } from '../../shared/findings.ts';
import { formatCount, formatFrame, plural } from '../../shared/format.ts';
import type { TestRef } from '../../shared/tests.ts';
import { checkTrace, type CheckRequest } from '../engine/check/check.ts';
import { chosenRun, listChanges, withRunOptions, type RunFlags } from './analysed-run.ts';
import { drawPicture } from './layout-picture.ts';
import { COULD_NOT, print, printJson } from './output.ts';
import { screenOption, secondsOption, workLimitOption } from './replay-options.ts';
import { allowUncheckedOption, verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = Omit<CheckRequest, 'trace' | 'keeping'> & RunFlags & VerdictOptions & { readonly json?: true };

const MOST_LINES = 8;
const MOST_TESTS = 5;
/** Generated shaders can be one line long. */
const LINE_COLUMNS = 160;
const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note'];

export function findingHeading({ severity, kind, kernel, buffer, count }: Finding): string {
  const facts = [
    kernel && `kernel ${kernel}`,
    buffer && `buffer ${buffer}`,
    count > 1 && `${formatCount(count)} times`,
  ];
  const known = facts.filter(Boolean).join(', ');
  return `${severity}: ${kind}${known && ` (${known})`}`;
}

function excerpt({ column, text }: Finding['locations'][number]): string {
  if (text.length <= LINE_COLUMNS) return text;
  const start = Math.max(0, column - LINE_COLUMNS / 2);
  return `${start > 0 ? '…' : ''}${text.slice(start, start + LINE_COLUMNS)}…`;
}

function lineLabel({ line, source }: Finding['locations'][number]): string {
  const named = source === 'generated' ? 'generated WGSL' : source === 'test' ? source : source?.toUpperCase();
  return `${named ?? ''}${String(line).padStart(4)}`;
}

function describeTest({ name, frame }: TestRef): string {
  return `in test "${name}"${frame.line > 0 ? ` at ${formatFrame(frame)}` : frame.file && ` of ${frame.file}`}`;
}

function describeFinding(finding: Finding): string {
  const { message, locations, sites, tests, picture } = finding;
  const lines = locations.slice(0, MOST_LINES).map((at) => `${lineLabel(at)} | ${excerpt(at)}`);
  if (locations.length > MOST_LINES) lines.push(`and ${plural(locations.length - MOST_LINES, 'more line')}`);
  const body = [
    message,
    ...lines,
    ...sites.map(({ role, site }) => `${role} ${formatFrame(site.frame)}`),
    ...tests.slice(0, MOST_TESTS).map(describeTest),
    ...(tests.length > MOST_TESTS ? ['and in more tests, which --json lists'] : []),
    ...(picture ? ['', ...drawPicture(picture)] : []),
  ];
  return [findingHeading(finding), ...body.map((line) => line && `  ${line}`)].join('\n');
}

function summarize(report: CheckReport): string {
  const { findings, suppressed, launches, passed } = report;
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length > 0 ? plural(length, severity) : [];
  });
  const clean = passed ? 'No findings' : 'No findings in what was checked';
  const parts = [
    counts.join(', ') || (launches === 0 ? 'No launch to check' : clean),
    suppressed.length > 0 && `${formatCount(suppressed.length)} suppressed`,
    ...gapsIn(report),
  ];
  return `${parts.filter(Boolean).join('; ')}.`;
}

function list(title: string, items: readonly string[]): string[] {
  return items.length > 0 ? [[title, ...items].join('\n  ')] : [];
}

export function describeUnchecked(unchecked: readonly Unchecked[]): string[] {
  const line = (each: Unchecked): string =>
    `${each.kernel}, ${plural(each.count, 'launch', 'launches')} from ${each.launch}. ${describeOmission(each)}`;
  return list('Unchecked:', unchecked.map(line));
}

/** Without a GPU every launch is checked in one way, and there is nothing to tell apart. */
function describeChecked({ checked, screen }: CheckReport): string[] {
  if (!screen) return [];
  const lines = checked.map(
    (each) =>
      `${each.kernel}, ${plural(each.launches.length, 'launch', 'launches')} from ${each.launches[0]}. ${describePlace(each)}`,
  );
  return list('Checked:', checked.some(({ where }) => where === 'gpu') ? [...lines, describeScreen(screen)] : lines);
}

export function describeReport(report: CheckReport): string {
  return [
    ...report.findings.map(describeFinding),
    ...[...new Set(report.suppressed.map(({ file }) => file))].flatMap((source) =>
      list(
        `Suppressed by ${source}:`,
        report.suppressed.flatMap((finding) =>
          finding.file === source ? `${findingHeading(finding)}: ${finding.reason}` : [],
        ),
      ),
    ),
    ...listChanges(report, findingHeading),
    ...describeChecked(report),
    ...describeUnchecked(report.unchecked),
    ...describeSampling(report.checked),
    ...report.remarks,
    summarize(report),
  ].join('\n\n');
}

export function checkStatus({ passed, launches }: CheckReport, options: VerdictOptions): number {
  return passed === null && launches === 0 ? COULD_NOT : verdictStatus(passed, options);
}

/** Those that `fix` and `record` have too. */
export function withCheckOptions(command: Command): Command {
  return command
    .option('--layout <file>', 'the fields of packed buffers, by label')
    .option('--suppressions <file>', 'accepted findings (default: the nearest kernelscope-suppressions.json)')
    .option('--full', 'run every launch to its end, where a long trace would be sampled')
    .addOption(screenOption())
    .addOption(secondsOption())
    .addOption(workLimitOption())
    .addOption(allowUncheckedOption())
    .option('--json', 'print one JSON document');
}

export function registerCheck(program: Command): void {
  withCheckOptions(withRunOptions(program.command('check')))
    .description("look for faults in a trace's recording, in a replay or in an edit")
    .argument('<trace>')
    .action(async (trace: string, { json, allowUnchecked, run, shader, ...files }: Flags) => {
      const report = await inWorkspace(async (workspace) =>
        checkTrace(workspace, { trace, ...files, run: await chosenRun(workspace, trace, { run, shader }) }),
      );
      process.exitCode = checkStatus(report, { allowUnchecked });
      if (json) printJson(report);
      else print(describeReport(report));
    });
}
