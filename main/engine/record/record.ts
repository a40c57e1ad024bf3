/** Runs a program with the recorder loaded into it, beside the process that writes its trace. */
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import spawn from 'cross-spawn';
import { messageOf, UserError } from '../../../shared/errors.ts';
import { DEFAULT_BUDGET_MIB } from '../../recording/budget.ts';
import { recordingEnvironment } from '../../drivers/webgpu/environment.ts';
import { isSameFile, nameFor, SCRIPT } from '../../recording/output-file.ts';
import { recordSubject, type Recording, type Started } from '../../recording/record-subject.ts';
import type { ProgramExit } from '../../recording/writer-messages.ts';

/** The command is the program and its arguments or, with `spawn.shell`, one command line. */
export interface RecordOptions extends Omit<Recording, 'name'> {
  readonly spawn: Pick<SpawnOptions, 'stdio' | 'shell' | 'detached'>;
  onStart(program: ChildProcess): void;
}

export interface Recorded extends ProgramExit {
  readonly trace: string;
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
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'no such program' : code === 'EACCES' ? 'it is not executable' : messageOf(error);
    const hint = SCRIPT.test(file) ? ` To record a script, use \`record -- node ${file}\`.` : '';
    throw new UserError(`Cannot run ${file}: ${cause}.${hint}`);
  }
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
  const { trace, end } = await recordSubject({ ...options, name: nameFor(command) }, start, isWanted);
  return { trace, ...end };
}
