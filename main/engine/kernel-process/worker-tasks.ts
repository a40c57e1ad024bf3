import { UserError } from '../../../shared/errors.ts';
import { judgeBarriers } from '../../analysis/barriers/barriers.ts';
import { debugThread, findWriters } from '../../analysis/debugger/debugger.ts';
import { gatherFindings } from '../../analysis/findings/gather.ts';
import { countKernels } from '../../analysis/profile/count-kernels.ts';
import { editingFor, findingsFor } from '../drivers.ts';
import type { Instruments } from '../../replay/execute.ts';
import { outputsToKeep } from '../../replay/keep.ts';
import { getRun } from '../../trace/runs.ts';
import { DEFAULT_BUDGET_MIB } from '../../../shared/budget.ts';
import { repeatPasses } from './repeat-passes.ts';
import { ReplayWriter } from './replay-writer.ts';
import type { Session, Surveyed } from './session.ts';
import type { TaskName, Tasks } from './tasks.ts';

const BARE: Instruments = { timestamps: false, keeps: () => false };

type Task<Name extends TaskName> = (
  session: Session,
  request: Tasks[Name]['request'],
) => Promise<Tasks[Name]['result']>;

const replay: Task<'replay'> = async (session, request) => {
  const { settings, plan, run, around } = request;
  const catalog = session.open(request);
  const backend = await session.createBackend(settings);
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
  return repeatPasses(session, await session.createBackend(request.settings), request);
};

const readTextures: Task<'readTextures'> = async (session, request) => {
  const { settings, plan, textures } = request;
  session.open(request);
  const backend = await session.createBackend(settings);
  const [withLaunch, upTo] = (await session.start(backend, [{ ...plan, end: plan.end + 1 }, plan], settings)) as [
    Surveyed,
    Surveyed,
  ];
  const lastUse = new Map([...upTo.survey.lastUse].filter(([id]) => !textures.includes(id)));
  // The launch is not run, but what is drawn for it must be.
  const survey = { ...upTo.survey, lastUse, computedOn: withLaunch.survey.computedOn };
  await session.run('Rebuilding textures', backend, { plan, survey }, BARE, () => {});
  const read = textures.map((id) => {
    if (!backend.readTexture) throw new UserError('The launch uses a texture, which its backend cannot read.');
    return backend.readTexture(id);
  });
  return (await Promise.all(read)).flat();
};

const compile: Task<'compile'> = async (_session, { api, code }) => (await editingFor(api)).compile(code);

export const TASKS: { readonly [Name in TaskName]: Task<Name> } = {
  replay,
  measure,
  readTextures,
  compile,
  // Imported late, so that other tasks start without the YAML reader.
  compileTest: async (_session, request) => (await import('../pipeline/run-test.ts')).compileTest(request),
  runTest: async (session, request) => (await import('../pipeline/run-test.ts')).runTest(session, request),
  check: async (session, request) => {
    const catalog = session.open(request);
    return gatherFindings(catalog, await findingsFor(catalog.api.name), request, session.job);
  },
  countKernels: (session, request) => countKernels(session.open(request), request, session.job),
  barriers: (session, request) => judgeBarriers(session.open(request), request, session.job),
  debugThread: (session, request) => debugThread(session.open(request), request, session.job),
  findWriters: (session, request) => findWriters(session.open(request), request, session.job),
};
