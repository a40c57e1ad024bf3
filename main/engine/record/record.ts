/** Runs a program with every API's recorder switched on, beside the process that writes its trace. */
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import spawn from 'cross-spawn';
import { NO_API } from '../../../shared/drivers.ts';
import { systemProblem, UserError } from '../../../shared/errors.ts';
import { loadImporters } from '../drivers.ts';
import { APIS } from '../../drivers/drivers.ts';
import { DEFAULT_BUDGET_MIB } from '../../../shared/budget.ts';
import type { CaptureSettings } from '../../recording/importer.ts';
import { isSameFile, nameFor, SCRIPT } from '../../recording/output-file.ts';
import { recordSubject, type Recording, type Started } from '../../recording/record-subject.ts';
import { recoverTrace } from '../../recording/recover.ts';
import { apiNamed } from '../../trace/api.ts';
import type { ProgramExit } from '../../recording/writer-messages.ts';

/** The command is the program and its arguments or, with `spawn.shell`, one command line. */
export interface RecordOptions extends Omit<Recording, 'name'> {
  readonly spawn: Pick<SpawnOptions, 'stdio' | 'shell' | 'detached'>;
  onStart(program: ChildProcess): void;
}

export interface Recorded extends ProgramExit {
  /** Null if none was kept. */
  readonly trace: string | null;
}

/** For a command that failed before it used a GPU, as a mistyped one does. */
export function describeFalseStart({ code, signal }: ProgramExit): string {
  const ending = signal ? `was stopped by ${signal}` : `exited with status ${code}`;
  return `The command ${ending} and never used ${apiNamed(APIS, NO_API).title}, so no trace was kept.`;
}

async function startProgram(
  options: RecordOptions,
  env: NodeJS.ProcessEnv,
): Promise<[ChildProcess, Promise<ProgramExit>]> {
  const { command, folder } = options;
  const [file = '', ...args] = command;
  try {
    const program = spawn(file, args, { ...options.spawn, cwd: folder, env });
    const exited = new Promise<ProgramExit>((done) => program.on('exit', (code, signal) => done({ code, signal })));
    await once(program, 'spawn');
    return [program, exited];
  } catch (error) {
    const cause = systemProblem(error, { ENOENT: 'no such program', EACCES: 'it is not executable' });
    const { shell } = options.spawn;
    if (typeof shell === 'string') throw new UserError(`Cannot run your shell, ${shell}: ${cause}.`);
    const hint = SCRIPT.test(file) ? ` To record a script, use \`record -- node ${file}\`.` : '';
    throw new UserError(`Cannot run ${file}: ${cause}.${hint}`);
  }
}

async function recordingEnvironment(settings: CaptureSettings): Promise<NodeJS.ProcessEnv> {
  const added: Record<string, string> = {};
  // Windows spells PATH its own way, which only process.env hides.
  const env = (): NodeJS.ProcessEnv => ({ PATH: process.env.PATH, ...process.env, ...added });
  for (const api of APIS) Object.assign(added, await api.captureEnvironment(settings, env()));
  return env();
}

/** The old trace stays if the new recording comes to nothing, and its spool would otherwise outlive it. */
export async function recoverReplaced({ output, folder }: Pick<Recording, 'output' | 'folder'>): Promise<void> {
  if ('path' in output && output.replace) await recoverTrace(resolve(folder, output.path), loadImporters);
}

/** A run that is not wanted leaves no trace. */
export async function record(options: RecordOptions, isWanted?: (exit: ProgramExit) => boolean): Promise<Recorded> {
  const { command, folder, light, budgetMib = DEFAULT_BUDGET_MIB } = options;
  if (!command[0]?.trim()) throw new UserError('There is no command to record.');
  if (!existsSync(folder) || !statSync(folder).isDirectory()) throw new UserError(`${folder} is not a folder.`);
  const { output } = options;
  if (
    'path' in output &&
    output.replace &&
    command.some((word) => isSameFile(resolve(folder, word), resolve(folder, output.path)))
  )
    throw new UserError(`The trace cannot replace ${output.path}, which the command names.`);
  const start = async (spool: string): Promise<Started<ProgramExit>> => {
    const env = await recordingEnvironment({ spool, light, budget: budgetMib * 2 ** 20 });
    const [program, ended] = await startProgram(options, env);
    options.onStart(program);
    return { ended, group: options.spawn.detached ? program.pid : undefined };
  };
  await recoverReplaced(options);
  const { trace, end } = await recordSubject({ ...options, name: nameFor(command) }, start, isWanted);
  return { trace, ...end };
}
