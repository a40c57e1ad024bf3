/** Makes a candidate for each finding, tries it, and goes round again until the finding is gone. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { hasPassed } from '../../../shared/coverage.ts';
import { UserError } from '../../../shared/errors.ts';
import type { Finding } from '../../../shared/findings.ts';
import { familyOf, FIX_FAMILIES, type Fix, type FixFamily, type FixReport } from '../../../shared/fixes.ts';
import { nameOf } from '../../../shared/format.ts';
import { groupedBy, listed } from '../../analysis/findings/kernel/examined.ts';
import { mergedCalls } from '../../analysis/fixes/host-calls.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getLaunch } from '../../trace/commands.ts';
import { findSite, objectRef } from '../../trace/objects.ts';
import { RECORDING } from '../../trace/runs.ts';
import { runAnalysis } from '../analyses/tasks.ts';
import { checkTrace } from '../check/check.ts';
import { findingsFor } from '../drivers.ts';
import type { Workspace } from '../handlers.ts';
import {
  discard,
  modulesLike,
  shaderText,
  tryOut,
  type Candidate,
  type Changes,
  type FixSettings,
} from './candidate.ts';
import { prove } from './proof.ts';

/** Each round mends what one launch shows. */
const MOST_ROUNDS = 8;

export interface FixRequest extends FixSettings {
  /** Just the findings that go with this one. */
  readonly only?: Pick<Finding, 'kind' | 'kernel'>;
}

type Findings = readonly [Finding, ...Finding[]];

const isSame = (a: Finding, b: Finding): boolean =>
  JSON.stringify([a.kind, a.kernel, a.variable, a.scope.message]) ===
  JSON.stringify([b.kind, b.kernel, b.variable, b.scope.message]);

function withoutFix(findings: Findings, change: string, proof = 'Nothing was tried.'): Fix {
  const [{ kind, kernel }] = findings;
  const absent = { patch: null, code: null, module: null, calls: [], speedup: null, run: null };
  return { kind, kernel, findings, proven: false, change, proof, ...absent };
}

/** The search for one family's fix in one kernel. */
class Search {
  candidate: Candidate;
  private readonly steps = new Set<string>();
  private module: number | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: FixSettings,
    private readonly family: FixFamily,
    private readonly targets: Findings,
    private readonly base: Candidate,
  ) {
    this.candidate = base;
  }

  async run(): Promise<Fix[]> {
    const { workspace, family, targets, base } = this;
    const { trace } = this.settings;
    const obstacle = await this.goRound();
    const { candidate } = this;
    const { replayed } = candidate;
    const left = this.openIn(candidate);
    const unmended = targets.filter((target) => left.some((other) => isSame(target, other)));
    const mended = targets.filter((target) => !unmended.includes(target));
    const giveUp = (findings: Finding[]): Fix[] => {
      const change = `No fix was found: ${obstacle}. ${findings[0]?.message}`;
      const proof = replayed ? `It is still there after a change that ${listed([...this.steps])}.` : undefined;
      return findings.length > 0 ? [withoutFix(findings as unknown as Findings, change, proof)] : [];
    };
    if (!replayed || candidate === base || mended.length === 0) {
      await this.moveTo(base);
      return giveUp(unmended);
    }

    const [{ kind, kernel }] = mended as unknown as Findings;
    const claim = { trace, family, kernel, base, candidate: { ...candidate, replayed } };
    const proof = await prove(workspace, {
      ...claim,
      left: left.filter((each) => !unmended.some((other) => isSame(each, other))),
    });
    const shown = await workspace.traces.use(trace, (catalog) => this.show(catalog));
    if (!proof.proven) await this.moveTo(base);
    const change = `It ${listed([...this.steps])}.`;
    const run = proof.proven ? replayed.run : null;
    return [{ kind, kernel, findings: mended, change, ...proof, ...shown, run }, ...giveUp(unmended)];
  }

  /** A host's change may move a finding to another kernel, and that is no cure. */
  private openIn({ report }: Candidate): Finding[] {
    const [{ kernel }] = this.targets;
    const isOwn = (finding: Finding): boolean => finding.kernel === kernel || report.appeared.includes(finding);
    return report.findings.filter((finding) => familyOf(finding) === this.family && isOwn(finding));
  }

  /** Gives why it stopped short, as a clause. */
  private async goRound(): Promise<string | undefined> {
    const { workspace, settings, family } = this;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const findings = this.openIn(this.candidate);
      if (findings.length === 0) return undefined;
      try {
        const request = { ...(await workspace.traces.locate(settings.trace)), run: this.candidate.report.run };
        const proposal = await runAnalysis(workspace, 'proposeFix', { ...request, family, findings });
        if ('obstacle' in proposal) return proposal.obstacle;
        let { shaders, calls }: Changes = this.candidate;
        if ('calls' in proposal) calls = mergedCalls([...calls, ...proposal.calls]);
        else {
          const module = (this.module = await this.moduleOf(findings[0] as Finding));
          const unshown = [...(shaders.get(module)?.unshown ?? []), ...proposal.shader.unshown];
          shaders = new Map([...shaders, [module, { code: proposal.shader.code, unshown }]]);
        }
        if ('calls' in proposal && JSON.stringify(calls) === JSON.stringify(this.candidate.calls))
          return 'the call that should end it does not';
        await this.moveTo(await tryOut(workspace, settings, { shaders, calls }));
        for (const step of 'steps' in proposal ? proposal.steps : ["adds to the program's calls"]) this.steps.add(step);
      } catch (error) {
        if (!(error instanceof UserError) || workspace.signal.aborted) throw error;
        return `a candidate could not be tried (${error.message.replace(/\.$/, '')})`;
      }
    }
    return `it is still there after ${MOST_ROUNDS} rounds`;
  }

  async moveTo(next: Candidate): Promise<void> {
    if (this.candidate !== this.base) await discard(this.workspace, this.settings.trace, this.candidate);
    this.candidate = next;
  }

  private moduleOf({ launch }: Finding): Promise<number> {
    return this.workspace.traces.use(this.settings.trace, (catalog) => {
      const { kernel } = getLaunch(catalog.trace, RECORDING, launch ?? 0).operation;
      return modulesLike(catalog, catalog.kernel(kernel)?.module ?? 0)[0];
    });
  }

  private async show(catalog: Catalog): Promise<Pick<Fix, 'patch' | 'code' | 'module' | 'calls'>> {
    const { base, candidate, module: id } = this;
    const api = await findingsFor(catalog.api.name);
    const known = new Set(base.calls.map((call) => JSON.stringify(call)));
    const calls = candidate.calls
      .filter((call) => !known.has(JSON.stringify(call)))
      .map(({ site, before, call }) => ({
        code: api.spellCall?.(call) ?? JSON.stringify(call),
        // Such a write is no call, and has the site of the next.
        before:
          typeof call === 'string' && !catalog.api.impliesBarriers
            ? 'write to mapped memory ahead of the call'
            : before,
        site: findSite(catalog.trace, site),
      }));
    if (id === undefined) return { patch: null, code: null, module: null, calls };
    const module = objectRef(catalog.trace, id);
    const [before, after] = [shaderText(catalog, base, id), shaderText(catalog, candidate, id)];
    const name = nameOf(module).replace(/\s/g, ' ');
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    const patch = createTwoFilesPatch(name, name, before, after, undefined, undefined, options);
    const { code, unshown } = candidate.shaders.get(id) ?? {};
    return { patch, code: typeof code === 'string' || unshown?.length ? after : null, module, calls };
  }
}

function inOrder(findings: readonly Finding[], only: FixRequest['only']): Findings[] {
  const families: (FixFamily | undefined)[] = [...(Object.keys(FIX_FAMILIES) as FixFamily[]), undefined];
  const wanted = findings.filter((finding) => familyOf(finding) ?? finding.severity !== 'note');
  return [...groupedBy(wanted, (each) => JSON.stringify([familyOf(each) ?? each.kind, each.kernel])).values()]
    .filter((group) => !only || group.some(({ kind, kernel }) => kind === only.kind && kernel === only.kernel))
    .sort(([a], [b]) => families.indexOf(familyOf(a)) - families.indexOf(familyOf(b)));
}

/** Each fix is tried together with the proven ones before it. */
export async function fixTrace(given: Workspace, { only, ...settings }: FixRequest): Promise<FixReport> {
  const workspace = { ...given, found: undefined };
  const recorded = await checkTrace(workspace, { ...settings, run: RECORDING });
  let base: Candidate = { shaders: new Map(), calls: [], report: recorded, replayed: null };
  const fixes: Fix[] = [];
  for (const group of inOrder(recorded.findings, only)) {
    const isOpen = (finding: Finding): boolean => !base.report.gone.some((gone) => isSame(gone, finding));
    const targets = group.filter(isOpen) as unknown as Findings;
    const [first] = targets as readonly Finding[];
    if (!first) continue;
    const family = familyOf(first);
    const cause = recorded.findings.find(({ kind, buffer }) => kind === 'layout-mismatch' && buffer === first.buffer);
    if (!family) fixes.push(withoutFix(targets, `No fix is sought for this kind. ${first.message}`));
    else if (family === 'bounds' && cause)
      fixes.push(withoutFix(targets, `A guard would only hide the layout-mismatch of ${first.buffer}.`));
    else {
      const search = new Search(workspace, settings, family, targets, base);
      try {
        const [fix, ...rest] = await search.run();
        const ended = search.candidate.report.gone.filter(
          (gone) => isOpen(gone) && !fix?.findings.some((own) => isSame(own, gone)),
        );
        fixes.push({ ...(fix as Fix), findings: [...(fix?.findings ?? []), ...ended] }, ...rest);
      } catch (error) {
        await search.moveTo(base);
        throw error;
      }
      base = search.candidate;
    }
  }
  const { run, unchecked, complete, launches, unsubmitted, uncheckedRenderPasses } = recorded;
  const coverage = { run, unchecked, complete, launches, unsubmitted, uncheckedRenderPasses };
  const open = fixes.flatMap(({ proven, findings }) => (proven ? [] : findings));
  return { fixes, mended: hasPassed(open, coverage), ...coverage };
}
