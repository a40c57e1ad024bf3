/** The recording with some changes, replayed on its own API and checked. */
import type { CheckReport } from '../../../shared/findings.ts';
import { replaySettings, type AddedCall, type ReplaySettings } from '../../../shared/replay.ts';
import type { ShaderCode } from '../../languages/language.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { recordedKernels } from '../../trace/kernel-names.ts';
import { discardRun } from '../../trace/runs.ts';
import { checkTrace, type CheckRequest } from '../check/check.ts';
import type { Workspace } from '../handlers.ts';
import { editOf } from '../replay/edits.ts';
import { replay, type Replayed } from '../replay/replay.ts';

export type FixSettings = Omit<CheckRequest, 'run' | 'keeping'>;

export interface Changes {
  /** By the recording's first module with that code. */
  readonly shaders: ReadonlyMap<number, ShaderCode>;
  readonly calls: readonly AddedCall[];
}

export interface Candidate extends Changes {
  readonly report: CheckReport;
  /** Null for the recording itself. */
  readonly replayed: Replayed | null;
}

/** A program may make many modules of one text, and its author would change them all at once. */
export function modulesLike(catalog: Catalog, module: number): [number, ...number[]] {
  const bytesOf = (id: number): Buffer => Buffer.from(catalog.module(id));
  const code = bytesOf(module);
  const all = new Set([module, ...recordedKernels(catalog.trace).map((kernel) => kernel.module)]);
  return [...all].filter((id) => bytesOf(id).equals(code)).sort((a, b) => a - b) as [number];
}

export function settingsWith(catalog: Catalog, { shaders, calls }: Changes): ReplaySettings {
  const edits = [...shaders].flatMap(([module, code]) => modulesLike(catalog, module).map((id) => editOf(id, code)));
  return replaySettings.parse({ edits, addedCalls: calls });
}

export function discard({ traces }: Workspace, path: string, { replayed }: Pick<Candidate, 'replayed'>): Promise<void> {
  return traces.use(path, ({ trace }) => void (replayed && discardRun(trace, replayed.run)));
}

export async function tryOut(workspace: Workspace, settings: FixSettings, changes: Changes): Promise<Candidate> {
  const { trace } = settings;
  const replayed = await replay(workspace, trace, await workspace.traces.use(trace, (it) => settingsWith(it, changes)));
  try {
    return { ...changes, replayed, report: await checkTrace(workspace, { ...settings, run: replayed.run }) };
  } catch (error) {
    await discard(workspace, trace, { replayed });
    throw error;
  }
}
