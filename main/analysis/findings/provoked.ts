/** Tests that have the API refuse their work on purpose. A launch of theirs that never ran leaves nothing to examine. */
import type { FindingKind } from '../../../shared/findings.ts';
import { testKey, type TestRef } from '../../../shared/tests.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { RECORDING } from '../../trace/runs.ts';
import { countUnsubmitted } from '../../trace/surveys.ts';
import type { OccurrenceSites } from './occurrence-sites.ts';

export class ProvokedTests {
  private readonly tests = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly sites: OccurrenceSites,
  ) {}

  noteSuppressed(kind: FindingKind, test: TestRef | undefined): void {
    if (test && (kind === 'validation-error' || kind === 'aliased-binding')) this.tests.add(testKey(test));
  }

  /** Known only once every source has finished. */
  made(site: number | null): boolean {
    const test = this.tests.size > 0 ? this.sites.testAt(site) : undefined;
    return test !== undefined && this.tests.has(testKey(test));
  }

  /** How many of their launches were encoded and never submitted. */
  unsubmitted(): number {
    if (this.tests.size === 0) return 0;
    const { trace, api } = this.catalog;
    const counts = countUnsubmitted(trace, RECORDING, api.calls.launch);
    return counts.reduce((sum, { site, count }) => sum + (this.made(site) ? count : 0), 0);
  }
}
