/** Holds a candidate to all that `proven` stands for, and says what was tried. */
import { availableParallelism } from 'node:os';
import type { CheckReport, Finding, FindingKind } from '../../../shared/findings.ts';
import { FIX_FAMILIES, type Fix, type FixFamily } from '../../../shared/fixes.ts';
import { describeAdapter, formatDuration, plural } from '../../../shared/format.ts';
import { countLaunches } from '../../../shared/run-text.ts';
import type { Effort } from '../../analysis/execution/sampling.ts';
import { listed } from '../../analysis/findings/kernel/examined.ts';
import { listErrors } from '../../trace/host-calls.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { runAnalysis } from '../analyses/tasks.ts';
import type { Workspace } from '../handlers.ts';
import { weighEdit } from '../replay/compare.ts';
import type { Replayed } from '../replay/replay.ts';
import { settingsWith, type Candidate } from './candidate.ts';

/** Each holds its own copies of a launch's buffers. */
const MOST_PROCESSES = 8;

const UNSAFE: readonly FindingKind[] = [...FIX_FAMILIES.race, ...FIX_FAMILIES.bounds];

export type Proof = Pick<Fix, 'proven' | 'proof' | 'speedup'>;

interface Claim {
  readonly trace: string;
  readonly effort: Effort;
  readonly family: FixFamily;
  readonly kernel: string | null;
  readonly base: Candidate;
  readonly candidate: Candidate & { readonly replayed: Replayed };
  /** Those that it is meant to end, and that the candidate still has. */
  readonly left: readonly Finding[];
  readonly doubts: readonly string[];
}

/** One sentence of a proof. */
interface Point {
  readonly holds: boolean;
  readonly text: string;
  readonly speedup?: number;
}

const named = (findings: readonly Finding[]): string =>
  listed(
    findings.map(({ kind, variable, buffer }) => `${kind}${(variable ?? buffer) ? ` on ${variable ?? buffer}` : ''}`),
  );

function ranOnDriver({ traces }: Workspace, { trace: path, candidate }: Claim): Promise<Point> {
  return traces.use(path, ({ trace, api }) => {
    const { id, errors, refused, devices } = getRun(trace, candidate.replayed.run);
    const adapter = devices[0] ? ` on ${describeAdapter(devices[0].adapter)}` : '';
    const recording = getRun(trace, RECORDING);
    if (errors <= recording.errors && refused <= recording.refused)
      return {
        holds: true,
        text: `${api.title} ${candidate.shaders.size > 0 ? 'compiled and ' : ''}replayed it${adapter}.`,
      };
    return { holds: false, text: `${api.title} refused it: ${listErrors(trace, id, 0, 1)[0]?.message.split('\n')[0]}` };
  });
}

function checked({ family, kernel, base, candidate: { report }, left }: Claim): Point[] {
  const { appeared, unchecked, complete } = report;
  const isIn = (list: readonly Finding[], { kind, kernel: its, variable }: Finding): boolean =>
    list.some((old) => old.kind === kind && old.kernel === its && old.variable === variable);
  // What is left of a finding that a later fix is for may have become a note.
  const isNew = (finding: Finding): boolean =>
    !isIn(base.report.appeared, finding) &&
    !(family === 'race' && finding.kind === 'out-of-bounds' && isIn(base.report.findings, finding));
  // A fix that brings about a race or a stray access is wrong, even where the recorded inputs hide that.
  const isFault = (finding: Finding): boolean =>
    finding.severity !== 'note' || (UNSAFE.includes(finding.kind) && isNew(finding));
  const faults = appeared.filter(isFault);
  const notes = appeared.filter((finding) => !isFault(finding) && isNew(finding));
  const gaps = unchecked.filter((each) => each.sampled || each.kernel === kernel);
  const count = (some: CheckReport['unchecked']): string =>
    countLaunches(some.reduce((sum, each) => sum + each.count, 0));
  const launches = launchesOf(report, kernel).length;
  const failures = [
    left.length > 0 && `The check still finds ${named(left)}.`,
    faults.length > 0 && `The check now finds ${named(faults)}.`,
    gaps.length > 0 &&
      `${count(gaps)} went unchecked${gaps.some(({ sampled }) => sampled) ? ' for lack of time, which `--full` gives' : `: ${gaps[0]?.reason.replace(/\.$/, '')}`}.`,
    !complete && 'The recording is incomplete.',
  ].filter((text) => text !== false);
  if (failures.length > 0) return failures.map((text) => ({ holds: false, text }));
  const where =
    kernel === null
      ? ''
      : launches === 1
        ? ` from the one launch of ${kernel}`
        : ` from all ${launches} launches of ${kernel}`;
  return [
    `The finding is gone${where}, and ${notes.length > 0 ? `only a note appears (${named(notes)})` : 'no other appears'}.`,
    ...(unchecked.length > 0 ? [`That leaves out ${count(unchecked)} of other kernels, which cannot be checked.`] : []),
  ].map((text) => ({ holds: true, text }));
}

function launchesOf({ checked }: CheckReport, kernel: string | null): number[] {
  return checked.filter((each) => each.kernel === kernel).flatMap(({ launches }) => launches);
}

/** Beside atomics and subgroups, only these let the order of threads matter. */
const UNORDERED: readonly FindingKind[] = [...FIX_FAMILIES.race, 'divergent-barrier'];

async function scheduled(workspace: Workspace, { trace, kernel, candidate, effort }: Claim): Promise<Point[]> {
  const { report, replayed } = candidate;
  const all = launchesOf(report, kernel);
  if (all.length === 0) return [];
  const isRaceFree = ![...report.findings, ...report.suppressed].some(
    (finding) => finding.kernel === kernel && UNORDERED.includes(finding.kind),
  );
  const request = { ...(await workspace.traces.locate(trace)), ...effort, run: replayed.run, isRaceFree };
  const processes = Math.min(all.length, availableParallelism(), MOST_PROCESSES);
  const outcomes = await Promise.all(
    Array.from({ length: processes }, (_, share) =>
      runAnalysis(workspace, 'trySchedules', { ...request, launches: all.filter((_, i) => i % processes === share) }),
    ),
  );
  const problem = outcomes.find((outcome) => outcome.problem)?.problem;
  if (problem) return [{ holds: false, text: problem }];
  const sum = (field: 'launches' | 'wholeLaunches' | 'workgroups'): number =>
    outcomes.reduce((total, outcome) => total + outcome[field], 0);
  const subgroupSizes = outcomes.find(({ launches }) => launches > 0)?.subgroupSizes;
  const isWhole = sum('wholeLaunches') === all.length;
  if (!subgroupSizes)
    return [{ holds: false, text: 'There was no time to try a launch under other schedules, which `--full` gives.' }];
  const isExact = outcomes.every((outcome) => outcome.isExact);
  const same = isExact ? 'the same output' : 'the same output, but for rounding and the order of atomics,';
  const how = `gave ${same} under ${plural(subgroupSizes.length, 'schedule')}, with subgroups of ${listed([...new Set(subgroupSizes)])}.`;
  const text = isWhole
    ? `Each launch ${how}`
    : `A sample of ${plural(sum('workgroups'), 'workgroup')} from ${countLaunches(sum('launches'))} ${how} No schedule can change the rest, as the kernel has no race, atomic or subgroup operation.`;
  return [{ holds: true, text }];
}

async function timed(workspace: Workspace, { trace, kernel, base, candidate }: Claim): Promise<Point[]> {
  const settings = await workspace.traces.use(trace, (catalog) => settingsWith(catalog, candidate));
  const { comparison, times } = await weighEdit(workspace, trace, settings, candidate.replayed, base.replayed);
  if (!comparison.equal) return [{ holds: false, text: `It is not shown to keep the output. ${comparison.summary}` }];
  const kept = `The output is the same, ${comparison.tolerance === null ? 'bit for bit' : `with floats within ${comparison.tolerance}`}.`;
  const { originalNs, editedNs, withinNoise } = times.find((each) => each.kernel === kernel) ?? {};
  if (!originalNs || !editedNs) return [{ holds: false, text: `${kept} This adapter cannot time its launches.` }];
  const speedup = originalNs / editedNs;
  const change = withinNoise ? 'which is within the noise' : `${speedup.toFixed(2)}x as fast`;
  const text = `${kept} The median launch went from ${formatDuration(originalNs)} to ${formatDuration(editedNs)}, ${change}.`;
  return [{ holds: withinNoise || speedup > 1, text, speedup }];
}

export async function prove(workspace: Workspace, claim: Claim): Promise<Proof> {
  const points: Point[] = [await ranOnDriver(workspace, claim)];
  const holds = (): boolean => points.every((point) => point.holds);
  if (holds()) points.push(...checked(claim));
  const [doubt] = claim.doubts;
  if (holds() && doubt) points.push({ holds: false, text: `But it is a guess at what you mean. ${doubt}` });
  if (holds()) points.push(...(await scheduled(workspace, claim)));
  if (holds() && claim.family === 'speed') points.push(...(await timed(workspace, claim)));
  const sentences = [...points.map(({ text }) => text), ...(holds() ? ['This holds for the recorded inputs.'] : [])];
  return { proven: holds(), proof: sentences.join(' '), speedup: points.at(-1)?.speedup ?? null };
}
