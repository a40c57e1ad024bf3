/**
 * Switches the layer on for a process tree. It is an implicit layer, in a folder that every loader searches: that puts
 * it above the user's own layers, and leaves their variables, and whatever a script sets those to, alone.
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { CaptureSettings } from '../../recording/importer.ts';
import { SETTINGS_VARIABLE } from './protocol.ts';
import { layerLibrary } from './tables.ts';

const LAYER_NAME = 'VK_LAYER_KERNELSCOPE_capture';

const MANIFEST = {
  file_format_version: '1.2.1',
  layer: {
    name: LAYER_NAME,
    type: 'GLOBAL',
    library_path: layerLibrary,
    library_arch: '64',
    api_version: '1.4.0',
    implementation_version: '1',
    description: 'Records for Kernelscope',
    disable_environment: { KERNELSCOPE_NO_VULKAN: '1' },
  },
};

export function captureEnvironment(
  { spool, light, budget }: CaptureSettings,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  if (!existsSync(layerLibrary)) return {};
  const folder = join(spool, 'vulkan', 'implicit_layer.d');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'kernelscope.json'), JSON.stringify(MANIFEST));
  return {
    [SETTINGS_VARIABLE]: `${Number(light)} ${budget} ${spool}`,
    XDG_CONFIG_DIRS: [spool, env.XDG_CONFIG_DIRS || '/etc/xdg'].join(delimiter),
    // Without it, ggml and so llama.cpp do not tell Vulkan their kernels' names.
    GGML_VK_DEBUG_MARKERS: '1',
    // These two would otherwise hide it.
    ...(env.VK_IMPLICIT_LAYER_PATH !== undefined && {
      VK_IMPLICIT_LAYER_PATH: [folder, env.VK_IMPLICIT_LAYER_PATH].join(delimiter),
    }),
    ...(env.VK_LOADER_LAYERS_DISABLE && {
      VK_LOADER_LAYERS_ALLOW: [LAYER_NAME, env.VK_LOADER_LAYERS_ALLOW ?? []].flat().join(),
    }),
  };
}
