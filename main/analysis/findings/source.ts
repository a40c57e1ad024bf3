import { ranOnItsApi } from '../../../shared/drivers.ts';
import type { Layouts } from '../../../shared/layout.ts';
import type { RunSummary } from '../../../shared/model.ts';
import type { AddedCall } from '../../../shared/replay.ts';
import type { BufferRange, Command, Use } from '../../trace/operations.ts';
import { getLaunch } from '../../trace/commands.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { MemoryAccess, Stage } from '../../trace/synchronization.ts';
import type { Effort } from '../execution/sampling.ts';
import type { Pace } from '../pace.ts';
import type { Screening } from '../screen/screening.ts';
import type { Crew } from './crew/piece.ts';
import type { CompiledKernels } from './kernels.ts';
import type { Ledger } from './ledger.ts';

export interface CheckContext {
  readonly catalog: Catalog;
  readonly run: RunSummary;
  readonly apiFindings: ApiFindings;
  readonly kernels: CompiledKernels;
  readonly layouts: Layouts;
  readonly effort: Effort;
  readonly screening: Screening;
  readonly crew: Crew | undefined;
  /** Takes the findings, and the launches that could not be checked. */
  readonly ledger: Ledger;
  /** The calls of refused commands that a finding accounts for, which are therefore not validation errors. */
  readonly explained: Set<number>;
  readonly pace: Pace;
}

/** Looks for one or more kinds of finding. gather.ts lists the sources. */
export interface FindingSource {
  /** Gets each command of the run in queue order, whatever its status. */
  visit(command: Command, uses: readonly Use[]): void | Promise<void>;
  finish?(): void | Promise<void>;
}

export type SourceClass = new (context: CheckContext) => FindingSource;

/** What only an API's driver can tell. */
export interface ApiFindings {
  /** They come after the others, so they can report what those leave unexplained. */
  readonly sources: readonly SourceClass[];
  /** What its users call the stages and accesses of a barrier. */
  readonly syncNames?: Readonly<Record<Stage | MemoryAccess, string>>;
  /** As a program would write it. */
  spellCall?(call: AddedCall['call']): string;
  /** Whether the device keeps a kernel's accesses to bound buffers inside them, though its language does not. */
  containsAccesses?(catalog: Catalog, kernel: number): boolean;
  /** Whether the program asked which sizes its adapter's subgroups have. */
  hasReadSubgroupSizes?(catalog: Catalog): boolean;
  /** Where the program's library races on purpose: a sentence that says so. */
  excuseForRace?(catalog: Catalog, element: BufferRange): string | undefined;
  /** Whether a command was refused because two of its slots share memory. */
  isRefusalForSharing?(reason: string): boolean;
}

/** The API refused the launch, and a replay then ran it on a backend that does not apply the API's rules. */
export function bypassedValidation({ catalog, run }: CheckContext, { launch, status }: Command): boolean {
  if (launch === null || status !== 'ran' || run.id === RECORDING || ranOnItsApi(run)) return false;
  return getLaunch(catalog.trace, RECORDING, launch).status === 'refused';
}
