/** Runs every source of findings over a recording, in one pass. */
import { hasPassed } from '../../../shared/coverage.ts';
import type { CheckReport } from '../../../shared/findings.ts';
import { plural } from '../../../shared/format.ts';
import type { Layouts } from '../../../shared/layout.ts';
import { commandsOf, countCommands } from '../../trace/commands.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../catalog.ts';
import type { Effort } from '../execution/sampling.ts';
import { Pace, type Progress } from '../pace.ts';
import { AliasedBindings } from './aliased-binding.ts';
import { KernelFaults } from './kernel-faults.ts';
import { CompiledKernels } from './kernels.ts';
import { LayoutMismatches } from './layout-mismatch.ts';
import { DeclaredLayouts } from './layout/declared.ts';
import { TestBuffers } from './layout/test-buffers.ts';
import { Ledger } from './ledger.ts';
import { MissedUploads } from './overwritten-upload.ts';
import type { CheckContext, FindingSource } from './source.ts';
import type { Suppression } from './suppressions.ts';
import { ValidationErrors } from './validation-error.ts';

/** Validation errors come last, as they are what the others leave unexplained. */
const SOURCES: readonly (new (context: CheckContext) => FindingSource)[] = [
  MissedUploads,
  AliasedBindings,
  DeclaredLayouts,
  TestBuffers,
  LayoutMismatches,
  KernelFaults,
  ValidationErrors,
];

export interface CheckSettings extends Effort {
  readonly layouts: Layouts;
  readonly suppressions: readonly Suppression[];
}

export async function gatherFindings(
  catalog: Catalog,
  { layouts, suppressions, ...effort }: CheckSettings,
  job: Progress,
): Promise<Omit<CheckReport, 'suppressionsFile'>> {
  const { trace } = catalog;
  const ledger = new Ledger(catalog, suppressions);
  const { complete, ending, launches, unsubmitted, devices } = getRun(trace, RECORDING);
  if (!complete) ledger.remark(`The recording is incomplete (${ending}), so only its start was checked.`);
  if (devices.length === 0) ledger.remark('The program never got a WebGPU device, so there is nothing to check.');
  else if (launches === 0) ledger.remark('The program submitted no launch, so no kernel was checked.');
  if (unsubmitted > 0)
    ledger.remark(`Encoded and never submitted, so not checked: ${plural(unsubmitted, 'launch', 'launches')}.`);

  const total = Math.max(1, countCommands(trace, RECORDING));
  const pace = new Pace(job);
  const kernels = new CompiledKernels(catalog);
  const context: CheckContext = { catalog, kernels, layouts, effort, ledger, explained: new Set(), pace };
  const sources = SOURCES.map((Source) => new Source(context));

  for (const command of commandsOf(trace, RECORDING)) {
    await pace.step('Checking', command.position / total);
    const uses = catalog.uses(command.operation);
    for (const source of sources) {
      const pending = source.visit(command, uses);
      if (pending) await pending;
    }
  }
  for (const source of sources) await source.finish?.();
  const report = { ...ledger.report(), complete, launches, unsubmitted };
  return { passed: hasPassed(report.findings, report), ...report };
}
