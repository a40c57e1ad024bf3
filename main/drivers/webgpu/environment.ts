/** What a command's environment needs so that each Node process under it loads the recorder. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, resolve } from 'node:path';
import { gpuEnvironment } from '../../host/adapters.ts';
import { capturePreload } from '../../host/paths.ts';
import type { CaptureSettings } from '../../recording/importer.ts';
import { SETTINGS_VARIABLE, type NodeSettings } from './capture/node/settings.ts';

const PRELOAD_OPTION = `--require ${JSON.stringify(capturePreload)}`;

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Scripts often set NODE_OPTIONS themselves, which would drop the recorder. A `node` first on the PATH puts it back. */
function pathWithShim(spool: string, env: NodeJS.ProcessEnv): Record<string, string> {
  // Ours comes last, for a machine whose only Node is the desktop app's.
  const PATH = [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  const node = PATH.split(delimiter)
    .map((folder) => resolve(folder, 'node'))
    .find((file) => existsSync(file));
  if (!node || process.platform === 'win32') return { PATH };
  const folder = join(spool, 'bin');
  const script = `#!/bin/sh
option=${shellQuoted(PRELOAD_OPTION)}
case "$NODE_OPTIONS" in *"$option"*) ;; *) export NODE_OPTIONS="$option $NODE_OPTIONS" ;; esac
exec ${shellQuoted(node)} "$@"
`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'node'), script, { mode: 0o755 });
  return { PATH: `${folder}${delimiter}${PATH}` };
}

export async function captureEnvironment(
  settings: CaptureSettings,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, string>> {
  const webgpu = createRequire(import.meta.url).resolve('webgpu');
  return {
    ...(await gpuEnvironment()),
    ...pathWithShim(settings.spool, env),
    [SETTINGS_VARIABLE]: JSON.stringify({ ...settings, webgpu } satisfies NodeSettings),
    // First, so that it also sees what the user's own preloads do.
    NODE_OPTIONS: `${PRELOAD_OPTION} ${env.NODE_OPTIONS ?? ''}`.trim(),
  };
}
