/** What commands ask of a trace as a whole. */
import type { RunAddress } from '../../../shared/comparison.ts';
import { requireContents } from '../../../shared/drivers.ts';
import { UserError } from '../../../shared/errors.ts';
import type { BufferRow, KernelTotal, ObjectRef, RunSummary, TraceSummary } from '../../../shared/model.ts';
import type { Profile } from '../../../shared/profile.ts';
import { kernelTotals } from '../../trace/commands.ts';
import { objectNamed } from '../../trace/find-object.ts';
import { listErrors, type StoredError } from '../../trace/host-calls.ts';
import { listObjects, type GpuBuffer } from '../../trace/objects.ts';
import { listProfiles } from '../../trace/profiles.ts';
import { deleteRun, getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { summarizeTrace, withTrace } from '../open-traces.ts';
import { bufferRow } from './buffers.ts';

export interface Info extends TraceSummary {
  readonly kernels: readonly KernelTotal[];
  readonly buffers: readonly BufferRow[];
  readonly errors: readonly Omit<StoredError, 'site'>[];
}

export function summaryOf(path: string): Promise<TraceSummary> {
  return withTrace(path, ({ trace }) => summarizeTrace(trace));
}

export function infoOf(path: string): Promise<Info> {
  return withTrace(path, (catalog) => {
    const { trace } = catalog;
    return {
      ...summarizeTrace(trace),
      kernels: kernelTotals(trace, RECORDING),
      buffers: listObjects<GpuBuffer['descriptor']>(trace, 'buffer').map((buffer) => bufferRow(catalog, buffer)),
      errors: listErrors(trace, RECORDING).map(({ type, message, call, timeNs, launch }) => ({
        type,
        message,
        call,
        timeNs,
        launch,
      })),
    };
  });
}

/** A mistake anywhere in the list deletes nothing. */
export function deleteRuns(path: string, runs: readonly number[]): Promise<TraceSummary> {
  return withTrace(path, ({ trace }) => {
    if (trace.readOnly) throw new UserError(`${path} is read-only.`);
    const ids = [...new Set(runs)].map((run) => getRun(trace, run).id);
    for (const run of ids.includes(RECORDING) ? [RECORDING] : ids) deleteRun(trace, run);
    return summarizeTrace(trace);
  });
}

export function runAt({ traces }: Workspace, { trace: path, run }: RunAddress): Promise<RunSummary> {
  return traces.use(path, ({ trace }) => getRun(trace, run));
}

export function isReadOnly({ traces }: Workspace, path: string): Promise<boolean> {
  return traces.use(path, ({ trace }) => trace.readOnly);
}

/** By its label or id. */
export function bufferNamed({ traces }: Workspace, path: string, name: string): Promise<ObjectRef> {
  return traces.use(path, ({ trace, api }) => {
    requireContents(api);
    return objectNamed(trace, 'buffer', name);
  });
}

export function newestProfile({ traces }: Workspace, path: string): Promise<Profile | undefined> {
  return traces.use(path, ({ trace }) => listProfiles(trace)[0]);
}
