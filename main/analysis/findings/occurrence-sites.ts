/** Where in the program, and in which of its tests, something happened. */
import { Lru } from '../../../shared/lru.ts';
import type { CallSite } from '../../../shared/model.ts';
import { testOf, type TestRef } from '../../../shared/tests.ts';
import { listLaunches } from '../../trace/commands.ts';
import { findSite, hasTestSites } from '../../trace/objects.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Trace } from '../../trace/trace.ts';

export class OccurrenceSites {
  private readonly sites = new Lru<number, CallSite | null>(4096);
  private hasTests: boolean | undefined;

  constructor(private readonly trace: Trace) {}

  find(id: number | null): CallSite | null {
    return id === null ? null : this.sites.get(id, () => findSite(this.trace, id));
  }

  testAt(site: number | null): TestRef | undefined {
    return this.isUnderTests() ? testOf(this.find(site)) : undefined;
  }

  /** A launch's is the test that encoded it, whichever made what it uses. Otherwise it is the last call's that has one. */
  testFor(launch: number | null, sites: () => readonly CallSite[]): TestRef | undefined {
    if (!this.isUnderTests()) return undefined;
    if (launch === null) return sites().map(testOf).findLast(Boolean);
    return this.testAt(listLaunches(this.trace, RECORDING, launch, 1)[0]?.site ?? null);
  }

  private isUnderTests(): boolean {
    return (this.hasTests ??= hasTestSites(this.trace));
  }
}
