import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { UserError } from '../../shared/errors.ts';
import { isTestFile } from '../../shared/pipeline.ts';
import { checkOpens } from '../engine/open-traces.ts';
import { rendererFolder } from '../host/paths.ts';
import { EngineSupervisor } from '../engine/supervisor.ts';
import { readText } from '../host/text-file.ts';
import { startServer } from './server/server.ts';

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('show Kernelscope in a browser, for a machine reached over SSH')
    .argument('[trace]', 'the trace to start with')
    .option('--port <number>', 'the port on 127.0.0.1 (default: any free one)', parsePort)
    .action(async (path: string | undefined, { port }: { port?: number }) => serve(await checkViewable(path), port));
}

/** Fails in the terminal, where the user is looking, rather than in a window. Returns the trace's absolute path. */
export async function checkViewable(path: string | undefined): Promise<string | null> {
  if (path !== undefined && isTestFile(path)) readText(path);
  else if (path !== undefined) await checkOpens(path);
  if (!existsSync(join(rendererFolder, 'index.html'))) {
    throw new UserError('The user interface has not been built. Run `npm run build`.');
  }
  return path === undefined ? null : resolve(path);
}

/** Resolves when the user stops the server. */
export async function serve(initialTrace: string | null, port = 0): Promise<void> {
  const engine = new EngineSupervisor(process.execPath);
  try {
    const server = await startServer({ engine, staticFolder: rendererFolder, initialTrace, port });
    const stopped = new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
    console.log(`Kernelscope is at ${server.url}`);
    console.log(`From another machine, first run: ssh -L ${server.port}:127.0.0.1:${server.port} ${hostname()}`);
    console.log('Anyone on this machine who has that address can run commands as you. Press Ctrl-C to stop.');
    await stopped;
    await server.close();
  } finally {
    await engine.close();
  }
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}
