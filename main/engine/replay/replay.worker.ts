/** The tasks that run a plan on a backend, or hold its output against the simulator's. */
import type { Roofs } from '../../../shared/bounds.ts';
import { UserError } from '../../../shared/errors.ts';
import { isSameGpuName } from '../../../shared/format.ts';
import type { CompileMessage, ReplaySettings } from '../../../shared/replay.ts';
import { measureRoofs } from '../../analysis/profile/roofs.ts';
import { reproducesOutput, type Reproduction } from '../../analysis/reproduce.ts';
import { BACKENDS } from '../../drivers/drivers.ts';
import { editingFor } from '../drivers.ts';
import type { TraceFile } from '../kernel-process/messages.ts';
import { serveTasks } from '../kernel-process/serve-tasks.ts';
import type { Instruments } from '../../replay/execute.ts';
import { outputsToKeep } from '../../replay/keep.ts';
import type { Plan } from '../../replay/schedule.ts';
import { getRun } from '../../trace/runs.ts';
import { DEFAULT_BUDGET_MIB } from '../../../shared/budget.ts';
import type { TextureContents } from '../../trace/textures.ts';
import { repeatPasses, type Passes, type Measured } from './repeat-passes.ts';
import { ReplayWriter } from './replay-writer.ts';
import type { Session, Surveyed } from '../kernel-process/session.ts';

const BARE: Instruments = { timestamps: false, keeps: () => false };

interface OnTrace extends TraceFile {
  readonly settings: ReplaySettings;
}

/** Fills in a run. `around` is the position whose contents matter most, should they not all fit the budget. */
async function replay(session: Session, request: OnTrace & { run: number; plan: Plan; around: number }): Promise<void> {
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
}

/** Runs the variants in turn, keeping nothing. */
async function measure(session: Session, request: TraceFile & Passes): Promise<Measured> {
  session.open(request);
  return repeatPasses(session, await session.createBackend(request.settings), request);
}

/** Just before the launch at which the plan ends. */
async function readTextures(
  session: Session,
  request: OnTrace & { plan: Plan & { end: number }; textures: readonly number[] },
): Promise<TextureContents[]> {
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
}

async function compile(_session: Session, { api, code }: { api: string; code: string }): Promise<CompileMessage[]> {
  return (await editingFor(api)).compile(code);
}

async function roofs(session: Session, { backend, gpuName }: { backend: string; gpuName: string }): Promise<Roofs> {
  session.announce('Measuring the roofs');
  const gauge = await BACKENDS.find(({ name }) => name === backend)?.openGauge?.(gpuName);
  if (!gauge || !isSameGpuName(gauge.adapter.device, gpuName))
    throw new UserError(`${backend} does not reach ${gpuName}`);
  return measureRoofs(gauge, backend);
}

function reproduces(session: Session, request: TraceFile & Reproduction): Promise<boolean> {
  return reproducesOutput(session.open(request), request, session.job);
}

const TASKS = { reproduces, replay, measure, roofs, readTextures, compile };
export type ReplayTasks = typeof TASKS;
serveTasks(TASKS);
