import { UserError } from '../../../shared/errors.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import { judgeBarriers } from '../../analysis/barriers/barriers.ts';
import { debugThread, findWriters } from '../../analysis/debugger/debugger.ts';
import { gatherFindings } from '../../analysis/findings/gather.ts';
import { countKernels } from '../../analysis/profile/count-kernels.ts';
import type { Backend } from '../../replay/backend.ts';
import { CpuBackend } from '../../drivers/cpu/backend.ts';
import type { Instruments } from '../../replay/execute.ts';
import { outputsToKeep } from '../../replay/keep.ts';
import { WebGpuBackend } from '../../drivers/webgpu/replay/backend.ts';
import { ReplayDevice } from '../../drivers/webgpu/replay/device.ts';
import { readTexture } from '../../drivers/webgpu/replay/textures.ts';
import { getRun } from '../../trace/runs.ts';
import { DEFAULT_BUDGET_MIB } from '../../recording/budget.ts';
import { repeatPasses } from './repeat-passes.ts';
import { ReplayWriter } from './replay-writer.ts';
import type { Session, Surveyed } from './session.ts';
import type { TaskName, Tasks } from './tasks.ts';

const BARE: Instruments = { timestamps: false, keeps: () => false };

type Task<Name extends TaskName> = (
  session: Session,
  request: Tasks[Name]['request'],
) => Promise<Tasks[Name]['result']>;

async function createBackend(session: Session, settings: ReplaySettings): Promise<Backend> {
  const { catalog } = session;
  if (settings.backend === 'cpu') return new CpuBackend(catalog, settings, () => session.tick());
  if (settings.backend === 'webgpu') return new WebGpuBackend(catalog);
  // Only now, since it loads a native module that nothing else needs.
  const { CudaBackend } = await import('../../drivers/cuda/backend.ts');
  return new CudaBackend(catalog, settings);
}

const replay: Task<'replay'> = async (session, request) => {
  const { settings, plan, run, around } = request;
  const catalog = session.open(request);
  const backend = await createBackend(session, settings);
  const [surveyed] = (await session.start(backend, [plan], settings)) as [Surveyed];
  const keeps = settings.light
    ? BARE.keeps
    : outputsToKeep(catalog, surveyed.survey, around, DEFAULT_BUDGET_MIB * 2 ** 20);
  const writer = new ReplayWriter(catalog, run, backend.devices());
  const instruments = { timestamps: getRun(catalog.trace, run).instrumentation.timestamps, keeps };
  writer.end(await session.run('Replaying', backend, surveyed, instruments, (steps) => writer.write(steps)));
  return null;
};

const measure: Task<'measure'> = async (session, request) => {
  session.open(request);
  return repeatPasses(session, await createBackend(session, request.settings), request);
};

const readTextures: Task<'readTextures'> = async (session, request) => {
  const { settings, plan, textures } = request;
  const catalog = session.open(request);
  const backend = new WebGpuBackend(catalog);
  const [withLaunch, upTo] = (await session.start(backend, [{ ...plan, end: plan.end + 1 }, plan], settings)) as [
    Surveyed,
    Surveyed,
  ];
  const lastUse = new Map([...upTo.survey.lastUse].filter(([id]) => !textures.includes(id)));
  // The launch is not run, but what is drawn for it must be.
  const survey = { ...upTo.survey, lastUse, computedOn: withLaunch.survey.computedOn };
  await session.run('Rebuilding textures', backend, { plan, survey }, BARE, () => {});
  const read = textures.map((id) => {
    const device = catalog.object(id)?.device;
    if (device === undefined) throw new UserError(`the trace has no texture #${id}`);
    return readTexture(backend.device(device), id, backend.objects.get(id));
  });
  return (await Promise.all(read)).flat();
};

const compile: Task<'compile'> = async (_session, { code }) => (await ReplayDevice.open([])).compile(code);

export const TASKS: { readonly [Name in TaskName]: Task<Name> } = {
  replay,
  measure,
  readTextures,
  compile,
  // Imported late, so that other tasks start without the YAML reader.
  compileTest: async (_session, request) => (await import('../pipeline/run-test.ts')).compileTest(request),
  runTest: async (session, request) => (await import('../pipeline/run-test.ts')).runTest(session, request),
  check: (session, request) => gatherFindings(session.open(request), request, session.job),
  countKernels: (session, request) => countKernels(session.open(request), request, session.job),
  barriers: (session, request) => judgeBarriers(session.open(request), request, session.job),
  debugThread: (session, request) => debugThread(session.open(request), request, session.job),
  findWriters: (session, request) => findWriters(session.open(request), request, session.job),
};
