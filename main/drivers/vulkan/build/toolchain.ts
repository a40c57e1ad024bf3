/** What building the layer needs: a C compiler, and Vulkan's headers with their vk.xml. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../../shared/errors.ts';
import { runtimeFolder } from '../../../host/paths.ts';
import { C_COMPILER as compiler, hasCompiler } from '../../../host/setup/compiler.ts';
import { createCondaEnvironment } from '../../../host/setup/conda.ts';
import { hasProgram } from '../../../host/system.ts';
import { IS_SUPPORTED } from '../installed.ts';

export interface Toolchain {
  readonly compiler: string;
  /** The prefix that has `include` and `share`. */
  readonly headers: string;
  readonly version: string;
}

const fetchedHeaders = join(runtimeFolder, 'vulkan-headers');

function findHeaders(): Omit<Toolchain, 'compiler'> | undefined {
  const prefixes = [
    process.env.VULKAN_SDK ?? [],
    fetchedHeaders,
    join(runtimeFolder, 'test-tools'),
    '/usr/local',
    '/usr',
  ];
  for (const headers of prefixes.flat()) {
    const core = join(headers, 'include/vulkan/vulkan_core.h');
    if (![core, join(headers, 'share/vulkan/registry/vk.xml')].every(existsSync)) continue;
    const text = readFileSync(core, 'utf8');
    const minor = Number(/VK_HEADER_VERSION_COMPLETE VK_MAKE_API_VERSION\(0, 1, (\d+)/.exec(text)?.[1]);
    if (minor >= 4) return { headers, version: `1.${minor}.${/#define VK_HEADER_VERSION (\d+)/.exec(text)?.[1]}` };
  }
  return undefined;
}

/** Or else what is missing. */
export function findToolchain(): Toolchain | string {
  if (!IS_SUPPORTED) return 'Vulkan is recorded only on 64-bit Linux';
  if (!hasCompiler()) return `there is no C compiler (${compiler})`;
  const headers = findHeaders();
  return headers
    ? { compiler, ...headers }
    : "there are no Vulkan 1.4 headers with vk.xml (install micromamba or the system's, or set VULKAN_SDK)";
}

/** Writes nothing to standard output, which is `npm pack`'s. */
export function ensureToolchain(): Toolchain {
  if (IS_SUPPORTED && !findHeaders() && hasProgram('micromamba')) {
    console.error('Downloading the Vulkan headers…');
    createCondaEnvironment(fetchedHeaders, ['libvulkan-headers>=1.4']);
  }
  const toolchain = findToolchain();
  if (typeof toolchain === 'string') throw new UserError(`Vulkan programs will not be recorded: ${toolchain}.`);
  return toolchain;
}
