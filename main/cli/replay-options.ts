/** The options that `replay` and `compare` share. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { SCREEN_MODES } from '../../shared/checked.ts';
import { backendNamed, namesWith, type Capabilities } from '../../shared/drivers.ts';
import { RECORDING } from '../../shared/model.ts';
import {
  ALIAS_RULES,
  MATH_MODES,
  SUBGROUP_SIZES,
  DEFAULT_TOLERANCE,
  replaySettings,
  type ReplaySettings,
  type SyncMode,
} from '../../shared/replay.ts';
import { ALL_BACKENDS, backendFor, driversFor } from '../engine/drivers.ts';
import type { Workspace } from '../engine/handlers.ts';
import { isReadOnly, runAt } from '../engine/queries/traces.ts';
import { readEdits } from '../engine/replay/edits.ts';
import { decimalNumber, positiveWholeNumber, wholeNumber } from './output.ts';
import { allowUncheckedOption, type VerdictOptions } from './verdict.ts';

export interface ReplayFlags extends VerdictOptions {
  readonly backend?: string;
  readonly sync?: SyncMode;
  readonly math?: ReplaySettings['math'];
  readonly seed?: number;
  readonly alias?: ReplaySettings['alias'];
  readonly nullSlot?: ReplaySettings['nulledSlot'];
  readonly subgroupSize?: string;
  readonly workLimit?: number;
  readonly shader?: readonly string[];
  readonly light?: true;
  readonly tolerance: number;
  readonly timeout?: number;
  readonly json?: true;
}

function collectShader(text: string, earlier: readonly string[] = []): string[] {
  if (!/.=./s.test(text)) throw new InvalidArgumentError('It must be LABEL=FILE.');
  return [...earlier, text];
}

export function shaderOption(): Option {
  return new Option('--shader <label=file>', "new code for a kernel's shader; may be repeated").argParser(
    collectShader,
  );
}

export function secondsOption(): Option {
  return new Option('--seconds <n>', 'about how long to take before sampling (default: KERNELSCOPE_SECONDS, or 60)')
    .argParser(decimalNumber)
    .conflicts('full');
}

export function screenOption(): Option {
  const help = 'screen launches on the GPU (default: KERNELSCOPE_SCREEN, or auto)';
  return new Option('--screen <when>', help).choices(SCREEN_MODES);
}

export function workLimitOption(): Option {
  const help = 'how many the CPU runs with no workgroup finishing before it calls a loop endless, such as 1e11';
  return new Option('--work-limit <operations>', help).argParser((text) => Math.max(1, decimalNumber(text)));
}

export function withReplayOptions(command: Command): Command {
  const scheduling = namesWith(ALL_BACKENDS, 'choosesSchedule');
  const aliasing = namesWith(ALL_BACKENDS, 'takesAliasRules');
  command
    .addOption(
      new Option('--backend <name>', "what runs the kernels (default: the recording's API)").choices(
        ALL_BACKENDS.map(({ name }) => name),
      ),
    )
    .option('--seed <n>', `${scheduling}: orders the threads; 1 is forward, 2 backward, others random`, wholeNumber)
    .addOption(
      new Option('--alias <api>', `${aliasing}: run aliased bindings by its rule; d3d11 is a model`).choices(
        ALIAS_RULES,
      ),
    )
    .addOption(
      new Option('--null-slot <which>', 'the slot that d3d11 unbinds (default: higher)').choices(['higher', 'lower']),
    )
    .addOption(
      new Option('--subgroup-size <threads>', `${scheduling}: (default: the recording's)`).choices(
        SUBGROUP_SIZES.map(String),
      ),
    )
    .addOption(workLimitOption())
    .addOption(allowUncheckedOption());
  return withCommonOptions(command);
}

/** Those that `profile` has too. */
export function withCommonOptions(command: Command): Command {
  const rounding = namesWith(ALL_BACKENDS, 'hasMathModes');
  const math = new Option('--math <mode>', `${rounding}: fast, the default, is the closer to Vulkan's`);
  if (rounding) command.addOption(math.choices(MATH_MODES));
  return command
    .addOption(shaderOption())
    .option(
      '--tolerance <share>',
      'how far floats from two backends, adapters or edits may differ',
      decimalNumber,
      DEFAULT_TOLERANCE,
    )
    .option(
      '--timeout <seconds>',
      'when to give a kernel up as hung (default: scaled to the recording)',
      positiveWholeNumber,
    )
    .option('--json', 'print one JSON document');
}

/** Not an error, so that one script can pass the same options to every backend. */
function noteIgnored({ seed, workLimit, nullSlot, alias, math }: Partial<ReplayFlags>, names: readonly string[]): void {
  const needs = (option: string, capability: keyof Capabilities): string | false =>
    !names.some((name) => backendNamed(ALL_BACKENDS, name)?.[capability]) &&
    `${option} has no effect without --backend ${namesWith(ALL_BACKENDS, capability)}.`;
  const ignored = [
    seed !== undefined && needs('--seed', 'choosesSchedule'),
    workLimit !== undefined && needs('--work-limit', 'choosesSchedule'),
    nullSlot && alias !== 'd3d11' && '--null-slot has no effect without --alias d3d11.',
    math && needs('--math', 'hasMathModes'),
  ];
  for (const note of ignored) if (note) console.error(note);
}

export async function settingsOf(
  workspace: Workspace,
  path: string,
  flags: Partial<ReplayFlags>,
  backends?: readonly string[],
): Promise<ReplaySettings> {
  const { timeout: timeoutSeconds, nullSlot: nulledSlot, shader = [] } = flags;
  const subgroupSize = flags.subgroupSize && Number(flags.subgroupSize);
  const settings = replaySettings.parse({ ...flags, subgroupSize, nulledSlot, timeoutSeconds });
  const { api } = await runAt(workspace, { trace: path, run: RECORDING });
  noteIgnored(flags, backends ?? [backendFor(driversFor(api).api, settings).name]);
  return { ...settings, edits: await readEdits(workspace, path, shader) };
}

/** Says so on standard error, where it does not spoil JSON. */
export async function noteIfReadOnly(workspace: Workspace, path: string): Promise<void> {
  if (await isReadOnly(workspace, path)) console.error('The trace is read-only, so no new run was kept.');
}
