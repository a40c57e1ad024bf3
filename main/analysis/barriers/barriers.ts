import { openQuestions, type BarrierReport } from '../../../shared/barriers.ts';
import { KernelFault, type LaunchRun, type LaunchSetup } from '../../simulator/launch-run.ts';
import { resourcesOf } from '../../replay/survey.ts';
import { commandsOf, type LaunchCommand } from '../../trace/commands.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { changesBetween, linesAfterEdit, NO_CHANGES } from '../changes.ts';
import { kernelName } from '../../trace/describe.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { Sampler, type Effort } from '../execution/sampling.ts';
import { Trial, type TrialInputs } from '../execution/trial.ts';
import { Ledger } from '../findings/ledger.ts';
import { observedParts, screenedParts, type Part } from '../ordering/touches.ts';
import { Pace, type Progress } from '../pace.ts';
import { coverageOf } from '../run-coverage.ts';
import { hasNarrowAccess } from '../screen/reach.ts';
import type { Screened } from '../screen/screen.ts';
import { Screening, type ScreenOffer } from '../screen/screening.ts';
import { ImpliedBarrierJudge, runNotingTouches, screenedTouches, type Touched } from './implied-barriers.ts';
import { KernelBarriers } from './kernel-barriers.ts';
import { RecordedBarrierJudge, type BarrierAdvice } from './recorded-barriers.ts';
import { ScreenedBarriers } from './screened-barriers.ts';
import { ShaderBarriers } from './shader-barriers.ts';
import { Variants } from './variants.ts';

export interface BarrierSettings extends Effort {
  readonly run: number;
  /** For judging whether the output would show a barrier's removal. */
  readonly subgroupSize: number;
}

/** Not yet timed. */
export interface JudgedBarriers extends BarrierReport {
  /** For each row of `recorded`. */
  readonly advice: readonly (BarrierAdvice | null)[];
}

async function judgeRun(
  catalog: Catalog,
  settings: BarrierSettings,
  job: Progress,
  offer?: ScreenOffer,
): Promise<[JudgedBarriers, sources: ReadonlyMap<string, string>]> {
  const { run, subgroupSize } = settings;
  const pace = new Pace(job);
  const lastUse = lastPositions(catalog, run);
  const inputs = new LaunchInputs(catalog, run, lastUse);
  const sampler = new Sampler(catalog, inputs, settings, () => pace.tick());
  const ledger = new Ledger(catalog, []);
  const implied = new ImpliedBarrierJudge(catalog, run);
  const recorded = catalog.api.impliesBarriers ? null : new RecordedBarrierJudge(catalog, run);
  const variants = new Variants(catalog, run);
  const screening = new Screening(catalog, run, offer, () => pace.tick());
  const withScreen = new ScreenedBarriers(screening);
  let screenedLaunches = 0;
  pace.follow(() => sampler.fraction);

  const visit = async (command: LaunchCommand): Promise<LaunchSetup | null> => {
    const name = kernelName(catalog, command.operation.kernel);
    const variant = variants.of(command.operation.kernel);
    variant.isLaunched = true;
    let whole = null as { setup: LaunchSetup; touched?: Touched[] } | null;
    let parts: Part[] | undefined;
    const barriersOf = ({ program }: Trial): KernelBarriers | undefined =>
      program.barriers.some(({ isImplicit }) => !isImplicit)
        ? new KernelBarriers(program, name, variant.entryPoint, command.launch, subgroupSize)
        : undefined;
    const probe = (trial: Trial): void => {
      trial.run();
      barriersOf(trial)?.examine(trial, command.launch);
    };
    const route = await screening.attempt(command, inputs, { reach: true });
    const settles = async (given: TrialInputs, screened: Screened): Promise<boolean> => {
      if (recorded && hasNarrowAccess(given.program)) return false;
      const trial = new Trial(given, sampler.limitsFor(command));
      const barriers = (variant.barriers ??= barriersOf(trial));
      try {
        if (barriers && !(await withScreen.examine(barriers, trial, command.launch, screened))) return false;
      } catch (error) {
        // The simulator's run of the whole launch will name it.
        if (error instanceof KernelFault) return false;
        throw error;
      }
      barriers?.passScreened();
      return true;
    };
    if (route.inputs && route.screened && (await settles(route.inputs, route.screened))) {
      screenedLaunches++;
      sampler.attempt(command, { probe, given: { ...route.inputs, chosen: [] } }, (trial) => trial.run());
      if (recorded)
        recorded.add(command, screenedParts(catalog, command, recorded.links.queueOf(command), route.screened));
      else implied.add(command, screenedTouches(catalog, command, route.screened));
      return route.screened.result;
    }

    const omission = sampler.attempt(command, { probe, given: route.inputs }, (trial) => {
      const noted: { run: LaunchRun; touched?: Touched[]; parts?: Part[] } = recorded
        ? observedParts(catalog, command, recorded.links.queueOf(command), trial)
        : runNotingTouches(catalog, command, trial);
      if (noted.run.isDone) whole = { setup: noted.run.setup, touched: noted.touched };
      parts = noted.parts;
      (variant.barriers ??= barriersOf(trial))?.examine(trial, command.launch);
      return noted.run;
    });
    if (omission) {
      ledger.skip(command.launch, name, omission);
      variant.firstSkipped ??= command.launch;
    }
    if (command.status === 'ran' && recorded) recorded.add(command, parts);
    else if (command.status === 'ran') implied.add(command, whole?.touched ?? null);
    return whole?.setup ?? null;
  };

  for (const command of commandsOf(catalog.trace, run)) {
    await pace.step('Running launches without their barriers');
    inputs.pass(command, command.launch === null ? null : await visit(command as LaunchCommand));
    if (command.launch === null && command.status === 'ran') recorded?.add(command);
    for (const id of resourcesOf(catalog, command.operation))
      if (lastUse.get(id) === command.position) (recorded ?? implied).release(id);
  }
  const coverage = coverageOf(catalog.trace, run);
  const shaders = variants.evidence();
  const reports = shaders
    .flatMap((evidence) => evidence.kernels.map((kernel) => new ShaderBarriers(evidence, coverage).report(kernel)))
    .sort((a, b) => a.kernel.launch - b.kernel.launch);
  const rows = recorded?.report(coverage.complete) ?? [];
  const report = {
    barriers: reports.flatMap(({ barriers }) => barriers),
    kernels: reports.map(({ kernel }) => kernel),
    implied: implied.report,
    recorded: rows.map(({ row }) => row),
    advice: rows.map(({ advice }) => advice),
    cost: null,
    costProblem: null,
    subgroupSize,
    screenedLaunches,
    unchecked: ledger.report().unchecked,
    ...coverage,
    ...NO_CHANGES,
  };
  const examined = shaders.flatMap(({ kernels }) => kernels);
  const sources = new Map(examined.map(({ name, program }) => [name, program.kernel.source.code]));
  return [{ ...report, conclusive: openQuestions(report).length === 0 }, sources];
}

/** Judges a replay's recording too, to tell what has changed. */
export async function judgeBarriers(
  catalog: Catalog,
  settings: BarrierSettings,
  job: Progress,
  offer?: ScreenOffer,
): Promise<JudgedBarriers> {
  const [report, sources] = await judgeRun(catalog, settings, job, offer);
  if (settings.run === RECORDING) return report;
  const [recorded, originals] = await judgeRun(catalog, { ...settings, run: RECORDING }, job, offer);
  const moves = new Map(
    Array.from(originals, ([name, code]) => [name, linesAfterEdit(code, sources.get(name) ?? code)]),
  );
  const changes = changesBetween(recorded.barriers, report.barriers, report, {
    identityOf: ({ kernel, name, needed }) => [kernel, name, needed],
    lineOf: (barrier) =>
      (recorded.barriers.includes(barrier) && moves.get(barrier.kernel)?.[barrier.line - 1]) || barrier.line,
  });
  return { ...report, ...changes };
}
