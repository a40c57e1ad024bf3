import { Option, type Command } from 'commander';
import type { EditResult, RepeatResult } from '../../shared/comparison.ts';
import { UserError } from '../../shared/errors.ts';
import { formatCount, formatDuration } from '../../shared/format.ts';
import { SYNC_MODES, type KernelTimes } from '../../shared/replay.ts';
import { describeSpeedup } from '../../shared/sweep-text.ts';
import type { Tuning } from '../../shared/tuning.ts';
import type { Workspace } from '../engine/handlers.ts';
import { runAt } from '../engine/queries/traces.ts';
import { repeatReplay, replayEdit } from '../engine/replay/compare.ts';
import { replay, resultOf } from '../engine/replay/replay.ts';
import { sweep } from '../engine/sweep.ts';
import { describeComparison, timeKind } from './comparison-text.ts';
import { positiveWholeNumber, print, printJson, table } from './output.ts';
import { noteIfReadOnly, settingsOf, withReplayOptions, type ReplayFlags } from './replay-options.ts';
import { describeRun } from './summary.ts';
import { describeSweep, setOption } from './sweep.ts';
import { replayStatus } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = ReplayFlags & { readonly repeat?: number; readonly set?: readonly Tuning[][] };

function describeRepeats({ summary, results, comparison }: RepeatResult): string {
  const rows = results.map(({ run, count, verdict }) => [String(run), formatCount(count), verdict]);
  return [
    summary,
    table(['Run', 'Times', 'Against the recording'], rows, ['Run', 'Times']),
    ...(comparison ? [describeComparison(comparison)] : []),
  ].join('\n\n');
}

function changeIn({ originalNs, editedNs, withinNoise }: KernelTimes): string {
  return describeSpeedup({ speedup: originalNs && editedNs ? originalNs / editedNs : null, withinNoise });
}

function describeEdit({ comparison, times }: EditResult, kind: string): string {
  const time = (ns: number | null): string => (ns === null ? 'not measured' : formatDuration(ns));
  const rows = times.map((row) => [
    row.kernel,
    formatCount(row.launches),
    time(row.originalNs),
    time(row.editedNs),
    changeIn(row),
  ]);
  const head = ['Kernel', 'Launches', 'Original', 'Edited', 'Change'];
  return `${describeComparison(comparison)}\n\nMedian launch, ${kind}:\n${table(head, rows, head.slice(1, 4))}`;
}

async function replayCommand(workspace: Workspace, path: string, flags: Flags): Promise<void> {
  const { set = [] } = flags;
  const settings = { ...(await settingsOf(workspace, path, flags)), tunings: set.flat() };
  if (settings.tunings.length > set.length) {
    if (flags.repeat !== undefined || flags.light)
      throw new UserError('A sweep compares and times each result, so it takes neither --repeat nor --light.');
    const swept = await sweep(workspace, path, settings, set);
    const run = await runAt(workspace, { trace: path, run: swept.rows.find((row) => row.run)?.run ?? 0 });
    process.exitCode = replayStatus(
      swept.rows.flatMap((row) => (row.run === null || row.equal === false ? [] : row.equal)),
      flags,
    );
    return flags.json ? printJson(swept) : print(describeSweep(swept, timeKind(run)));
  }
  if (flags.repeat !== undefined) {
    const repeated = await repeatReplay(workspace, path, settings, flags.repeat);
    const { results, comparison, equal, matchesRecording } = repeated;
    process.exitCode = replayStatus([equal, matchesRecording], flags);
    const firstDivergence = comparison?.firstDivergence ?? null;
    if (flags.json) printJson({ run: results[0]?.run, firstDivergence, ...repeated });
    else print(describeRepeats(repeated));
    return;
  }
  const edit =
    settings.edits.length + set.length > 0 && !settings.light ? await replayEdit(workspace, path, settings) : null;
  const result = edit ?? resultOf(await replay(workspace, path, settings));
  const run = await runAt(workspace, { trace: path, run: result.run });
  process.exitCode = replayStatus([edit ? edit.comparison.equal : result.matchesRecording], flags);
  if (flags.json) printJson({ ...result, durationNs: run.durationNs });
  else print([describeRun(run), ...(edit ? [describeEdit(edit, timeKind(run))] : [])].join('\n\n'));
}

export function registerReplay(program: Command): void {
  withReplayOptions(
    program
      .command('replay')
      .description("run a trace's commands again, as a new run in it")
      .argument('<trace>')
      .addOption(new Option('--sync <mode>', 'how to batch and wait (default: recorded)').choices(SYNC_MODES))
      .addOption(setOption())
      .option('--repeat <n>', 'replay n times, and keep one run for each distinct result', positiveWholeNumber)
      .option('--light', 'take no timestamps and keep no launch outputs'),
  ).action((path: string, flags: Flags) =>
    inWorkspace(async (workspace) => {
      await replayCommand(workspace, path, flags);
      await noteIfReadOnly(workspace, path);
    }),
  );
}
