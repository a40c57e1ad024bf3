/** Gives each of a recording's findings a fix, or the reason why it has none. */
import { hasPassed } from '../../../shared/coverage.ts';
import type { Finding } from '../../../shared/findings.ts';
import { familyOf, FIX_FAMILIES, type Fix, type FixFamily, type FixReport } from '../../../shared/fixes.ts';
import { groupedBy, listed } from '../../analysis/findings/kernel/examined.ts';
import { RECORDING } from '../../trace/runs.ts';
import { effortOf } from '../analyses/seconds.ts';
import { checkTrace } from '../check/check.ts';
import type { Workspace } from '../handlers.ts';
import type { Candidate, FixSettings } from './candidate.ts';
import { prove } from './proof.ts';
import { Search } from './search.ts';
import { shownChanges } from './shown.ts';

export interface FixRequest extends FixSettings {
  /** Just the findings that go with this one. */
  readonly only?: Pick<Finding, 'kind' | 'kernel'>;
}

/** Whether a finding is in a list, which may be of another run. */
function among(findings: readonly Finding[]): (finding: Finding) => boolean {
  const keyOf = ({ kind, kernel, variable, scope }: Finding): string =>
    JSON.stringify([kind, kernel, variable, scope.message]);
  const keys = new Set(findings.map(keyOf));
  return (finding) => keys.has(keyOf(finding));
}

function endedBy(fixes: readonly Fix[]): (finding: Finding) => boolean {
  return among(fixes.flatMap(({ proven, findings }) => (proven ? findings : [])));
}

function withoutFix(findings: readonly Finding[], why: string, proof = 'Nothing was tried.'): Fix[] {
  const absent = { patch: null, code: null, module: null, calls: [], speedup: null, run: null };
  return findings.slice(0, 1).map(({ kind, kernel, message }) => ({
    kind,
    kernel,
    findings,
    proven: false,
    change: `${why} ${message}`,
    proof,
    ...absent,
  }));
}

/** Leaves the search at its candidate if that is proven, and else at its base. */
async function fixesFrom(
  workspace: Workspace,
  trace: string,
  search: Search,
  targets: readonly Finding[],
): Promise<Fix[]> {
  const obstacle = (await search.goRound()) ?? 'the replay does not show it, though it is not known to be gone';
  const { base, candidate, family, kernel, open } = search;
  const { replayed, report } = candidate;
  const isLeft = candidate === base ? () => true : among([...open, ...report.suppressed]);
  const [mended, left] = [targets.filter((target) => !isLeft(target)), targets.filter(isLeft)];
  const done = listed([...search.steps]);
  const unfixed = withoutFix(
    left,
    `No fix was found: ${obstacle}.`,
    done ? `It is still there after a change that ${done}.` : undefined,
  );
  const [first] = mended;
  if (!first || !replayed) {
    await search.moveTo(base);
    return unfixed;
  }

  const wasLeft = among(left);
  const fresh = open.filter((finding) => !wasLeft(finding));
  const proof = await prove(workspace, {
    trace,
    effort: effortOf(search.settings),
    family,
    kernel,
    base,
    candidate: { ...candidate, replayed },
    left: fresh,
    doubts: [...search.doubts],
  });
  const shown = await workspace.traces.use(trace, (catalog) => shownChanges(catalog, search));
  // Others may have followed from these.
  const isTold = among([...base.report.gone, ...targets]);
  const ended = proof.proven ? report.gone.filter((gone) => !isTold(gone)) : [];
  if (!proof.proven) await search.moveTo(base);
  const fix = { kind: first.kind, kernel, findings: [...mended, ...ended], change: `It ${done}.`, ...proof, ...shown };
  return [{ ...fix, run: proof.proven ? replayed.run : null }, ...unfixed];
}

/** A race and a stray access may lead to one candidate. */
function withoutRepeats(fixes: readonly Fix[]): Fix[] {
  const alike = groupedBy(fixes, (fix) => (!fix.proven && fix.patch !== null ? `${fix.kernel} ${fix.patch}` : fix));
  return Array.from(alike.values(), (same) => ({ ...same[0], findings: same.flatMap(({ findings }) => findings) }));
}

function inOrder(findings: readonly Finding[], only: FixRequest['only']): [Finding, ...Finding[]][] {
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
    const [first] = group;
    const family = familyOf(first);
    const isMended = endedBy(fixes);
    const targets = group.filter((finding) => !isMended(finding));
    const isMislaid = recorded.findings.some(
      ({ kind, buffer }) => kind === 'layout-mismatch' && targets.some((target) => target.buffer === buffer),
    );
    if (!family) fixes.push(...withoutFix(targets, 'No fix is sought for this kind.'));
    else if (family === 'bounds' && isMislaid)
      fixes.push(...withoutFix(targets, 'A guard would only hide the layout-mismatch.'));
    else if (targets.length > 0) {
      const search = new Search(workspace, { ...settings, recorded: recorded.findings }, family, first.kernel, base);
      try {
        fixes.push(...(await fixesFrom(workspace, settings.trace, search, targets)));
      } catch (error) {
        await search.moveTo(base);
        throw error;
      }
      base = search.candidate;
    }
  }
  const { run, complete, launches, unsubmitted, uncheckedRenderPasses } = recorded;
  // A faulty launch may have been sampled, and then checked whole once it was fixed.
  const coverage = { run, unchecked: base.report.unchecked, complete, launches, unsubmitted, uncheckedRenderPasses };
  // A later fix may end what had none of its own.
  const isEnded = endedBy(fixes);
  const told = withoutRepeats(fixes.filter(({ proven, findings }) => proven || !findings.every(isEnded)));
  const open = told.flatMap(({ proven, findings }) => (proven ? [] : findings));
  return { fixes: told, mended: hasPassed(open, coverage), ...coverage };
}
