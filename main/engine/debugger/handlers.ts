import type { KernelPrints, PrintRequest } from '../../../shared/kernel-prints.ts';
import type { Watched, WatchRequest } from '../../../shared/watch.ts';
import { SMALL_YOUNG_HEAP } from '../../host/system.ts';
import { getLaunch } from '../../trace/commands.ts';
import { canPrint } from '../../trace/launch-memory.ts';
import type { HandlerKit, Handlers, Workspace } from '../handlers.ts';
import { taskRunner } from '../kernel-process/run-task.ts';
import type { DebuggerTasks } from './debugger.worker.ts';

const runDebugger = taskRunner<DebuggerTasks>('debugger', SMALL_YOUNG_HEAP);

export async function watchLaunch(
  job: Workspace,
  { trace, ...request }: WatchRequest & { trace: string },
): Promise<Watched> {
  return runDebugger(job, 'watch', { ...request, ...(await job.traces.locate(trace)) });
}

export async function listPrinted(
  job: Workspace,
  { trace, ...request }: PrintRequest & { trace: string },
): Promise<KernelPrints> {
  return runDebugger(job, 'listPrinted', { ...request, ...(await job.traces.locate(trace)) });
}

export function debuggerHandlers(
  kit: HandlerKit,
): Handlers<'debugThread' | 'findWriters' | 'watch' | 'listPrinted' | 'canPrint'> {
  return {
    watch: kit.job('watch', watchLaunch),
    listPrinted: kit.job('listPrinted', listPrinted),
    canPrint: kit.query((catalog, { run, launch }) => canPrint(catalog, getLaunch(catalog.trace, run, launch))),
    debugThread: kit.job('debugThread', async (job, { trace, ...request }) =>
      runDebugger(job, 'debugThread', { ...request, ...(await job.traces.locate(trace)) }),
    ),
    findWriters: kit.job('findWriters', async (job, { trace, ...request }) =>
      runDebugger(job, 'findWriters', { ...request, ...(await job.traces.locate(trace)) }),
    ),
  };
}
