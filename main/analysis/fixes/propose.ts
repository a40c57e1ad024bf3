/** Makes a candidate for one family of findings. Nothing here proves it. */
import type { Finding } from '../../../shared/findings.ts';
import type { FixFamily } from '../../../shared/fixes.ts';
import { DEFAULT_WORK_LIMIT, type AddedCall } from '../../../shared/replay.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import { CannotRewrite } from '../../languages/rewriter.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import type { Catalog, KernelSource } from '../../trace/catalog.ts';
import { commandsOf, type LaunchCommand } from '../../trace/commands.ts';
import type { Launch } from '../../trace/operations.ts';
import { prepare, type Adaptable } from '../execution/prepare.ts';
import type { Trial } from '../execution/trial.ts';
import { listed } from '../findings/kernel/examined.ts';
import { Pace, type Progress } from '../pace.ts';
import { mendBounds } from './bounds.ts';
import { doubtLength, wordsHolding } from './doubts.ts';
import { callsFor } from './host-calls.ts';
import { mendLoops } from './loops.ts';
import { mendRaces } from './races.ts';
import { requireSameSource, type Recompile } from './shown-source.ts';
import { Workbench } from './workbench.ts';

export interface ProposalRequest {
  readonly run: number;
  readonly family: FixFamily;
  /** That run's, of one kernel. */
  readonly findings: readonly Finding[];
}

export type Proposal =
  | { readonly obstacle: string }
  | { readonly calls: readonly AddedCall[] }
  | { readonly shader: ShaderCode; readonly steps: readonly string[]; readonly doubts: readonly string[] };

const MOST_OTHER_LAUNCHES = 7;

const MENDERS: Partial<Record<FixFamily, (bench: Workbench, findings: readonly Finding[]) => Promise<void> | void>> = {
  race: mendRaces,
  bounds: mendBounds,
  speed: mendLoops,
};

const readied = (catalog: Catalog, run: number, launch: number, pace: Pace): Promise<Adaptable> =>
  prepare(catalog, { run, launch, subgroupSize: null, workLimit: DEFAULT_WORK_LIMIT }, pace);

/** The others that ran its kernel. */
function* launchesLike(catalog: Catalog, run: number, own: LaunchCommand): Generator<[launch: number, Launch]> {
  for (const { operation, launch, status } of commandsOf(catalog.trace, run)) {
    const isAlike = status === 'ran' && operation.kind === 'launch' && operation.kernel === own.operation.kernel;
    if (isAlike && launch !== null && launch !== own.launch) yield [launch, operation];
  }
}

/** All if they are few, and else the first, the last, and one for each grid and sizes of buffers. */
function otherLaunches(catalog: Catalog, run: number, own: LaunchCommand): number[] {
  const all = Array.from(launchesLike(catalog, run, own), ([launch, { grid, bindingSet }]) => {
    const sizes = catalog.bindings(bindingSet).map(({ range }) => range?.size);
    return [`${String(grid)} ${String(sizes)}`, launch] as const;
  });
  const launches = all.map(([, launch]) => launch);
  const ranked = [...launches.slice(0, 1), ...launches.slice(-1), ...new Map(all).values()];
  return [...new Set(all.length > MOST_OTHER_LAUNCHES ? ranked : launches)].slice(0, MOST_OTHER_LAUNCHES);
}

/** A guard tests a buffer's length, where the program may give the kernel a count of its own. */
async function doubtCount(
  catalog: Catalog,
  run: number,
  own: LaunchCommand,
  trial: Trial,
  pace: Pace,
): Promise<string | undefined> {
  const stray = [...trial.run().host.strays.values()].find(({ limit }) => wordsHolding(trial, limit).length > 0);
  if (!stray) return undefined;
  for (const [launch, { grid }] of launchesLike(catalog, run, own))
    if (String(grid) !== String(own.operation.grid))
      return doubtLength(trial, stray, (await readied(catalog, run, launch, pace)).trial, launch);
  return undefined;
}

async function propose(
  catalog: Catalog,
  { run, family, findings }: ProposalRequest,
  job: Progress,
  recompile?: Recompile,
): Promise<Proposal> {
  const mend = MENDERS[family];
  if (!mend) return { calls: findings.flatMap((finding) => callsFor(catalog, run, finding)) };
  const pace = new Pace(job);
  await pace.step('Looking for a fix');
  const launch = findings[0]?.launch ?? 0;
  const prepared = await readied(catalog, run, launch, pace);
  const kernel = catalog.kernel(prepared.command.operation.kernel) as KernelSource;
  const code = catalog.module(kernel.module);
  const rewriter = await languageOf(code).loadRewriter?.();
  if (!rewriter) throw new CannotRewrite('the code that runs was generated from another language');
  const examples = findings.filter((finding) => finding.launch === launch);
  const readyOthers = async (): Promise<Adaptable[]> => {
    const others: Adaptable[] = [];
    for (const other of otherLaunches(catalog, run, prepared.command))
      others.push(await readied(catalog, run, other, pace));
    return others;
  };
  const bench = new Workbench(catalog, code, rewriter, kernel, prepared, examples, readyOthers);
  try {
    await mend(bench, findings);
  } catch (error) {
    if (!(error instanceof CannotRewrite) || bench.steps.size === 0) throw error;
    throw new CannotRewrite(`after a change that ${listed([...bench.steps])}, ${error.message}`);
  }
  if (bench.steps.size === 0) throw new CannotRewrite("it does not show when its example's workgroups run alone");
  if (recompile) requireSameSource(bench, code, recompile);
  if (family === 'bounds')
    bench.doubt(await doubtCount(catalog, run, prepared.command, bench.trialOf(bench.compile(code)), pace));
  return { shader: bench.code, steps: [...bench.steps], doubts: [...bench.doubts] };
}

export function proposeFix(
  catalog: Catalog,
  request: ProposalRequest,
  job: Progress,
  recompile?: Recompile,
): Promise<Proposal> {
  return propose(catalog, request, job, recompile).catch((error: unknown) => {
    if (error instanceof KernelFault) return { obstacle: `a candidate could not be run: ${error.message}` };
    if (error instanceof CannotRewrite) return { obstacle: error.message };
    throw error;
  });
}
