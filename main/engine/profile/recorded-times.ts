import type { RecordedTimes } from '../../../shared/recorded-times.ts';
import { requireIntact } from '../../analysis/intact.ts';
import { gatherTimes, setSideBySide, type Gathered } from '../../analysis/profile/recorded-times.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';

export async function compareTimes(workspace: Workspace, trace: string, other: string): Promise<RecordedTimes> {
  const gather = (path: string): Promise<Gathered> =>
    workspace.traces.use(path, async (catalog) => {
      await requireIntact(catalog.trace, [RECORDING], workspace);
      return gatherTimes(catalog, path);
    });
  return setSideBySide(await gather(trace), await gather(other));
}
