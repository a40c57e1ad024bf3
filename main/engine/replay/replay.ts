/** One replay: a new run in the trace, checked against what the program read back. */
import { messageOf, UserError } from '../../../shared/errors.ts';
import { plural } from '../../../shared/format.ts';
import type { ReplayInfo, ReplayResult, ReplaySettings } from '../../../shared/replay.ts';
import { backendFor, editingFor, type NamedBackend } from '../drivers.ts';
import { Catalog } from '../../trace/catalog.ts';
import { describeValues } from '../../analysis/compare/explain.ts';
import { compareReadbacks } from '../../analysis/compare/readbacks.ts';
import { RunPair } from '../../analysis/compare/run-pair.ts';
import { incompleteRuns, uncheckedReadbacks } from '../../analysis/compare/unchecked.ts';
import { isShapedByAtomicOrder } from '../../analysis/compare/atomic-order.ts';
import type { Plan } from '../../replay/schedule.ts';
import { listErrors } from '../../trace/host-calls.ts';
import { addRun, discardRun, endRun, getRun, RECORDING, setReplayInfo } from '../../trace/runs.ts';
import type { Trace } from '../../trace/trace.ts';
import type { Workspace } from '../handlers.ts';
import { applyEdits, NO_EDITS } from './edits.ts';
import { Interrupted } from '../kernel-process/run-task.ts';
import { runReplayTask } from './tasks.ts';

export interface Replayed extends ReplayResult {
  readonly plan: Plan;
  readonly backend: NamedBackend;
}

export function updateReplayInfo(trace: Trace, run: number, changes: Partial<ReplayInfo>): void {
  trace.write(() => setReplayInfo(trace, run, { ...(getRun(trace, run).replay as ReplayInfo), ...changes }));
}

async function beginRun(
  { trace, apis, api }: Catalog,
  backend: NamedBackend,
  settings: ReplaySettings,
): Promise<{ run: number; plan: Plan }> {
  const { sync, seed, alias, nulledSlot, light, tunings, addedCalls } = settings;
  const editing = settings.edits.length + tunings.length > 0 ? await editingFor(api.name) : null;
  return trace.write(() => {
    const { command } = getRun(trace, RECORDING);
    const {
      edited: edits,
      substitutes,
      adjustments,
    } = editing ? applyEdits(new Catalog(trace, apis), editing, settings) : NO_EDITS;
    const instrumentation = { timestamps: !light && backend.timesLaunches, contents: !light };
    const run = addRun(trace, {
      kind: 'replay',
      api: api.name,
      backend: backend.name,
      command,
      startedAt: new Date().toISOString(),
      instrumentation,
    });
    const verdict = 'It did not finish, so it was not checked.';
    setReplayInfo(trace, run, {
      sync,
      seed,
      alias,
      nulledSlot,
      edits,
      ...(tunings.length > 0 && { tunings }),
      ...(addedCalls.length > 0 && { addedCalls }),
      matchesRecording: null,
      verdict,
      syncCost: null,
    });
    return { run, plan: { sync, substitutes, adjustments, addedCalls, runsAliased: alias !== null } };
  });
}

function judge(
  catalog: Catalog,
  run: number,
  { tolerance, edits, tunings }: ReplaySettings,
): Omit<ReplayResult, 'run'> {
  const pair = new RunPair({ catalog, run: RECORDING }, { catalog, run }, tolerance);
  const readbacks = compareReadbacks(pair);
  const { compared, differing, first } = readbacks;
  const [error] = listErrors(catalog.trace, run, 0, 1);
  const refused = error ? ` ${catalog.api.title} refused part of the replay: ${error.message.split('\n')[0]}` : '';
  if (first) {
    const isOrder =
      edits.length + tunings.length === 0 && first.origin && isShapedByAtomicOrder(catalog, RECORDING, first.origin);
    const order = isOrder
      ? ' A launch that led to it uses the order of its atomics; `compare` tells whether that is all that differs.'
      : '';
    const example = describeValues(pair, first.sourceName, first.output);
    return {
      matchesRecording: false,
      verdict: `It differs from ${differing} of the program's ${plural(compared, 'readback')}: ${example}.${order}${refused}`,
    };
  }
  const unchecked = [...incompleteRuns(pair, run), ...uncheckedReadbacks(readbacks)];
  if (compared === 0 || unchecked.length > 0) {
    const nothing =
      readbacks.uncompared === 0 ? 'The program read nothing back to check it against.' : 'It could not be checked.';
    const extent =
      compared > 0
        ? `It could be checked only in part: no difference was found in ${plural(compared, 'readback')}.`
        : nothing;
    return { matchesRecording: null, verdict: `${[extent, ...unchecked].join(' ')}${refused}` };
  }
  const how = pair.tolerated > 0 ? `floats within a tolerance of ${pair.tolerance}` : 'bit for bit';
  return {
    matchesRecording: true,
    verdict: `It matches the program's ${plural(compared, 'readback')}, ${how}.${refused}`,
  };
}

/** `around` is the position whose contents matter most. A run that hangs or crashes stays in the trace, and says so. */
export async function replay(
  workspace: Workspace,
  path: string,
  settings: ReplaySettings,
  around = 0,
): Promise<Replayed> {
  const { traces } = workspace;
  const backend = await traces.use(path, ({ api }) => backendFor(api, settings));
  const file = await traces.makeWritable(path);
  const { run, plan } = await traces.use(path, (catalog) => beginRun(catalog, backend, settings));
  try {
    await runReplayTask(workspace, 'replay', { path, file, settings, run, plan, around }, backend);
  } catch (error) {
    const isKept = error instanceof Interrupted;
    await traces.use(path, ({ trace }) =>
      isKept ? trace.write(() => endRun(trace, run, false, messageOf(error))) : discardRun(trace, run),
    );
    throw isKept ? new UserError(`Run ${run} ended early: ${error.message}.`) : error;
  }
  return traces.use(path, (catalog) => {
    const { trace } = catalog;
    const outcome = judge(catalog, run, settings);
    updateReplayInfo(trace, run, outcome);
    trace.write(() => endRun(trace, run, true, 'the replay ran to its end'));
    return { run, plan, backend, ...outcome };
  });
}

export function resultOf({ run, matchesRecording, verdict }: ReplayResult): ReplayResult {
  return { run, matchesRecording, verdict };
}
