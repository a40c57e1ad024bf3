/** The jobs that run kernels on the CPU to look inside them. */
import type { BarrierReport } from '../../shared/barriers.ts';
import type { BarrierSettings } from '../analysis/barriers/barriers.ts';
import type { HandlerKit, Handlers, Workspace } from './handlers.ts';
import { runTask } from './kernel-process/run-task.ts';
import type { TraceFile, Tasks } from './kernel-process/tasks.ts';
import { withBarrierCosts } from './replay/barrier-cost.ts';

type KernelMethod = 'barriers' | 'debugThread' | 'findWriters';

export async function analyse<Name extends KernelMethod>(
  workspace: Workspace,
  task: Name,
  { trace: path, ...request }: { trace: string } & Omit<Tasks[Name]['request'], keyof TraceFile>,
): Promise<Tasks[Name]['result']> {
  const file = await workspace.traces.use(path, ({ trace }) => trace.file);
  return runTask(workspace, task, { ...request, path, file } as unknown as Tasks[Name]['request']);
}

/** With `cost`, it replays the recording to time the barriers that can go. */
export async function examineBarriers(
  workspace: Workspace,
  { cost = true, ...request }: BarrierSettings & { readonly trace: string; readonly cost?: boolean },
): Promise<BarrierReport> {
  return withBarrierCosts(workspace, request.trace, await analyse(workspace, 'barriers', request), cost);
}

export function kernelHandlers(kit: HandlerKit): Handlers<KernelMethod> {
  return {
    barriers: kit.job('barriers', examineBarriers),
    debugThread: kit.job('debugThread', (job, request) => analyse(job, 'debugThread', request)),
    findWriters: kit.job('findWriters', (job, request) => analyse(job, 'findWriters', request)),
  };
}
