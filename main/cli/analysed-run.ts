/** How `check` and `barriers` choose their run, and tell what has changed in it. */
import type { Command } from 'commander';
import { describeChanges, type Changes, type Coverage } from '../../shared/coverage.ts';
import { RECORDING } from '../../shared/model.ts';
import type { Workspace } from '../engine/handlers.ts';
import { runAt } from '../engine/queries/traces.ts';
import { replay } from '../engine/replay/replay.ts';
import { runOption } from './moment-options.ts';
import { noteIfReadOnly, settingsOf, shaderOption } from './replay-options.ts';

export interface RunFlags {
  readonly run: number;
  readonly shader?: readonly string[];
}

export function withRunOptions(command: Command): Command {
  return command.addOption(runOption()).addOption(shaderOption().conflicts('run'));
}

/** An edit is replayed first, since it changes what later launches read, and the API may refuse it. */
export async function chosenRun(workspace: Workspace, path: string, { run, shader }: RunFlags): Promise<number> {
  if (!shader) return run;
  const { backend } = await runAt(workspace, { trace: path, run: RECORDING });
  await noteIfReadOnly(workspace, path);
  return (await replay(workspace, path, await settingsOf(workspace, path, { shader, backend }))).run;
}

export function listChanges<Item>(report: Coverage & Changes<Item>, describe: (item: Item) => string): string[] {
  if (report.run === RECORDING) return [];
  return [[`Run ${report.run} against the recording:`, ...describeChanges(report, describe)].join('\n  ')];
}
