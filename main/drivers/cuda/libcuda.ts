/** The part of CUDA's driver API that replay uses. */
import { UserError } from '../../../shared/errors.ts';
import { cString, loadLibrary, output, type Library } from './library.ts';

const NOT_READY = 600;
const ATTRIBUTES = { major: 75, minor: 76 };

const FUNCTIONS = {
  cuInit: 'uint',
  cuDriverGetVersion: '_Out_ int *',
  cuDeviceGetCount: '_Out_ int *',
  cuDeviceGet: '_Out_ int *, int',
  cuDeviceGetName: '_Out_ uint8_t *, int, int',
  cuDeviceGetAttribute: '_Out_ int *, int, int',
  cuDevicePrimaryCtxRetain: '_Out_ uint64_t *, int',
  cuCtxSetCurrent: 'uint64_t',
  cuModuleLoadData: '_Out_ uint64_t *, const uint8_t *',
  cuModuleGetFunction: '_Out_ uint64_t *, uint64_t, const char *',
  cuFuncGetAttribute: '_Out_ int *, int, uint64_t',
  cuOccupancyMaxActiveBlocksPerMultiprocessor: '_Out_ int *, uint64_t, int, size_t',
  cuMemAlloc_v2: '_Out_ uint64_t *, size_t',
  cuMemFree_v2: 'uint64_t',
  cuMemsetD32Async: 'uint64_t, uint32_t, size_t, uint64_t',
  cuMemsetD8Async: 'uint64_t, uint8_t, size_t, uint64_t',
  cuMemcpyHtoDAsync_v2: 'uint64_t, const uint8_t *, size_t, uint64_t',
  cuMemcpyDtoDAsync_v2: 'uint64_t, uint64_t, size_t, uint64_t',
  cuMemcpyDtoH_v2: '_Out_ uint8_t *, uint64_t, size_t',
  cuStreamCreate: '_Out_ uint64_t *, uint',
  cuStreamSynchronize: 'uint64_t',
  cuStreamWaitEvent: 'uint64_t, uint64_t, uint',
  cuEventCreate: '_Out_ uint64_t *, uint',
  cuEventRecord: 'uint64_t, uint64_t',
  cuEventElapsedTime: '_Out_ float *, uint64_t, uint64_t',
  cuLaunchKernel: 'uint64_t, uint, uint, uint, uint, uint, uint, uint, uint64_t, const uint64_t *, uint64_t',
} as const;

export type Driver = Readonly<Record<keyof typeof FUNCTIONS, (...args: unknown[]) => void>> & {
  /** Whether a stream has finished all that it was given. */
  isIdle(stream: unknown): boolean;
};

export interface CudaDevice {
  readonly handle: number;
  readonly name: string;
  /** Such as `sm_90`. */
  readonly architecture: string;
}

function explain(library: Library, name: string, status: number): string {
  const text = [null];
  library.raw('int cuGetErrorString(int, _Out_ const char **)')(status, text);
  return `CUDA's ${name} failed: ${text[0] ?? `error ${status}`}`;
}

let loaded: Driver | undefined;

/** @throws UserError that says what is missing. */
export function cudaDriver(): Driver {
  if (loaded) return loaded;
  const name = process.platform === 'win32' ? 'nvcuda.dll' : 'libcuda.so.1';
  const library = loadLibrary(
    [name],
    `The cuda backend needs an NVIDIA GPU and its driver, and ${name} was not found.`,
    explain,
  );
  const query = library.raw<number>('int cuStreamQuery(uint64_t)');
  const bound = Object.entries(FUNCTIONS).map(([symbol, parameters]) => [symbol, library.bind(symbol, parameters)]);
  const isIdle = (stream: unknown): boolean => {
    const status = query(stream);
    if (status !== 0 && status !== NOT_READY) throw new UserError(explain(library, 'kernel', status));
    return status === 0;
  };
  const driver = { ...Object.fromEntries(bound), isIdle } as Driver;
  driver.cuInit(0);
  return (loaded = driver);
}

export function listCudaDevices(): CudaDevice[] {
  const cu = cudaDriver();
  return Array.from({ length: output<number>(cu.cuDeviceGetCount) }, (_, index) => {
    const handle = output<number>(cu.cuDeviceGet, index);
    const name = Buffer.alloc(256);
    cu.cuDeviceGetName(name, name.length, handle);
    const attribute = (id: number): number => output(cu.cuDeviceGetAttribute, id, handle);
    return {
      handle,
      name: cString(name),
      architecture: `sm_${attribute(ATTRIBUTES.major)}${attribute(ATTRIBUTES.minor)}`,
    };
  });
}

/** The newest CUDA that the driver runs, such as 13.0. */
export function driverVersion(): string {
  const version = output<number>(cudaDriver().cuDriverGetVersion);
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}
