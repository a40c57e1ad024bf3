import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { READY_LINE } from '../host/ready-line.ts';
import { findElectron, sandboxArguments } from '../host/electron-install.ts';
import { setupCommand } from '../host/paths.ts';
import { hasDisplay } from '../host/system.ts';
import { checkViewable, serve } from './serve.ts';

/** As in `[1234:0101/120000.000000:ERROR:bus.cc(407)] `. A healthy Chromium logs many such errors. */
const CHROMIUM_LOG_PREFIX = /^\[[\d:/.]+:[A-Z]+:[^\]]*\] /;

export function registerOpen(program: Command): void {
  program
    .command('open', { isDefault: true })
    .description('open the window, or the browser view where there can be no window')
    .argument('[trace]', 'the trace to start with')
    .allowExcessArguments()
    .action((path: string | undefined, _flags, { args }: Command) => {
      // A misspelt command ends up here, as the default.
      if (args.length > 1)
        throw new UserError(
          `There is no command "${path}", and \`open\` takes one trace. \`--help\` lists the commands.`,
        );
      return openTrace(path);
    });
}

/** Resolves when the user has closed the window, or stopped the server that stands in for it. */
export async function openTrace(path?: string): Promise<void> {
  const trace = await checkViewable(path);
  const obstacle = await showWindow(trace);
  if (obstacle === undefined) return;
  console.error(`No window: ${obstacle}. Serving Kernelscope to a browser instead.`);
  await serve(trace);
}

/** Returns why there was no window, if there was none. */
async function showWindow(trace: string | null): Promise<string | undefined> {
  if (!hasDisplay()) return 'there is no display';
  const electron = findElectron();
  if (!electron) return `Electron is not installed (\`${setupCommand}\` fetches it)`;

  const child = spawn(
    electron.executable,
    [...electron.appArguments, ...sandboxArguments(), ...(trace ? [trace] : [])],
    {
      // Editors built on Electron leave ELECTRON_RUN_AS_NODE set for what they start.
      env: { ...process.env, KERNELSCOPE_NODE: process.execPath, ELECTRON_RUN_AS_NODE: undefined },
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );

  let opened = false;
  const complaints: string[] = [];
  createInterface(child.stdout).on('line', (line) => {
    opened ||= line === READY_LINE;
    if (opened) console.log(line);
  });
  createInterface(child.stderr).on('line', (line) => {
    if (!opened) complaints.push(line);
    else if (!CHROMIUM_LOG_PREFIX.test(line)) console.error(line);
  });

  let stopped = false;
  const stop = (): void => {
    stopped = true;
    child.kill();
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  const failure = await new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code, signal) => resolve(code === 0 ? undefined : (signal ?? `exit status ${code}`)));
  });
  process.off('SIGINT', stop).off('SIGTERM', stop);

  if (stopped || failure === undefined) return undefined;
  if (opened) throw new UserError(`The window closed unexpectedly (${failure}).`);
  return `Electron cannot start (${likeliestCause(complaints) ?? failure}); \`kernelscope doctor\` may have a fix`;
}

function likeliestCause(complaints: readonly string[]): string | undefined {
  const telling = complaints.find((line) => /FATAL|shared libraries|X server|Wayland|^\w*Error:/.test(line));
  return telling?.replace(CHROMIUM_LOG_PREFIX, '');
}
