/** Finishes the trace of a recording that was killed along with its writer, from the spool that it left. */
import { copyFileSync, existsSync, realpathSync, statSync } from 'node:fs';
import { messageOf } from '../../shared/errors.ts';
import { getLayouts } from '../trace/layouts.ts';
import { listProfiles } from '../trace/profiles.ts';
import { endRun, listRuns, RECORDING } from '../trace/runs.ts';
import { PAGE_BYTES, Trace } from '../trace/trace.ts';
import type { ImportedApi } from './importer.ts';
import { claimBeside, discardTrace, isSameFile, keepTrace, openOutput } from './output-file.ts';
import { keepRecording } from './recording-output.ts';
import { SpoolReader } from './spool-reader.ts';
import { finishAbandoned, inodeOf, isOwnFolder, listUnfinished, versionOf, type Unfinished } from './unfinished.ts';
import { rewriteRecording } from './write-recording.ts';

const RECOVERED = 'Kernelscope was killed while it recorded, and the trace was recovered afterwards';
const CUT_SHORT = 'Kernelscope was killed while it recorded, and what it had yet to write is lost';

/** A window asks at every request, and would fail as often. */
const failed = new Set<string>();

interface Draft {
  readonly startedAt?: string;
  readonly complete?: boolean;
  /** Something was stored in it while it was being recorded. */
  readonly hasAdditions?: boolean;
}

function readDraft(file: string): Draft {
  let trace: Trace | undefined;
  try {
    trace = Trace.open(file);
    const [run, ...others] = listRuns(trace);
    const hasAdditions = [others, listProfiles(trace), Object.keys(getLayouts(trace))].some(({ length }) => length > 0);
    return { startedAt: run?.startedAt, complete: run?.complete, hasAdditions };
  } catch (error) {
    // The writer had made no table yet, or its first transaction has just been rolled back.
    if (statSync(file).size <= PAGE_BYTES) return {};
    throw error;
  } finally {
    trace?.close();
  }
}

function rewrite(unfinished: Unfinished, apis: readonly ImportedApi[], file: string, { hasAdditions }: Draft): void {
  const output = openOutput({ path: file, replace: true });
  try {
    rewriteRecording(unfinished, apis, output.draft, RECOVERED);
    if (hasAdditions) copyFileSync(file, claimBeside(file, 'before-recovery'));
    keepTrace(output);
  } catch (error) {
    discardTrace(output);
    throw error;
  }
}

function markCutShort(file: string): void {
  const trace = Trace.open(file);
  try {
    trace.write(() => endRun(trace, RECORDING, false, CUT_SHORT));
  } finally {
    trace.close();
  }
}

/** False if `file` is not what the recording wrote: inodes are used again, and `cp` writes over a file. */
function recoverDraft(unfinished: Unfinished, apis: readonly ImportedApi[], file: string): boolean {
  const { output, run, spool, draftInode } = unfinished;
  if (inodeOf(file) !== draftInode) return false;
  const draft = readDraft(file);
  const isOwn = draft.startedAt ? draft.startedAt === run.startedAt : isSameFile(file, output.draft);
  if (!isOwn || draft.complete || !isOwnFolder(spool)) return isOwn;
  const reader = new SpoolReader(spool);
  // Another version may have left it, whose frames are not ours to read.
  const isReadable = reader.streams().every(({ api }) => apis.some(({ name }) => name === api));
  if (reader.isWhole() && isReadable) rewrite(unfinished, apis, file, draft);
  else markCutShort(file);
  return true;
}

/** The trace that a forced recording was to replace is still there, and gives way now as it would have then. */
function recoverReplacement(unfinished: Unfinished, apis: readonly ImportedApi[]): boolean {
  const { output, spool } = unfinished;
  if (!recoverDraft(unfinished, apis, output.draft)) return false;
  if (isOwnFolder(spool) && !new SpoolReader(spool).failure()) keepRecording(output);
  return true;
}

/** Does nothing to a trace that needs nothing. If it fails, the trace opens as it is, and the spool stays. */
export async function recoverTrace(path: string, loadApis: () => Promise<readonly ImportedApi[]>): Promise<void> {
  for (const unfinished of listUnfinished()) {
    const { entry, output, draftInode, replacedVersion } = unfinished;
    try {
      if (!existsSync(path) || failed.has(entry)) continue;
      const file = realpathSync(path);
      const isDraft = inodeOf(file) === draftInode;
      if (!isDraft && file !== output.replaces) continue;
      const apis = await loadApis();
      finishAbandoned(unfinished, () =>
        isDraft
          ? recoverDraft(unfinished, apis, file)
          : versionOf(file) === replacedVersion && recoverReplacement(unfinished, apis),
      );
    } catch (error) {
      failed.add(entry);
      console.error(`The recording of ${path} was killed, and could not be recovered: ${messageOf(error)}`);
    }
  }
}
