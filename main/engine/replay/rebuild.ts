/** Makes sure that contents which were not recorded can be read, by replaying if no run has them yet. */
import { replaySettings } from '../../../shared/replay.ts';
import { backendsFor, simulatingBackend } from '../drivers.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { faithfulReplays, RunContents } from '../../analysis/buffers/moments.ts';
import { getLaunch } from '../../trace/commands.ts';
import { END_OF_RUN } from '../../trace/contents.ts';
import { listObjects } from '../../trace/objects.ts';
import type { BufferRange } from '../../trace/operations.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { CannotRun } from '../kernel-process/run-task.ts';
import { replay } from './replay.ts';

/** Ranges of the recording's buffers, each just before a position. */
export type Wanted = readonly (BufferRange & { readonly position: number })[];

async function replayAsRecorded(workspace: Workspace, path: string, around: number): Promise<void> {
  const on = (backend?: string): Promise<unknown> => replay(workspace, path, replaySettings.parse({ backend }), around);
  await on().catch(async (error: unknown) => {
    const [tried] = await workspace.traces.use(path, ({ api }) => backendsFor(api));
    const other = simulatingBackend();
    if (!(error instanceof CannotRun) || !other || other === tried) throw error;
    return on(other.name).catch((second: unknown) => Promise.reject(second instanceof CannotRun ? error : second));
  });
}

export async function rebuild(workspace: Workspace, path: string, find: (catalog: Catalog) => Wanted): Promise<void> {
  const lacking = await workspace.traces.use(path, (catalog) => {
    const contents = new RunContents(catalog.trace, RECORDING);
    return find(catalog).find((part) => contents.locate(part.buffer, part, part.position).provenance === 'missing');
  });
  if (lacking) await replayAsRecorded(workspace, path, lacking.position);
}

/** What a launch binds, before and after it; or with null, every buffer at the end. */
export function wantedFor(catalog: Catalog, launch: number | null): Wanted {
  if (launch === null) {
    const buffers = listObjects(catalog.trace, 'buffer');
    return buffers.map(({ id }) => ({ buffer: id, offset: 0, size: catalog.bufferSize(id), position: END_OF_RUN }));
  }
  const { operation, position } = getLaunch(catalog.trace, RECORDING, launch);
  const ranges = catalog
    .uses(operation)
    .flatMap(({ resource, range }) => (range ? [{ buffer: resource, ...range }] : []));
  return [position, position + 1].flatMap((at) => ranges.map((range) => ({ ...range, position: at })));
}

/** For work that reads the whole recording. The `excluded` run will not do. */
export async function rebuildAll(workspace: Workspace, path: string, excluded?: number): Promise<void> {
  const isLacking = await workspace.traces.use(
    path,
    ({ trace }) =>
      getRun(trace, RECORDING).withoutContents > 0 && faithfulReplays(trace).every(({ id }) => id === excluded),
  );
  if (isLacking) await replayAsRecorded(workspace, path, 0);
}
