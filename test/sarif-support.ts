// Holds a file to the SARIF 2.1.0 schema, and to what GitHub's "SARIF support for code scanning" requires.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'vitest';
import { hasTestRunners, isCi, runnersFolder } from '../scripts/test-tools.ts';

export const lacksRunners = !isCi && !hasTestRunners();

function schemaErrors(log) {
  const require = createRequire(join(runnersFolder, 'node_modules/@microsoft/jest-sarif/'));
  const Ajv = require('ajv');
  const ajv = new Ajv({ schemaId: 'auto', format: 'full', allErrors: true, logger: false });
  ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
  ajv.validate(require('./lib/schemas/sarif-2.1.0-rtm.5.json'), log);
  return ajv.errors ?? [];
}

const text = (most = '') => ({ text: expect.stringMatching(new RegExp(`^\\S[^]{0,${most}}$`)) });

function expectLocation({ physicalLocation: { artifactLocation, region } }) {
  expect(artifactLocation.uri).toMatch(/^(file:\/\/\/|[^/:]+(\/|$))/);
  expect(artifactLocation.uri).not.toMatch(/(^|\/)\.\.\//);
  expect(Math.min(region.startLine, region.startColumn)).toBeGreaterThan(0);
  expect([region.endLine >= region.startLine, region.endColumn > region.startColumn]).toEqual([true, true]);
}

/** Gives its one run. */
export function readSarif(file) {
  const log = JSON.parse(readFileSync(file, 'utf8'));
  expect(schemaErrors(log)).toEqual([]);
  expect(schemaErrors({ ...log, version: '2' })).not.toEqual([]);
  expect(log).toMatchObject({ $schema: expect.stringContaining('sarif-2.1.0'), runs: [{}] });
  const [{ tool, results }] = log.runs;
  for (const rule of tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: text(1023), fullDescription: text(1023), help: text() });
  for (const result of results) {
    expect(tool.driver.rules[result.ruleIndex].id).toBe(result.ruleId);
    expect(result).toMatchObject({ message: text(), locations: [{}] });
    expect(result).not.toHaveProperty('suppressions');
    for (const location of [...result.locations, ...result.relatedLocations]) expectLocation(location);
    for (const { id } of result.relatedLocations) expect(result.message.text).toContain(`](${id})`);
  }
  const fingerprints = results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
  expect(new Set(fingerprints.filter(Boolean)).size).toBe(results.length);
  return log.runs[0];
}

export const placeOf = ({ physicalLocation: { artifactLocation, region } }) =>
  `${artifactLocation.uri}:${region.startLine}`;
