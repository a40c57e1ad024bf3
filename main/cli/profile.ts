import { InvalidArgumentError, type Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { profileSettings, TIMED_BACKENDS, type TimedBackend } from '../../shared/profile.ts';
import { withTrace } from '../engine/open-traces.ts';
import { cudaSourceOf } from '../drivers/cuda/cuda-source.ts';
import { profile } from '../engine/profile/profile.ts';
import { listProfiles } from '../trace/profiles.ts';
import { RECORDING } from '../trace/runs.ts';
import { COULD_NOT, positiveWholeNumber, print, printJson, wholeNumber } from './output.ts';
import { describeProfile } from './profile-text.ts';
import { noteIfReadOnly, settingsOf, withCommonOptions, type ReplayFlags } from './replay-options.ts';
import { allowUncheckedOption, replayStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = Omit<ReplayFlags, 'backend'> &
  VerdictOptions & {
    readonly backend?: TimedBackend[];
    readonly repeat?: number;
    readonly stored?: true;
  };

function backendList(text: string): TimedBackend[] {
  const names = text.split(',').map((name) => TIMED_BACKENDS.find((backend) => backend === name.trim()));
  if (names.includes(undefined))
    throw new InvalidArgumentError(
      "Give webgpu, cuda or webgpu,cuda. The cpu backend's times would say nothing about a GPU.",
    );
  return names as TimedBackend[];
}

async function profileCommand(
  path: string,
  { backend: backends, repeat: repeats, stored, ...flags }: Flags,
): Promise<void> {
  const result = await inWorkspace(async (workspace) => {
    if (stored) return workspace.traces.use(path, ({ trace }) => listProfiles(trace)[0]);
    const settings = profileSettings.parse({
      ...(await settingsOf(workspace, path, flags, backends)),
      backends,
      repeats,
    });
    const made = await profile(workspace, path, settings);
    await noteIfReadOnly(workspace, path);
    // What did run is still printed.
    if (settings.backends.some((name) => !made.backends.some(({ backend }) => backend === name))) {
      if (flags.json) console.error(made.remarks.join('\n'));
      process.exitCode = COULD_NOT;
    } else {
      const matches = made.backends.map(({ matchesRecording }) => matchesRecording);
      process.exitCode = replayStatus(matches, flags);
    }
    return made;
  });
  if (!result) throw new UserError(`${path} holds no profile.`);
  if (flags.json) printJson(result);
  else print(describeProfile(result));
}

export function registerProfile(program: Command): void {
  withCommonOptions(
    program
      .command('profile')
      .description("time a trace's kernels, on one backend or on two side by side")
      .argument('<trace>')
      .option('--backend <names>', 'webgpu (the default), cuda, or webgpu,cuda', backendList)
      .option('--repeat <n>', 'how many passes to time (default: about three seconds of them)', (text) =>
        Math.min(1000, positiveWholeNumber(text)),
      )
      .option('--stored', 'run nothing, and print the last profile that the trace holds')
      .addOption(allowUncheckedOption()),
  ).action(profileCommand);

  program
    .command('cuda')
    .description("print the CUDA C++ that the cuda backend compiles for a launch's kernel")
    .argument('<trace>')
    .requiredOption('--launch <n>', 'the launch', wholeNumber)
    .option('--run <id>', 'the run, for an edited kernel', wholeNumber, RECORDING)
    .action(async (path: string, { launch, run }: { launch: number; run: number }) => {
      process.stdout.write(await withTrace(path, (catalog) => cudaSourceOf(catalog, run, launch)));
    });
}
