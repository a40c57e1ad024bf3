import { UserError } from '../../../shared/errors.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import { judgeBarriers } from '../../analysis/barriers/barriers.ts';
import { debugThread, findWriters } from '../../analysis/debugger/debugger.ts';
import { gatherFindings } from '../../analysis/findings/gather.ts';
import type { Backend } from '../../replay/backend.ts';
import { CpuBackend } from '../../replay/cpu/backend.ts';
import type { Instruments } from '../../replay/execute.ts';
import { outputsToKeep } from '../../replay/keep.ts';
import { WebGpuBackend } from '../../replay/webgpu/backend.ts';
import { ReplayDevice } from '../../replay/webgpu/device.ts';
import { readTexture } from '../../replay/webgpu/textures.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { DEFAULT_BUDGET_MIB } from '../record/budget.ts';
import { ReplayWriter } from './replay-writer.ts';
import type { Session, Surveyed } from './session.ts';
import type { Sample, TaskName, Tasks } from './tasks.ts';

/** Repeats stop at whichever of these comes first, but not before there are enough for a spread. */
const REPEATS = { least: 3, most: 15, forMs: 3000 };
/** A pass this long has no warm-up to speak of, and is too slow to repeat. */
const LONG_PASS_NS = 3e9;

const BARE: Instruments = { timestamps: false, keeps: () => false };

type Task<Name extends TaskName> = (
  session: Session,
  request: Tasks[Name]['request'],
) => Promise<Tasks[Name]['result']>;

function createBackend(session: Session, settings: ReplaySettings): Backend {
  const { catalog } = session;
  return settings.backend === 'cpu'
    ? new CpuBackend(catalog, settings, () => session.tick())
    : new WebGpuBackend(catalog);
}

const replay: Task<'replay'> = async (session, request) => {
  const { settings, plan, run, around } = request;
  const catalog = session.open(request);
  const backend = createBackend(session, settings);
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
  const { settings, variants } = request;
  const catalog = session.open(request);
  const backend = createBackend(session, settings);
  const plans = variants.map(({ plan }) => plan);
  const surveyed = await session.start(backend, plans, settings);
  const { launches } = getRun(catalog.trace, RECORDING);

  const round = async (message: string): Promise<Sample[]> => {
    const samples: Sample[] = [];
    for (const [i, { timestamps }] of variants.entries()) {
      const launchNs = new Float64Array(timestamps ? launches : 0).fill(NaN);
      const phaseNs = await session.run(message, backend, surveyed[i] as Surveyed, { ...BARE, timestamps }, (steps) => {
        for (const { command, time } of steps.flatMap(({ works }) => works)) {
          if (time && command.launch !== null) launchNs[command.launch] = time.durationNs;
        }
      });
      samples.push({ phaseNs, launchNs });
    }
    return samples;
  };

  // In turn, so that a change in the machine's load or clocks falls on every variant.
  const first = await round('Warming up');
  const isSlow = first.some(({ phaseNs }) => phaseNs > LONG_PASS_NS);
  const rounds = isSlow ? [first] : [];
  const deadline = performance.now() + REPEATS.forMs;
  while (!isSlow && rounds.length < (performance.now() < deadline ? REPEATS.most : REPEATS.least)) {
    rounds.push(await round(`Timing, repeat ${rounds.length + 1}`));
  }
  return variants.map((_, i) => rounds.map((samples) => samples[i] as Sample));
};

const readTextures: Task<'readTextures'> = async (session, request) => {
  const { settings, position, textures } = request;
  const catalog = session.open(request);
  const backend = new WebGpuBackend(catalog);
  const plan = { sync: 'recorded', substitutes: new Map(), end: position } as const;
  const [, upTo] = (await session.start(backend, [{ ...plan, end: position + 1 }, plan], settings)) as [
    Surveyed,
    Surveyed,
  ];
  const lastUse = new Map([...upTo.survey.lastUse].filter(([id]) => !textures.includes(id)));
  await session.run('Rebuilding textures', backend, { plan, survey: { ...upTo.survey, lastUse } }, BARE, () => {});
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
  check: (session, request) => gatherFindings(session.open(request), request, session.job),
  barriers: (session, request) => judgeBarriers(session.open(request), request, session.job),
  debugThread: (session, request) => debugThread(session.open(request), request, session.job),
  findWriters: (session, request) => findWriters(session.open(request), request, session.job),
};
