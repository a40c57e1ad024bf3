/** Compiles CUDA C++ with NVIDIA's run-time compiler. */
import { join } from 'node:path';
import type { MathMode } from '../../../shared/replay.ts';
import { cString, loadLibrary, output, type Library } from './library.ts';

const MAJOR_VERSIONS = [13, 12];

/** Vulkan's drivers flush subnormals and approximate division, square roots and transcendentals, as the first does. */
export const MATH_FLAGS: Readonly<Record<MathMode, readonly string[]>> = {
  fast: ['--use_fast_math'],
  precise: ['--ftz=false', '--prec-div=true', '--prec-sqrt=true'],
};

/** What a newer NVRTC than the driver compiles does not load, and NVRTC 13 compiles for nothing below sm_75. */
export function newestNvrtcFor(driverVersion: string, architecture: string): number {
  return Math.min(parseInt(driverVersion), parseInt(architecture.slice('sm_'.length)) < 75 ? 12 : Infinity);
}

let loaded: Library | undefined;

function nvrtc(newestMajor = Infinity): Library {
  if (loaded) return loaded;
  const { CUDA_PATH, CUDA_HOME, CONDA_PREFIX } = process.env;
  const isWindows = process.platform === 'win32';
  const homes = [CUDA_PATH, CUDA_HOME, CONDA_PREFIX, '/usr/local/cuda'].filter((home) => home !== undefined);
  const folders = homes.flatMap((home) =>
    (isWindows ? ['bin', 'bin/x64'] : ['lib64', 'lib']).map((folder) => join(home, folder)),
  );
  const files = MAJOR_VERSIONS.filter((major) => major <= newestMajor).map((major) =>
    isWindows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`,
  );
  const missing =
    `The cuda backend needs NVRTC (${files.join(' or ') || 'and a driver for CUDA 12 or later'}), which comes with the CUDA toolkit` +
    " or conda-forge's cuda-nvrtc. Put its folder on the library path, or set CUDA_HOME.";
  const names = files.flatMap((file) => [file, ...folders.map((folder) => join(folder, file))]);
  return (loaded = loadLibrary(
    names,
    missing,
    (library, name, status) => `${name} failed: ${library.raw('const char *nvrtcGetErrorString(int)')(status)}`,
  ));
}

export function nvrtcVersion(newestMajor?: number): string {
  const [major, minor] = [[0], [0]];
  nvrtc(newestMajor).bind('nvrtcVersion', '_Out_ int *, _Out_ int *')(major, minor);
  return `${major[0]}.${minor[0]}`;
}

/** Gives the machine code for one architecture, or the compiler's complaint. */
export function compileCuda(
  source: string,
  architecture: string,
  math: MathMode,
  flags: readonly string[] = [],
): Buffer | string {
  const { bind, raw } = nvrtc();
  const program = output(
    bind('nvrtcCreateProgram', '_Out_ uint64_t *, const char *, const char *, int, uint64_t, uint64_t'),
    source,
    'kernel.cu',
    0,
    0,
    0,
  );
  const fetch = (what: 'CUBIN' | 'ProgramLog'): Buffer => {
    const size = [0];
    bind(`nvrtcGet${what}Size`, 'uint64_t, _Out_ size_t *')(program, size);
    const bytes = Buffer.alloc(Number(size[0]));
    bind(`nvrtcGet${what}`, 'uint64_t, _Out_ uint8_t *')(program, bytes);
    return bytes;
  };
  try {
    const options = [`--gpu-architecture=${architecture}`, '--std=c++17', '-w', ...MATH_FLAGS[math], ...flags];
    const status = raw<number>('int nvrtcCompileProgram(uint64_t, int, const char **)')(
      program,
      options.length,
      options,
    );
    return status === 0 ? fetch('CUBIN') : cString(fetch('ProgramLog')).trim();
  } finally {
    bind('nvrtcDestroyProgram', '_Inout_ uint64_t *')([program]);
  }
}
