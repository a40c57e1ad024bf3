/** Has CUDA's driver load the recorder into every process of a tree that starts it. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, resolve } from 'node:path';
import type { CaptureSettings } from '../../../recording/importer.ts';
import { injectionLibrary } from './installed.ts';

/** For `fnmatch`: the calls that give the GPU work, wait for it, or are slow enough to explain a gap. */
const TRACED_CALLS =
  'cu?(da)@(Launch|GraphLaunch|GraphInstantiate|Memcpy|Memset|Malloc|MemAlloc|MemFree|Free|ModuleLoad|' +
  'StreamWaitEvent|@(Ctx|Device|Stream|Event)Synchronize)*';

/** The newer first. If one is too new for the driver, or refuses to start, the next is tried. */
const LIBRARIES = ['libcupti.so.13', 'libcupti.so.12'];
const IN_PACKAGES = 'nvidia/*/lib';
const IN_PYTHON = `lib/python3*/*-packages/${IN_PACKAGES}`;

/** For `glob`. */
function literal(...folders: (string | undefined)[]): string[] {
  return folders.flatMap((folder) => (folder ? resolve(folder).replace(/[\\*?[]/g, '\\$&') : []));
}

/** Python's come first: a PyTorch that is imported later gets whichever is loaded, and needs its own. */
function placesOfCupti(env: NodeJS.ProcessEnv): string[] {
  const pythons = ['..', ...literal(env.VIRTUAL_ENV, env.CONDA_PREFIX, resolve(homedir(), '.local'))];
  const toolkits = [...literal(env.CUDA_HOME, env.CUDA_PATH, env.CONDA_PREFIX), '/usr/local/cuda', '/opt/cuda'];
  const folders = [
    ...literal(...(env.PYTHONPATH?.split(delimiter) ?? [])).map((folder) => `${folder}/${IN_PACKAGES}/`),
    ...pythons.map((prefix) => `${prefix}/${IN_PYTHON}/`),
    ...toolkits.flatMap((home) => ['lib64', 'lib', 'extras/CUPTI/lib64'].map((folder) => `${home}/${folder}/`)),
    '',
    `/usr/local/${IN_PYTHON}/`,
  ];
  return folders.flatMap((folder) => LIBRARIES.map((library) => folder + library));
}

export function captureEnvironment({ spool, light }: CaptureSettings, env: NodeJS.ProcessEnv): Record<string, string> {
  // The driver loads one tool, and Nsight may have asked first.
  const tool = basename(env.CUDA_INJECTION64_PATH || injectionLibrary);
  if (!existsSync(injectionLibrary) || tool !== basename(injectionLibrary)) return {};
  return {
    CUDA_INJECTION64_PATH: injectionLibrary,
    KERNELSCOPE_CUDA_SPOOL: spool,
    KERNELSCOPE_CUDA_CALLS: light ? '' : TRACED_CALLS,
    KERNELSCOPE_CUDA_CUPTI: placesOfCupti(env).join('\n'),
  };
}
