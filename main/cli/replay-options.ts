/** The options that `replay` and `compare` share. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import {
  ALIAS_RULES,
  BACKENDS,
  MATH_MODES,
  SUBGROUP_SIZES,
  DEFAULT_TOLERANCE,
  replaySettings,
  type BackendName,
  type ReplaySettings,
  type ShaderEdit,
  type SyncMode,
} from '../../shared/replay.ts';
import type { Workspace } from '../engine/handlers.ts';
import { modulesNamed } from '../engine/replay/edits.ts';
import { readText } from '../host/text-file.ts';
import { decimalNumber, positiveWholeNumber, wholeNumber } from './output.ts';
import { allowUncheckedOption, type VerdictOptions } from './verdict.ts';

export interface ReplayFlags extends VerdictOptions {
  readonly backend?: BackendName;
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

export function workLimitOption(): Option {
  const help = 'how many the CPU runs with no workgroup finishing before it calls a loop endless, such as 1e11';
  return new Option('--work-limit <operations>', help).argParser((text) => Math.max(1, decimalNumber(text)));
}

export function withReplayOptions(command: Command): Command {
  command
    .addOption(new Option('--backend <name>', 'what runs the kernels (default: webgpu)').choices(BACKENDS))
    .option('--seed <n>', 'cpu: orders the threads; 1 is forward, 2 backward, others random', wholeNumber)
    .addOption(
      new Option('--alias <api>', 'cpu: run aliased bindings by its rule; d3d11 is a model').choices(ALIAS_RULES),
    )
    .addOption(
      new Option('--null-slot <which>', 'the slot that d3d11 unbinds (default: higher)').choices(['higher', 'lower']),
    )
    .addOption(
      new Option('--subgroup-size <threads>', "cpu: (default: the recording's)").choices(SUBGROUP_SIZES.map(String)),
    )
    .addOption(workLimitOption())
    .addOption(allowUncheckedOption());
  return withCommonOptions(command);
}

/** Those that `profile` has too. */
export function withCommonOptions(command: Command): Command {
  return command
    .addOption(new Option('--math <mode>', "cuda: fast, the default, is the closer to Vulkan's").choices(MATH_MODES))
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

/** A label may hold `=` itself, so each place to cut is tried. */
async function editsOf(workspace: Workspace, path: string, given: string): Promise<ShaderEdit[]> {
  let failure: unknown;
  for (const { index } of given.matchAll(/(?<=.)=/gs)) {
    const modules = await workspace.traces
      .use(path, (catalog) => modulesNamed(catalog, given.slice(0, index)))
      .catch((error: unknown) => void (failure ??= error));
    if (!modules) continue;
    const code = readText(given.slice(index + 1));
    return modules.map((module) => ({ module, code }));
  }
  throw failure ?? new UserError(`"${given}" must be LABEL=FILE.`);
}

/** Not an error, so that one script can pass the same options to every backend. */
function noteIgnored(
  { seed, workLimit, nullSlot, alias, math }: Partial<ReplayFlags>,
  backends: readonly BackendName[],
): void {
  const [onCpu, onCuda] = [backends.includes('cpu'), backends.includes('cuda')];
  const ignored = [
    seed !== undefined && !onCpu && '--seed has no effect without --backend cpu.',
    workLimit !== undefined && !onCpu && '--work-limit has no effect without --backend cpu.',
    nullSlot && alias !== 'd3d11' && '--null-slot has no effect without --alias d3d11.',
    math && !onCuda && '--math has no effect without --backend cuda.',
  ];
  for (const note of ignored) if (note) console.error(note);
}

export async function settingsOf(
  workspace: Workspace,
  path: string,
  flags: Partial<ReplayFlags>,
  backends?: readonly BackendName[],
): Promise<ReplaySettings> {
  const { timeout: timeoutSeconds, nullSlot: nulledSlot, shader = [], alias } = flags;
  const subgroupSize = flags.subgroupSize && Number(flags.subgroupSize);
  const backend = flags.backend ?? ((alias ?? subgroupSize) ? 'cpu' : 'webgpu');
  noteIgnored(flags, backends ?? [backend]);
  const edits = (await Promise.all(shader.map((given) => editsOf(workspace, path, given)))).flat();
  return replaySettings.parse({ ...flags, backend, subgroupSize, nulledSlot, timeoutSeconds, edits });
}

/** Says so on standard error, where it does not spoil JSON. */
export async function noteIfReadOnly({ traces }: Workspace, path: string): Promise<void> {
  if (await traces.use(path, ({ trace }) => trace.readOnly))
    console.error('The trace is read-only, so no new run was kept.');
}
