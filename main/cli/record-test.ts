import { describeExpectation, describeVerdict, type Expectation, type TestReport } from '../../shared/pipeline.ts';
import { recordPipelineTest } from '../engine/pipeline/record-test.ts';
import { summaryOf } from '../engine/queries/traces.ts';
import { FOUND_SOMETHING, print, printable, printJson, table } from './output.ts';
import { checkIfAsked, type CheckFlags } from './record-check.ts';
import { describeTrace } from './summary.ts';
import { verdictStatus } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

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

export async function recordTest(file: string, flags: CheckFlags): Promise<void> {
  const { output, force, json } = flags;
  const where = output === undefined ? { folder: process.cwd() } : { path: output, replace: force === true };
  const { trace: path, report } = await inWorkspace((workspace) => recordPipelineTest(workspace, file, where));
  const summary = await summaryOf(path);
  if (!json) {
    print(showReport(report));
    console.error(printable(`Recorded ${describeTrace(summary)}`));
  }
  const checked = await checkIfAsked(path, report.passed === false ? FOUND_SOMETHING : 0, flags);
  process.exitCode ||= verdictStatus(report.passed, flags);
  if (json) printJson({ ...summary, ...checked, exitStatus: process.exitCode, test: { ...report, text: undefined } });
}
