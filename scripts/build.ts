/** Builds the parts named on the command line, or all of them, into out/. */
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { resolveConfig } from 'electron-vite';
import { build, type InlineConfig } from 'vite';
import { buildInjection } from '../main/drivers/cuda/capture/build.ts';
import { buildLayer } from '../main/drivers/vulkan/build/build-layer.ts';
import { builtScript, packageRoot } from '../main/host/paths.ts';

const { config } = await resolveConfig({ root: packageRoot, logLevel: 'warn' }, 'build', 'production');
const parts: Record<string, InlineConfig | undefined> = {
  main: config?.main,
  capture: { configFile: join(packageRoot, 'vite.capture.config.ts'), logLevel: 'warn' },
  page: { configFile: join(packageRoot, 'vite.page.config.ts'), logLevel: 'warn' },
  preload: config?.preload,
  renderer: config?.renderer,
};

async function buildPart(name: string): Promise<void> {
  const part = parts[name];
  if (!part) throw new Error(`No part is called ${name}. The parts are ${Object.keys(parts).join(', ')}.`);
  const folder = join(packageRoot, 'out', name);
  const written = [await build(part)]
    .flat()
    .flatMap((result) => ('output' in result ? result.output : []))
    .map((file) => join(folder, file.fileName));
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile() && !written.includes(file)) rmSync(file, { force: true });
  }
  if (name === 'capture') for (const buildRecorder of [buildLayer, buildInjection]) await buildRecorder();
  if (name === 'main') chmodSync(builtScript('cli'), 0o755);
}

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(parts)) await buildPart(name);
