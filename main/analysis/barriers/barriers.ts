import { openQuestions, type BarrierReport } from '../../../shared/barriers.ts';
import type { LaunchSetup } from '../../replay/cpu/launch-run.ts';
import { resourcesOf } from '../../replay/survey.ts';
import { commandsOf, countCommands, type LaunchCommand } from '../../trace/commands.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../catalog.ts';
import { kernelName } from '../describe.ts';
import { lastPositions, LaunchInputs } from '../execution/launch-inputs.ts';
import { CUT_SHORT, Sampler, type Effort } from '../execution/sampling.ts';
import { Ledger } from '../findings/ledger.ts';
import { Pace, type Progress } from '../pace.ts';
import { ImpliedBarrierJudge, runNotingTouches, type Touched } from './implied-barriers.ts';
import { KernelBarriers } from './kernel-barriers.ts';
import { ShaderBarriers } from './shader-barriers.ts';
import { Variants } from './variants.ts';

export interface BarrierSettings extends Effort {
  /** For judging whether the output would show a barrier's removal. */
  readonly subgroupSize: number;
}

export async function judgeBarriers(
  catalog: Catalog,
  settings: BarrierSettings,
  job: Progress,
): Promise<BarrierReport> {
  const { subgroupSize } = settings;
  const pace = new Pace(job);
  const lastUse = lastPositions(catalog);
  const inputs = new LaunchInputs(catalog, lastUse);
  const sampler = new Sampler(catalog, inputs, settings, () => pace.tick());
  const ledger = new Ledger(catalog, []);
  const implied = new ImpliedBarrierJudge(catalog);
  const variants = new Variants(catalog);
  const total = countCommands(catalog.trace, RECORDING);

  const visit = (command: LaunchCommand): LaunchSetup | null => {
    const name = kernelName(catalog, command.operation.kernel);
    const variant = variants.of(command.operation.kernel);
    variant.isLaunched = true;
    let whole = null as { setup: LaunchSetup; touched: Touched[] } | null;
    const omission = sampler.attempt(command, (trial) => {
      const { program } = trial;
      const { run, touched } = runNotingTouches(catalog, command, trial);
      if (run.isDone) whole = { setup: run.setup, touched };
      if (program.barriers.some(({ isImplicit }) => !isImplicit)) {
        variant.barriers ??= new KernelBarriers(program, name, variant.entryPoint, command.launch, subgroupSize);
        variant.barriers.examine(trial, command.launch);
      }
      return whole ? undefined : CUT_SHORT;
    });
    if (omission) {
      ledger.skip(command.launch, name, omission);
      variant.firstSkipped ??= command.launch;
    }
    if (command.status === 'ran') implied.add(command, whole?.touched ?? null);
    return whole?.setup ?? null;
  };

  for (const command of commandsOf(catalog.trace, RECORDING)) {
    await pace.step('Running launches without their barriers', command.position / total);
    inputs.pass(command, command.launch === null ? null : visit(command as LaunchCommand));
    for (const id of resourcesOf(catalog, command.operation))
      if (lastUse.get(id) === command.position) implied.release(id);
  }
  const { complete, launches, unsubmitted } = getRun(catalog.trace, RECORDING);
  const reports = variants
    .evidence()
    .flatMap((evidence) => evidence.kernels.map((kernel) => new ShaderBarriers(evidence, complete).report(kernel)))
    .sort((a, b) => a.kernel.launch - b.kernel.launch);
  const report = {
    barriers: reports.flatMap(({ barriers }) => barriers),
    kernels: reports.map(({ kernel }) => kernel),
    implied: implied.report,
    subgroupSize,
    unchecked: ledger.report().unchecked,
    complete,
    launches,
    unsubmitted,
  };
  return { ...report, conclusive: openQuestions(report).length === 0 };
}
