/** Finds the driver for a trace's API, and the backend for a job. */
import {
  namesWith,
  NO_API,
  requireContents,
  type ApiTraits,
  type BackendTraits,
  type TraceDrivers,
} from '../../shared/drivers.ts';
import { UserError } from '../../shared/errors.ts';
import type { ReplaySettings } from '../../shared/replay.ts';
import type { ApiFindings } from '../analysis/findings/source.ts';
import type { ApiDriver, BackendDriver, Editing, Reduction } from '../drivers/driver.ts';
import { APIS, BACKENDS, type Named } from '../drivers/drivers.ts';
import type { ImportedApi } from '../recording/importer.ts';
import { apiNamed } from '../trace/api.ts';

export type NamedBackend = Named<BackendDriver>;

export const ALL_BACKENDS: readonly BackendTraits[] = BACKENDS;
/** Such as "CUDA, Vulkan or WebGPU". */
export const RECORDED_APIS = apiNamed(APIS, NO_API).title;

/** A line for each API whose recorder cannot run here. */
export function describeUnrecorded(): string[] {
  return APIS.flatMap(({ title, recorderProblem }) => {
    const { message, fix } = recorderProblem?.() ?? {};
    return message ? `${title} was not recorded. ${message}${fix ? ` Fix: ${fix}` : ''}` : [];
  });
}

/** Those that can run its recordings, the default first. */
export function backendsFor({ name: api }: Pick<ApiTraits, 'name'>): NamedBackend[] {
  if (apiNamed(APIS, api).isTimesOnly) return [];
  return BACKENDS.filter(({ name, runs }) => runs === 'any' || name === api || api === NO_API);
}

export function driversFor(apiName: string): TraceDrivers {
  const { name, title, impliesBarriers, shaderExtension, isTimesOnly } = apiNamed(APIS, apiName);
  return { api: { name, title, impliesBarriers, shaderExtension, isTimesOnly }, backends: backendsFor({ name }) };
}

/** @throws UserError unless it can run this API's recordings. */
export function requireBackend(api: ApiTraits, name: string): NamedBackend {
  requireContents(api);
  const able = backendsFor(api);
  const backend = able.find((each) => each.name === name);
  if (backend) return backend;
  const problem = BACKENDS.some((each) => each.name === name)
    ? `The ${name} backend runs only ${apiNamed(APIS, name).title} recordings`
    : `There is no backend "${name}"`;
  throw new UserError(
    `${problem}. This one is of ${api.title}, and runs on ${able.map((each) => each.name).join(' or ')}.`,
  );
}

/** The one that is named, or else the API's own, unless only another takes the settings. */
export function backendFor(api: ApiTraits, { backend: name, sync, alias, subgroupSize }: ReplaySettings): NamedBackend {
  requireContents(api);
  const able = backendsFor(api);
  const takes = ({ takesAliasRules, choosesSchedule }: BackendTraits): boolean =>
    (!alias || takesAliasRules) && (!subgroupSize || choosesSchedule);
  const backend = name === null ? (able.find(takes) ?? able[0]) : requireBackend(api, name);
  if (!backend) throw new UserError(`No backend runs ${api.title} recordings.`);
  if (sync === 'none' && !backend.dropsBarriers) {
    const who = backend.runs === 'own' ? api.title : `The ${backend.name} backend`;
    const others = able.flatMap((each) => (each.dropsBarriers ? `\`--backend ${each.name}\`` : [])).join(' or ');
    const barriers = api.impliesBarriers ? 'its implied barriers' : 'barriers';
    throw new UserError(`${who} cannot run without ${barriers}. Use \`--sync none\` with ${others}.`);
  }
  if (!takes(backend)) {
    const [names, job] = alias
      ? [namesWith(able, 'takesAliasRules'), 'run aliased bindings']
      : [namesWith(able, 'choosesSchedule'), 'choose the subgroup size'];
    throw new UserError(`Only the ${names} backend can ${job}.`);
  }
  return backend;
}

/** The one with no limits on workgroups or features, which therefore serves where an adapter will not. */
export function simulatingBackend(): NamedBackend | undefined {
  return BACKENDS.find(({ runs, choosesSchedule }) => runs === 'any' && choosesSchedule);
}

export function loadImporters(): Promise<ImportedApi[]> {
  return Promise.all(APIS.map(async (api) => ({ ...api, createImporter: await api.loadImporter() })));
}

function driverOf(api: string): ApiDriver | undefined {
  const driver = APIS.find(({ name }) => name === api);
  if (driver || api === NO_API) return driver;
  throw new UserError(`The trace was recorded from the API "${api}", which this Kernelscope has no driver for.`);
}

export async function findingsFor(api: string): Promise<ApiFindings> {
  return (await driverOf(api)?.loadFindings?.()) ?? { sources: [] };
}

export async function editingFor(api: string): Promise<Editing> {
  requireContents(apiNamed(APIS, api));
  const editing = await driverOf(api)?.loadEditing?.();
  if (!editing) throw new UserError('The trace has no shaders that can be edited.');
  return editing;
}

export async function reductionFor(api: string): Promise<Reduction> {
  requireContents(apiNamed(APIS, api));
  const reduction = await driverOf(api)?.loadReduction?.();
  if (!reduction) throw new UserError(`A ${apiNamed(APIS, api).title} recording cannot be reduced.`);
  return reduction;
}
