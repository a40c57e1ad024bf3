import { InvalidArgumentError, type Command } from 'commander';
import { namesWith } from '../../shared/drivers.ts';
import { UserError } from '../../shared/errors.ts';
import { profileSettings } from '../../shared/profile.ts';
import { ALL_BACKENDS } from '../engine/drivers.ts';
import { profile } from '../engine/profile/profile.ts';
import { compareTimes } from '../engine/profile/recorded-times.ts';
import { newestProfile } from '../engine/queries/traces.ts';
import { COULD_NOT, positiveWholeNumber, print, printJson, wholeNumber } from './output.ts';
import { describeProfile, describeRecordedTimes } from './profile-text.ts';
import { noteIfReadOnly, settingsOf, withCommonOptions, type ReplayFlags } from './replay-options.ts';
import { allowUncheckedOption, replayStatus, verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

type Flags = Omit<ReplayFlags, 'backend'> &
  VerdictOptions & {
    readonly backend?: string[];
    readonly repeat?: number;
    readonly launch?: number;
    readonly stored?: true;
  };

const TIMED = ALL_BACKENDS.filter(({ timesLaunches }) => timesLaunches).map(({ name }) => name);
const CHOICES = `${namesWith(ALL_BACKENDS, 'timesLaunches')}, or several with commas between`;

function backendList(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => TIMED.includes(name))) return names;
  const untimed = ALL_BACKENDS.filter(({ timesLaunches }) => !timesLaunches);
  const why = untimed.map(({ name }) => ` The ${name} backend's times would say nothing about a GPU.`);
  throw new InvalidArgumentError(`Give ${CHOICES}.${why.join('')}`);
}

async function profileCommand(
  path: string,
  { backend: backends, repeat: repeats, launch, stored, ...flags }: Flags,
): Promise<void> {
  const result = await inWorkspace(async (workspace) => {
    if (stored) return newestProfile(workspace, path);
    const settings = profileSettings.parse({
      ...(await settingsOf(workspace, path, flags, backends)),
      backends,
      repeats,
      launch,
    });
    const made = await profile(workspace, path, settings);
    await noteIfReadOnly(workspace, path);
    // What did run is still printed.
    if (backends?.some((name) => !made.backends.some(({ backend }) => backend === name))) {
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

async function compareTimesCommand(path: string, other: string, flags: Flags, command: Command): Promise<void> {
  const needless = command.options.find(
    (option) =>
      command.getOptionValueSource(option.attributeName()) === 'cli' &&
      !['json', 'allowUnchecked'].includes(option.attributeName()),
  );
  if (needless) throw new UserError(`${needless.long} is for one trace: of two, the recorded times are compared.`);
  const times = await inWorkspace((workspace) => compareTimes(workspace, path, other));
  const isWhole = times.recordings.every(({ complete }) => complete);
  process.exitCode = verdictStatus((isWhole && times.ratios.some(({ ratio }) => ratio !== null)) || null, flags);
  if (flags.json) printJson(times);
  else print(describeRecordedTimes(times));
}

export function registerProfile(program: Command): void {
  withCommonOptions(
    program
      .command('profile')
      .description("time a trace's kernels, on one backend or on two side by side")
      .argument('<trace>')
      .argument('[other]', "another trace: run nothing, and set the two recordings' times side by side")
      .option('--backend <names>', `${CHOICES} (default: the recording's API)`, backendList)
      .option('--repeat <n>', 'how many passes to time (default: about three seconds of them)', (text) =>
        Math.min(1000, positiveWholeNumber(text)),
      )
      .option('--launch <n>', "the launch to count, in place of its kernel's slowest", wholeNumber)
      .option('--stored', 'run nothing, and print the last profile that the trace holds')
      .addOption(allowUncheckedOption()),
  ).action((path: string, other: string | undefined, flags: Flags, command: Command) =>
    other === undefined ? profileCommand(path, flags) : compareTimesCommand(path, other, flags, command),
  );
}
