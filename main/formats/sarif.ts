/** Findings as SARIF 2.1.0, in the part of it that GitHub's code scanning reads. */
import { createHash } from 'node:crypto';
import packageJson from '../../package.json' with { type: 'json' };
import { describeOmission, gapsIn } from '../../shared/coverage.ts';
import { FINDING_KINDS, type CheckReport, type Finding } from '../../shared/findings.ts';
import { labelOfKernel } from '../../shared/kernel-label.ts';
import { withoutUrlSecrets } from '../../shared/url-secrets.ts';
import { Places, type Place } from './sarif-places.ts';
import { RULES } from './sarif-rules.ts';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';

type Spot = readonly [role: string, place: Place];

/** In SARIF's text, brackets make links and braces make placeholders. */
function escaped(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

function message(text: string): { text: string } {
  return { text: escaped(text) };
}

/**
 * A shader is usually a string in the program, so a result stands in the test that provoked it or at the program's call.
 * A pipeline test's lines are those of its file, and come first.
 */
function spotsOf({ locations, sites, tests }: Finding, places: Places): Spot[] {
  const file = sites[0]?.site.frame.file;
  const lines = locations.flatMap((location): Spot[] =>
    file && (location.source === 'hlsl' || location.source === 'test')
      ? [[location.text.trim(), { file, line: location.line, column: 1 }]]
      : [],
  );
  const [first, ...others] = tests
    .filter(({ frame }) => frame.file)
    .map(({ name, frame }): Spot => [`in test "${name}"`, frame]);
  const calls = sites.map(({ role, site }): Spot => [role, places.frameOf(site)]);
  const isTestFirst = first && (first[1].line > 0 || !calls[0]?.[1].line);
  return [...lines, ...(isTestFirst ? [first, ...calls] : [...calls, ...(first ? [first] : [])]), ...others];
}

/** Results that are alike in all else are numbered. */
function fingerprinter(): (identity: readonly unknown[]) => string {
  const counts = new Map<string, number>();
  return (identity) => {
    const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
    return `${hash}:${counts.get(hash)}`;
  };
}

function resultOf(
  finding: Finding,
  places: Places,
  trace: string,
  fingerprint: ReturnType<typeof fingerprinter>,
): object {
  const { kind, severity, kernel, buffer, variable, launch, count, locations, scope, tests } = finding;
  const [[role, place] = ['recorded in', { file: trace, line: 1, column: 1 }], ...others] = spotsOf(finding, places);
  const physicalLocation = places.locate(place);
  const quoted = locations.map(({ line, text }) => `\n${kernel}:${line}: ${text.trim()}`);
  const inTest = tests[0] ? `\nIn test "${tests[0].name}".` : '';
  // GitHub shows only those related locations that the message links to.
  const links = others.map(([text], id) => `\n[${escaped(text)}](${id})`);
  // Without lines and ids, so that an alert is known again after an edit.
  const identity = [kind, labelOfKernel(kernel ?? ''), variable, scope.message, physicalLocation.artifactLocation.uri];
  const logicalLocations = kernel === null ? undefined : [{ name: kernel, kind: 'function' }];
  return {
    ruleId: kind,
    ruleIndex: FINDING_KINDS.indexOf(kind),
    level: severity,
    message: { text: escaped(finding.message + quoted.join('') + inTest) + links.join('') },
    locations: [{ message: message(role), physicalLocation, logicalLocations }],
    relatedLocations: others.map(([text, at], id) => ({
      id,
      message: message(text),
      physicalLocation: places.locate(at),
    })),
    partialFingerprints: { primaryLocationLineHash: fingerprint(identity) },
    occurrenceCount: Math.max(1, count),
    properties: { kernel, buffer, variable, launch, tests: tests.map(({ name }) => name) },
  };
}

/** A finding with no call site stands at `trace`. Suppressed ones are no results, since GitHub would raise alerts for them. */
export function sarifText(checked: CheckReport, trace: string, folder: string): string {
  const report = withoutUrlSecrets(checked);
  const { findings, suppressed, unchecked, remarks } = report;
  const [places, fingerprint] = [new Places(folder), fingerprinter()];
  const gaps = gapsIn(report);
  const notes = [
    ...unchecked.map(
      (each) => `Unchecked: ${each.count} of ${each.kernel}'s launches, from ${each.launch}. ${describeOmission(each)}`,
    ),
    ...remarks,
  ];
  const run = {
    tool: { driver: { name: 'Kernelscope', version: packageJson.version, rules: RULES } },
    invocations: [
      {
        executionSuccessful: gaps.length === 0,
        toolExecutionNotifications: [
          ...suppressed.map(({ kind, reason }) => ({
            level: 'note',
            message: message(`Suppressed ${kind}: ${reason}`),
          })),
          ...notes.map((text) => ({ level: 'warning', message: message(text) })),
          ...gaps.map((gap) => ({ level: 'error', message: message(`Not everything was checked: ${gap}.`) })),
        ],
      },
    ],
    columnKind: 'utf16CodeUnits',
    results: findings.map((finding) => resultOf(finding, places, trace, fingerprint)),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
