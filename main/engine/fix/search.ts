/** Makes a candidate for some findings, tries it, and goes round again until they are gone. */
import { UserError } from '../../../shared/errors.ts';
import type { Finding } from '../../../shared/findings.ts';
import { familyOf, type FixFamily } from '../../../shared/fixes.ts';
import { mergedCalls } from '../../analysis/fixes/host-calls.ts';
import type { Proposal } from '../../analysis/fixes/propose.ts';
import { getLaunch } from '../../trace/commands.ts';
import { RECORDING } from '../../trace/runs.ts';
import { runAnalysis } from '../analyses/tasks.ts';
import type { Workspace } from '../handlers.ts';
import { discard, modulesLike, tryOut, type Candidate, type Changes, type FixSettings } from './candidate.ts';

/** Each round mends what one launch shows. */
const MOST_ROUNDS = 8;

/** For one family's findings in one kernel. */
export class Search {
  candidate: Candidate;
  /** What the candidate does, as phrases. */
  readonly steps = new Set<string>();
  /** Why that may not be what the author means, as sentences. */
  readonly doubts = new Set<string>();
  /** The one that it changes. */
  module: number | undefined;

  constructor(
    private readonly workspace: Workspace,
    readonly settings: FixSettings,
    readonly family: FixFamily,
    readonly kernel: string | null,
    readonly base: Candidate,
  ) {
    this.candidate = base;
  }

  /** Those that the candidate has. A change to the host may move one to another kernel, and that is no cure. */
  get open(): Finding[] {
    const { findings, appeared } = this.candidate.report;
    const hasMoved = (finding: Finding): boolean => this.module === undefined && appeared.includes(finding);
    return findings.filter((each) => familyOf(each) === this.family && (each.kernel === this.kernel || hasMoved(each)));
  }

  /** Gives why it stopped short, as a clause. */
  async goRound(): Promise<string | undefined> {
    const { workspace, settings, family } = this;
    for (let round = 0; this.open.length > 0; round++) {
      if (round === MOST_ROUNDS) return `it is still there after ${MOST_ROUNDS} rounds`;
      try {
        const request = { ...(await workspace.traces.locate(settings.trace)), run: this.candidate.report.run };
        const proposal = await runAnalysis(workspace, 'proposeFix', { ...request, family, findings: this.open });
        if ('obstacle' in proposal) return proposal.obstacle;
        const changes = await this.with(proposal);
        if ('calls' in proposal && JSON.stringify(changes.calls) === JSON.stringify(this.candidate.calls))
          return 'the call that should end it does not';
        await this.moveTo(await tryOut(workspace, settings, changes));
        for (const step of 'steps' in proposal ? proposal.steps : ["adds to the program's calls"]) this.steps.add(step);
        for (const doubt of 'doubts' in proposal ? proposal.doubts : []) this.doubts.add(doubt);
      } catch (error) {
        if (!(error instanceof UserError) || workspace.signal.aborted) throw error;
        return `a candidate could not be tried (${error.message.replace(/\.$/, '')})`;
      }
    }
    return undefined;
  }

  /** Deletes the run of the candidate that it leaves. */
  async moveTo(next: Candidate): Promise<void> {
    if (this.candidate !== this.base) await discard(this.workspace, this.settings.trace, this.candidate);
    this.candidate = next;
  }

  private async with(proposal: Exclude<Proposal, { obstacle: string }>): Promise<Changes> {
    const { shaders, calls } = this.candidate;
    if ('calls' in proposal) return { shaders, calls: mergedCalls([...calls, ...proposal.calls]) };
    const module = (this.module ??= await this.workspace.traces.use(this.settings.trace, (catalog) => {
      const { kernel } = getLaunch(catalog.trace, RECORDING, this.open[0]?.launch ?? 0).operation;
      return modulesLike(catalog, catalog.kernel(kernel)?.module ?? 0)[0];
    }));
    return { calls, shaders: new Map([...shaders, [module, proposal.shader]]) };
  }
}
