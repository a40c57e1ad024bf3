/** Findings as SARIF 2.1.0, for a CI system to show beside the code. */
import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeOmission, gapsIn } from '../../shared/coverage.ts';
import { FINDING_KINDS, type CheckReport, type Finding } from '../../shared/findings.ts';
import type { Frame } from '../../shared/model.ts';

/** In SARIF's text, brackets make links and braces make placeholders. */
function message(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

/** Relative where it can be, since CI matches paths against its checkout. */
function uriOf(file: string, root: string): string {
  if (!isAbsolute(file) && URL.canParse(file)) return file;
  const inside = isAbsolute(file) ? relative(root, file) : file;
  return inside.startsWith('..') || isAbsolute(inside)
    ? pathToFileURL(file).href
    : inside.split(sep).map(encodeURIComponent).join('/');
}

function locationOf(role: string, frame: Pick<Frame, 'file' | 'line' | 'column'>, root: string): object {
  const region = { startLine: Math.max(1, frame.line), startColumn: Math.max(1, frame.column) };
  return { message: message(role), physicalLocation: { artifactLocation: { uri: uriOf(frame.file, root) }, region } };
}

/**
 * A shader is usually a string in the program, so a result stands at the program's call and quotes the shader's lines.
 * A pipeline test's lines are those of its file, and come first.
 */
function resultOf(finding: Finding & { readonly reason?: string }, root: string): object {
  const { kind, severity, kernel, buffer, variable, launch, count, locations, sites, reason } = finding;
  const file = sites[0]?.site.frame.file;
  const inTest = locations.flatMap(({ source, line, text }) =>
    file && (source === 'hlsl' || source === 'test') ? [locationOf(text.trim(), { file, line, column: 1 }, root)] : [],
  );
  const [first, ...others] = [...inTest, ...sites.map(({ role, site }) => locationOf(role, site.frame, root))];
  const lines = locations.map(({ line, text }) => `\n${kernel}:${line}: ${text.trim()}`);
  return {
    ruleId: kind,
    level: severity,
    message: message(finding.message + lines.join('')),
    locations: [{ ...first, logicalLocations: kernel === null ? undefined : [{ name: kernel, kind: 'function' }] }],
    relatedLocations: others.map((location, id) => ({ id, ...location })),
    occurrenceCount: Math.max(1, count),
    suppressions: reason === undefined ? [] : [{ kind: 'external', justification: reason }],
    properties: { kernel, buffer, variable, launch },
  };
}

export function sarifText(report: CheckReport, version: string, root: string): string {
  const { findings, suppressed, unchecked, remarks } = report;
  const gaps = gapsIn(report);
  const notes = [
    ...unchecked.map(
      (each) => `Unchecked: ${each.count} of ${each.kernel}'s launches, from ${each.launch}. ${describeOmission(each)}`,
    ),
    ...remarks,
  ];
  const run = {
    tool: { driver: { name: 'Kernelscope', version, rules: FINDING_KINDS.map((id) => ({ id })) } },
    invocations: [
      {
        executionSuccessful: gaps.length === 0,
        toolExecutionNotifications: [
          ...notes.map((text) => ({ level: 'warning', message: message(text) })),
          ...gaps.map((gap) => ({ level: 'error', message: message(`Not everything was checked: ${gap}.`) })),
        ],
      },
    ],
    results: [...findings, ...suppressed].map((finding) => resultOf(finding, root)),
  };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
