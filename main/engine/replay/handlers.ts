import { backendsFor } from '../drivers.ts';
import { deleteRun } from '../../trace/runs.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { compare, compareSync, repeatReplay, replayEdit } from './compare.ts';
import { rebuild, wantedFor } from './rebuild.ts';
import { reduce } from './reduce.ts';
import { replay, resultOf } from './replay.ts';
import { runReplayTask } from './tasks.ts';
import { listTunables } from './tunables.ts';

type ReplayMethod =
  | 'replay'
  | 'repeatReplay'
  | 'replayEdit'
  | 'listTunables'
  | 'rebuildContents'
  | 'compare'
  | 'compareSync'
  | 'reduce'
  | 'deleteRun'
  | 'compileShader';

export function replayHandlers(kit: HandlerKit): Handlers<ReplayMethod> {
  return {
    replay: kit.job('replay', async (job, { trace, settings }) => resultOf(await replay(job, trace, settings))),
    repeatReplay: kit.job('repeatReplay', (job, { trace, settings, repeats }) =>
      repeatReplay(job, trace, settings, repeats),
    ),
    replayEdit: kit.job('replayEdit', (job, { trace, settings }) => replayEdit(job, trace, settings)),
    listTunables: kit.query(listTunables),
    rebuildContents: kit.job('rebuildContents', async (job, { trace, launch }) => {
      await rebuild(job, trace, (catalog) => wantedFor(catalog, launch));
      return null;
    }),
    compare: kit.job('compare', (job, { left, right, tolerance }) => compare(job, left, right, tolerance)),
    compareSync: kit.job('compareSync', (job, { trace, settings }) => compareSync(job, trace, settings)),
    reduce: kit.job('reduce', (job, { trace, run, launch, output }) =>
      reduce(job, { trace, run }, launch, output, false),
    ),
    deleteRun: kit.change(({ trace }, { run }) => deleteRun(trace, run)),
    compileShader: kit.query(({ api }, { code }) => {
      const job = { signal: new AbortController().signal, progress() {} };
      return runReplayTask(job, 'compile', { api: api.name, code }, backendsFor(api)[0]);
    }),
  };
}
