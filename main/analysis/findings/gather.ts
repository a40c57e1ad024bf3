/** Runs every source of findings over a run, in one pass. */
import { hasPassed } from '../../../shared/coverage.ts';
import { ranOnItsApi } from '../../../shared/drivers.ts';
import type { CheckReport, Finding } from '../../../shared/findings.ts';
import { plural } from '../../../shared/format.ts';
import type { Layouts } from '../../../shared/layout.ts';
import { commandsOf } from '../../trace/commands.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { changesBetween, NO_CHANGES } from '../changes.ts';
import type { Effort } from '../execution/sampling.ts';
import { Pace, type Progress } from '../pace.ts';
import { coverageOf } from '../run-coverage.ts';
import { Screening, type ScreenOffer } from '../screen/screening.ts';
import { writtenBuffers } from '../../trace/uses.ts';
import { AliasedBindings } from './aliased-binding.ts';
import type { Crew } from './crew/piece.ts';
import { KernelFaults } from './kernel-faults.ts';
import { CompiledKernels } from './kernels.ts';
import { LayoutMismatches } from './layout-mismatch.ts';
import { DeclaredLayouts } from './layout/declared.ts';
import { MisalignedFields } from './layout/misaligned-fields.ts';
import { TestBuffers } from './layout/test-buffers.ts';
import { Ledger } from './ledger.ts';
import { MissedUploads } from './overwritten-upload.ts';
import type { ApiFindings, CheckContext, SourceClass } from './source.ts';
import type { Suppression } from './suppressions.ts';
import { UnwrittenReadbacks } from './unwritten-readback.ts';

const SOURCES: readonly SourceClass[] = [
  MissedUploads,
  AliasedBindings,
  DeclaredLayouts,
  MisalignedFields,
  TestBuffers,
  LayoutMismatches,
  UnwrittenReadbacks,
  KernelFaults,
];

export interface CheckSettings extends Effort {
  readonly run: number;
  readonly layouts: Layouts;
  readonly suppressions: readonly Suppression[];
  /** The recording's findings, where the caller has them already. */
  readonly recorded?: readonly Finding[];
}

export type Gathered = Omit<CheckReport, 'suppressionsFile'>;

/** What can share the work. */
export interface Helpers {
  readonly offer?: ScreenOffer;
  readonly crew?: Crew;
}

async function checkRun(
  catalog: Catalog,
  apiFindings: ApiFindings,
  { run: id, layouts, suppressions, ...effort }: CheckSettings,
  job: Progress,
  { offer, crew }: Helpers,
): Promise<Gathered> {
  const { trace, api } = catalog;
  const ledger = new Ledger(catalog, suppressions);
  const run = getRun(trace, id);
  const { complete, ending, launches, devices } = getRun(trace, RECORDING);
  if (!complete) ledger.remark(`The recording is incomplete (${ending}), so only its start was checked.`);
  else if (!run.complete) ledger.remark(`Run ${id} is incomplete (${run.ending}), so only its start was checked.`);
  if (devices.length === 0) ledger.remark(`The program never got a ${api.title} device, so there is nothing to check.`);
  else if (launches === 0) ledger.remark('The program submitted no launch, so no kernel was checked.');
  if (run.replay?.edits.length && !ranOnItsApi(run))
    ledger.remark(`Run ${id} is on ${run.backend}, so ${api.title} has not validated its edits.`);

  let told = 0;
  const pace = new Pace(job, () => {
    if (told < ledger.news) job.found?.(ledger.report().findings);
    told = ledger.news;
  });
  const kernels = new CompiledKernels(catalog);
  const screening = new Screening(catalog, id, offer, () => pace.tick());
  const context: CheckContext = {
    catalog,
    run,
    apiFindings,
    kernels,
    layouts,
    effort,
    screening,
    crew,
    ledger,
    explained: new Set(),
    pace,
  };
  const sources = [...SOURCES, ...apiFindings.sources].map((Source) => new Source(context));
  let uncheckedRenderPasses = 0;

  for (const command of commandsOf(trace, id)) {
    await pace.step(`Checking ${id === RECORDING ? 'the recording' : `run ${id}`}`);
    const uses = catalog.uses(command.operation);
    if (command.operation.kind === 'render' && writtenBuffers(uses).length > 0) uncheckedRenderPasses++;
    for (const source of sources) {
      const pending = source.visit(command, uses);
      if (pending) await pending;
    }
  }
  for (const source of sources) await source.finish?.();
  const coverage = coverageOf(trace, id);
  const meantUnsubmitted = Math.min(coverage.unsubmitted, ledger.provoked.unsubmitted());
  const [unsubmitted, meant] = [coverage.unsubmitted - meantUnsubmitted, meantUnsubmitted + ledger.settleRefused()];
  if (unsubmitted > 0)
    ledger.remark(`Encoded and never submitted, so not checked: ${plural(unsubmitted, 'launch', 'launches')}.`);
  if (meant > 0)
    ledger.remark(`Never run, in tests whose errors are suppressed: ${plural(meant, 'launch', 'launches')}.`);
  const report = {
    ...ledger.report(),
    ...coverage,
    unsubmitted,
    full: effort.full,
    uncheckedRenderPasses,
    screen: screening.use(),
    ...NO_CHANGES,
  };
  return { passed: hasPassed(report.findings, report), ...report };
}

/** Checks a replay's recording too, to tell what has changed. */
export async function gatherFindings(
  catalog: Catalog,
  apiFindings: ApiFindings,
  settings: CheckSettings,
  job: Progress,
  helpers: Helpers = {},
): Promise<Gathered> {
  const report = await checkRun(catalog, apiFindings, settings, job, helpers);
  if (settings.run === RECORDING) return report;
  const quietly = { ...job, found: undefined };
  const recorded =
    settings.recorded ??
    (await checkRun(catalog, apiFindings, { ...settings, run: RECORDING }, quietly, helpers)).findings;
  // One that a suppression hides in this run alone is not gone.
  const changes = changesBetween<Finding>(recorded, [...report.findings, ...report.suppressed], report, {
    identityOf: ({ kind, severity, kernel, variable, scope }) => [kind, severity, kernel, variable, scope.message],
    lineOf: ({ locations }) => locations[0]?.line ?? 0,
  });
  return { ...report, ...changes, appeared: changes.appeared.filter((finding) => report.findings.includes(finding)) };
}
