/** Times a trace's kernels on each backend, compares them, and stores the result in the trace. */
import type { Roofs } from '../../../shared/bounds.ts';
import type { ApiTraits, BackendTraits } from '../../../shared/drivers.ts';
import { UserError } from '../../../shared/errors.ts';
import { isSameGpuName } from '../../../shared/format.ts';
import type { KernelProfile, Profile, ProfileSettings } from '../../../shared/profile.ts';
import { runAnalysis } from '../analyses/tasks.ts';
import type { Counted } from '../../analysis/profile/count-kernels.ts';
import { diagnose } from '../../analysis/profile/diagnose.ts';
import { median } from '../../analysis/statistics.ts';
import { launchesByKernel } from '../../analysis/profile/kernel-times.ts';
import { allRatios, type Timed } from '../../analysis/profile/ratios.ts';
import { backendsFor, requireBackend } from '../drivers.ts';
import { addProfile } from '../../trace/profiles.ts';
import { RECORDING } from '../../trace/runs.ts';
import { gpuEnvironment, probeAdapters } from '../../host/adapters.ts';
import type { Workspace } from '../handlers.ts';
import { CannotRun } from '../kernel-process/run-task.ts';
import { profileBackend } from './backend-profile.ts';
import { roofsFor } from './roofs.ts';

/** The kernels whose lines are counted: those that take the most time. */
const MOST_COUNTED = 24;

/** In the order of the backends, whichever way they were given. */
function chosenBackends(api: ApiTraits, { backends: names }: ProfileSettings): BackendTraits[] {
  const untimed = names?.find((name) => !requireBackend(api, name).timesLaunches);
  if (untimed) throw new UserError(`The ${untimed} backend's times would say nothing about a GPU.`);
  const timing = backendsFor(api).filter(({ timesLaunches }) => timesLaunches);
  if (timing.length === 0) throw new UserError(`No backend times ${api.title} recordings.`);
  return names ? timing.filter(({ name }) => names.includes(name)) : timing.slice(0, 1);
}

/** An API need not say which card an adapter is, so only a machine's one card of that name is certain. */
async function compareHardware(timed: readonly Timed[]): Promise<Profile['hardware']> {
  const [first, second] = timed.flatMap(({ profile: { backend, edited, adapter } }) =>
    edited ? [] : { backend, ...adapter },
  );
  if (!first || !second) return null;
  if (!isSameGpuName(first.device, second.device)) {
    return {
      sameGpu: false,
      note: `The backends ran on different hardware: ${first.backend} on ${first.device}, and ${second.backend} on ${second.device}.`,
    };
  }
  const { adapters } = await probeAdapters(await gpuEnvironment());
  const alike = adapters.filter(({ name }) => isSameGpuName(name, second.device));
  const cards = alike.filter(({ backend }) => backend === alike[0]?.backend).length;
  if (cards === 1) return { sameGpu: true, note: `Both backends ran on the same GPU, ${second.device}.` };
  return { sameGpu: null, note: `Both backends ran on an ${second.device}, but not for certain on the same one.` };
}

function diagnosed({ kernels, passes }: Timed, roofs: Roofs | string, { demands, findings }: Counted): KernelProfile[] {
  return kernels.map(({ figures }) => {
    const demand = demands.get(figures.name);
    const ns = demand ? median(passes.map((times) => times[demand.launch] ?? NaN)) : NaN;
    if (!demand || !(ns > 0)) return { ...figures, bound: null, advice: null, evidence: null };
    const notes = findings.filter(({ kernel }) => kernel === figures.name);
    return { ...figures, ...diagnose(demand, ns, roofs, notes) };
  });
}

export async function profile(workspace: Workspace, path: string, settings: ProfileSettings): Promise<Profile> {
  const { traces } = workspace;
  const backends = await traces.use(path, ({ api }) => chosenBackends(api, settings));
  const file = await traces.makeWritable(path);
  const byKernel = await traces.use(path, launchesByKernel);
  if (byKernel.size === 0) throw new UserError('The trace has no launches to profile.');
  const { launch: asked } = settings;
  const [askedKernel] = [...byKernel].find(([, launches]) => asked !== null && launches.includes(asked)) ?? [];
  if (asked !== null && askedKernel === undefined) throw new UserError(`The recording has no launch ${asked}.`);

  const timed: Timed[] = [];
  const remarks: string[] = [];
  for (const backend of backends) {
    const progress = (message: string, fraction?: number): void =>
      workspace.progress(`${backend.name}: ${message}`, fraction);
    try {
      timed.push(
        ...(await profileBackend(
          { ...workspace, progress },
          path,
          backend,
          settings,
          byKernel,
          timed[0]?.profile.adapter.device ?? null,
        )),
      );
    } catch (error) {
      // The other backend's figures are still worth having.
      if (!(error instanceof CannotRun)) throw error;
      remarks.push(error.message);
    }
  }
  if (timed.length === 0) throw new UserError(remarks.join('\n'));
  for (const { profile: each, kernels } of timed) {
    if (kernels.length === 0)
      remarks.push(`No kernel was timed on ${each.backend}: no launch ran, or the adapter has no timestamps.`);
  }

  const roofs = new Map<string, Roofs | string>();
  for (const each of timed.filter(({ kernels, profile: { edited } }) => kernels.length > 0 && !edited))
    roofs.set(each.profile.backend, await roofsFor(workspace, each));

  const slowest = (timed[0]?.kernels ?? []).flatMap(({ figures }) =>
    figures.name === askedKernel ? [] : (figures.slowest?.[0]?.launch ?? []),
  );
  const launches = [...(asked === null ? [] : [asked]), ...slowest].slice(0, MOST_COUNTED);
  const count = (run: number): Promise<Counted> =>
    runAnalysis(workspace, 'countKernels', { path, file, run, launches });
  const editedRun = timed.find((each) => each.profile.edited)?.profile.run;
  const original = await count(RECORDING);
  const edit = editedRun === undefined ? undefined : { run: editedRun, ...(await count(editedRun)) };
  const made = {
    madeAt: new Date().toISOString(),
    backends: timed.map(({ profile: each }) => {
      const own = roofs.get(each.backend);
      return { ...each, roofs: typeof own === 'object' ? own : null };
    }),
    kernels: timed.flatMap((each) =>
      diagnosed(each, roofs.get(each.profile.backend) ?? '', (each.profile.edited && edit) || original),
    ),
    ratios: allRatios(timed),
    hardware: await compareHardware(timed),
    counts: original.counts,
    findings: original.findings,
    ...(edit && { edit: { run: edit.run, counts: edit.counts, findings: edit.findings } }),
    remarks,
  };
  return traces.use(path, ({ trace }) => ({ id: trace.write(() => addProfile(trace, made)), ...made }));
}
