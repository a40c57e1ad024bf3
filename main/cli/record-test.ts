import { describeExpectation, describeVerdict, type Expectation, type TestReport } from '../../shared/pipeline.ts';
import { recordPipelineTest } from '../engine/pipeline/record-test.ts';
import { summaryOf } from '../engine/queries/traces.ts';
import { print, printable, printJson, table } from './output.ts';
import { describeTrace } from './summary.ts';
import { verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

interface Flags extends VerdictOptions {
  readonly output?: string;
  readonly force?: true;
  readonly json?: true;
}

function showExpectation(file: string, expectation: Expectation): string {
  const { name, line, passed, examples } = expectation;
  if (passed) return `passed ${name}: ${describeExpectation(expectation)}`;
  const heading = `FAILED ${name} (${file}:${line}): ${describeExpectation(expectation)}`;
  const head = ['Value', 'Actual', 'Expected'];
  const rows = examples.map(({ index, actual, expected }) => [`[${index}]`, actual, expected]);
  return rows.length > 0 ? `${heading}\n${table(head, rows, head).replace(/^/gm, '  ')}` : heading;
}

function showReport(report: TestReport): string {
  const { file, remarks, mismatches, expectations } = report;
  return [
    ...remarks,
    ...mismatches.map(({ line, message }) => `warning (${file}:${line}): ${message}`),
    ...expectations.map((expectation) => showExpectation(file, expectation)),
    describeVerdict(report),
  ].join('\n');
}

export async function recordTest(file: string, flags: Flags): Promise<void> {
  const { output, force, json } = flags;
  const where = output === undefined ? { folder: process.cwd() } : { path: output, replace: force === true };
  const { trace: path, report } = await inWorkspace((workspace) => recordPipelineTest(workspace, file, where));
  const summary = await summaryOf(path);
  const exitStatus = verdictStatus(report.passed, flags);
  process.exitCode = exitStatus;
  if (json) return printJson({ ...summary, exitStatus, test: { ...report, text: undefined } });
  print(showReport(report));
  console.error(printable(`Recorded ${describeTrace(summary)}`));
}
