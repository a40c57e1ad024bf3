/** What drivers state about themselves. Code outside a driver asks these, and never tests a name. */
import { UserError } from './errors.ts';
import type { RunSummary } from './model.ts';

/** The `api` and `backend` of a recording in which no API was used. */
export const NO_API = 'none';

export interface ApiTraits {
  /** Its driver's. */
  readonly name: string;
  /** For messages. */
  readonly title: string;
  /** Otherwise commands are ordered only by the barriers that the program records. */
  readonly impliesBarriers: boolean;
  /** Of a file with an edited shader's text, as in `wgsl`. */
  readonly shaderExtension?: string;
  /** Its recorder sees when work runs, and neither code nor contents. */
  readonly isTimesOnly?: true;
}

/** Why nothing that runs a kernel or reads a buffer works on a trace of such an API. */
export function describeTimesOnly({ title }: ApiTraits): string {
  return `A ${title} recording holds times only: no kernel code and no buffer contents.`;
}

/** @throws UserError */
export function requireContents(api: ApiTraits): void {
  if (api.isTimesOnly) throw new UserError(`${describeTimesOnly(api)} ${TIMES_ONLY_USES}`);
}

const TIMES_ONLY_USES = '`info`, the timeline, `export` for Perfetto and `profile TRACE OTHER_TRACE` show its times.';

export interface Capabilities {
  /** Its own driver's recordings, as the program made them, or any API's through the IR. */
  readonly runs: 'own' | 'any';
  readonly timesLaunches: boolean;
  /** For `--sync none`. */
  readonly dropsBarriers: boolean;
  /** It orders the threads itself, so it takes a seed, a subgroup size and a work limit. */
  readonly choosesSchedule: boolean;
  readonly takesAliasRules: boolean;
  readonly hasMathModes: boolean;
  /** The source that it makes of a kernel, which a command of its name prints. */
  readonly generates: { readonly title: string; readonly language: string; readonly extension: string } | null;
  /** A sentence that goes with its times. */
  readonly caveat: string | null;
}

export interface BackendTraits extends Capabilities {
  /** Its driver's. */
  readonly name: string;
}

export interface TraceDrivers {
  readonly api: ApiTraits;
  /** Those that can run the trace, the default first. */
  readonly backends: readonly BackendTraits[];
}

/** Undefined for one that this build lacks. */
export function backendNamed(backends: readonly BackendTraits[], name: string): BackendTraits | undefined {
  return backends.find((backend) => backend.name === name);
}

/** Such as "cpu or cuda". */
export function namesWith(backends: readonly BackendTraits[], capability: keyof Capabilities): string {
  return backends.flatMap((backend) => (backend[capability] ? backend.name : [])).join(' or ');
}

/** Its API's own implementation ran it, and so applied that API's rules. */
export function ranOnItsApi({ api, backend }: RunSummary): boolean {
  return backend === api;
}
