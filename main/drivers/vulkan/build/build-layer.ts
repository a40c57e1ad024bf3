/** Builds the layer and its tables into out/vulkan, unless they are up to date. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../../../../shared/errors.ts';
import { makeTemporaryFolder, packageRoot } from '../../../host/paths.ts';
import { INJECTED_LIBRARY } from '../../../host/setup/compiler.ts';
import { run } from '../../../host/setup/run.ts';
import { builtFolder, layerLibrary, tablesFile } from '../tables.ts';
import { findToolchain, type Toolchain } from './toolchain.ts';

const driverFolder = join(packageRoot, 'main', 'drivers', 'vulkan');
const layerFolder = join(driverFolder, 'layer');
const reporterFile = join(driverFolder, 'taichi', 'reporter.py');
const stampFile = join(builtFolder, 'sources.sha256');

function filesIn(folder: string, name: RegExp): string[] {
  return readdirSync(folder).flatMap((file) => (name.test(file) ? join(folder, file) : []));
}

export function layerSources(name = /\.[ch]$/): string[] {
  return filesIn(layerFolder, name);
}

/** Gives `use` the flags that the layer's files compile with, and the generated one. */
export async function withGeneratedCode(
  { headers, version }: Toolchain,
  use: (flags: string[], generated: string, tables: string) => void,
): Promise<void> {
  const [{ Registry }, { makeTables }, { generateC }] = await Promise.all([
    import('./registry.ts'),
    import('./make-tables.ts'),
    import('./generate-c.ts'),
  ]);
  const registry = new Registry(readFileSync(join(headers, 'share/vulkan/registry/vk.xml'), 'utf8'));
  const tables = makeTables(registry, version);
  const sources = layerSources(/\.c$/).map((file) => readFileSync(file, 'utf8'));
  const { header, source } = generateC(registry, tables, sources.join('\n'));
  const reporter = readFileSync(reporterFile).join();
  const folder = makeTemporaryFolder();
  try {
    writeFileSync(join(folder, 'generated.h'), header);
    writeFileSync(join(folder, 'generated.c'), `${source}\nconst char taichi_reporter[] = {${reporter},0};\n`);
    const includes = ['-I', layerFolder, '-isystem', folder, '-isystem', join(headers, 'include')];
    use(['-std=gnu11', '-D_GNU_SOURCE', ...includes], join(folder, 'generated.c'), JSON.stringify(tables));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function fingerprint(toolchain: Toolchain): string {
  const hash = createHash('sha256').update(JSON.stringify([toolchain, INJECTED_LIBRARY]));
  const generator = [
    ...filesIn(join(driverFolder, 'build'), /(?<!\.test)\.ts$/),
    ...filesIn(driverFolder, /^(tables|protocol)\.ts$/),
  ];
  for (const file of [...layerSources(), reporterFile, ...generator])
    hash.update(basename(file)).update(readFileSync(file));
  return hash.digest('hex');
}

/** Without the tools there is no layer, and not an old one. */
export async function buildLayer(): Promise<void> {
  const toolchain = findToolchain();
  if (typeof toolchain === 'string') return rmSync(builtFolder, { recursive: true, force: true });
  const stamp = fingerprint(toolchain);
  if ([stampFile, layerLibrary].every(existsSync) && readFileSync(stampFile, 'utf8') === stamp) return;
  mkdirSync(builtFolder, { recursive: true });
  try {
    await compile(toolchain);
    writeFileSync(stampFile, stamp);
  } catch (error) {
    // A compiler may lack the C library's headers, say.
    if (!(error instanceof UserError) || process.env.CI) throw error;
    rmSync(builtFolder, { recursive: true, force: true });
    console.error(`Vulkan programs will not be recorded: ${error.message}`);
  }
}

function compile(toolchain: Toolchain): Promise<void> {
  return withGeneratedCode(toolchain, (flags, generated, tables) => {
    // Renamed into place, since a running program may have the old one mapped.
    const draft = `${layerLibrary}.new`;
    run(toolchain.compiler, [...flags, ...layerSources(/\.c$/), generated, ...INJECTED_LIBRARY, '-o', draft]);
    renameSync(draft, layerLibrary);
    writeFileSync(tablesFile, tables);
  });
}
