/** One CUDA device: its streams, its memory and its clock. */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import koffi from 'koffi';
import type { Compiled } from '../../../shared/bounds.ts';
import { UserError } from '../../../shared/errors.ts';
import { isSameGpuName } from '../../../shared/format.ts';
import type { AdapterInfo, Grid } from '../../../shared/model.ts';
import type { MathMode } from '../../../shared/replay.ts';
import { cudaDriver, driverVersion, listCudaDevices, type CudaDevice } from './libcuda.ts';
import { ENTRY_POINT, WARP_SIZE } from './generate.ts';
import { output, type Handle } from './library.ts';
import { compileCuda, newestNvrtcFor, nvrtcVersion } from './nvrtc.ts';

const NON_BLOCKING = 1;
/** How long a wait spins before it lets the process answer messages. */
const SPIN_MS = 20;
/** Long enough for the host to issue one launch and its events. */
const LEAD_NS = 200_000;
const SPIN = `__device__ inline unsigned long long now() { unsigned long long t; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t)); return t; }
extern "C" __global__ void ${ENTRY_POINT}(unsigned long long ns) { for (const auto start = now(); now() - start < ns;) {} }`;
const ATTRIBUTES = { localBytes: 3, registers: 4, threadsPerMultiprocessor: 39 };

export const ONE = [1, 1, 1] as const;

/** A kernel's parameters, eight bytes each, and the pointers to them that CUDA takes. */
export class Arguments {
  readonly pointers: BigUint64Array;
  private readonly values: BigUint64Array;

  constructor(values: readonly Handle[]) {
    // Its own buffer, since V8 may move a small typed array.
    this.values = new BigUint64Array(new ArrayBuffer(8 * values.length + 8));
    this.values.set(values.map(BigInt));
    const base = koffi.address(this.values);
    this.pointers = this.values.map((_, i) => base + BigInt(8 * i));
  }
}

export class Gpu {
  readonly cu = cudaDriver();
  readonly adapter: AdapterInfo;
  private readonly device: CudaDevice;
  private readonly streams: Handle[] = [];
  private readonly modules = new Map<string, Handle>();
  private readonly events: Handle[] = [];
  private eventsInUse = 0;
  private readonly spinning: Handle;

  /** Takes the device with this name if there is one, and otherwise the first. */
  constructor(
    private readonly math: MathMode,
    name: string,
  ) {
    const devices = listCudaDevices();
    const device = devices.find((candidate) => isSameGpuName(candidate.name, name)) ?? devices[0];
    if (!device) throw new UserError("NVIDIA's driver has no CUDA device.");
    this.device = device;
    const nvrtc = nvrtcVersion(newestNvrtcFor(driverVersion(), device.architecture));
    const description = `CUDA ${driverVersion()}, NVRTC ${nvrtc}, ${math} math`;
    this.adapter = {
      vendor: 'nvidia',
      architecture: device.architecture,
      device: device.name,
      description,
      software: false,
      subgroupSizes: [WARP_SIZE, WARP_SIZE],
    };
    this.cu.cuCtxSetCurrent(output(this.cu.cuDevicePrimaryCtxRetain, device.handle));
    this.spinning = this.compile(SPIN) as Handle;
  }

  /** Stream 0 is the queue. */
  stream(index = 0): Handle {
    return (this.streams[index] ??= output(this.cu.cuStreamCreate, NON_BLOCKING));
  }

  /** The function, or the compiler's complaint. */
  compile(source: string, entryPoint = ENTRY_POINT): Handle | string {
    const { cu, modules } = this;
    if (!modules.has(source)) {
      const code = compileCuda(source, this.device.architecture, this.math);
      if (typeof code === 'string') return code;
      modules.set(source, output(cu.cuModuleLoadData, code));
    }
    return output(cu.cuModuleGetFunction, modules.get(source), entryPoint);
  }

  launch(kernel: Handle, grid: Grid, block: Grid, { pointers }: Arguments, stream: Handle): void {
    this.cu.cuLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, stream, pointers, 0);
  }

  /** Holds the queue up, so that the host can get ahead of it. */
  spin(ns: number): void {
    this.launch(this.spinning, ONE, ONE, new Arguments([ns]), this.stream());
  }

  /** One launch by itself, in nanoseconds. It takes back all events. */
  async time(kernel: Handle, grid: Grid, block: Grid, parameters: Arguments): Promise<number> {
    this.reserveEvents(2);
    this.spin(LEAD_NS);
    const start = this.mark(this.stream());
    this.launch(kernel, grid, block, parameters, this.stream());
    const end = this.mark(this.stream());
    await this.wait();
    return this.nanosecondsBetween(start, end);
  }

  describe(kernel: Handle, [x, y, z]: Grid): Compiled {
    const { cu } = this;
    const blocks = output<number>(cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, kernel, x * y * z, 0);
    const most = output<number>(cu.cuDeviceGetAttribute, ATTRIBUTES.threadsPerMultiprocessor, this.device.handle);
    return {
      registers: output<number>(cu.cuFuncGetAttribute, ATTRIBUTES.registers, kernel),
      localBytes: output<number>(cu.cuFuncGetAttribute, ATTRIBUTES.localBytes, kernel),
      occupancy: (blocks * Math.ceil((x * y * z) / WARP_SIZE) * WARP_SIZE) / most,
    };
  }

  /** Zeroed. */
  allocate(bytes: number): bigint {
    // A vec3 at the end may be loaded as four values.
    const size = bytes + 16;
    const address = BigInt(output(this.cu.cuMemAlloc_v2, size));
    this.cu.cuMemsetD8Async(address, 0, size, this.stream());
    return address;
  }

  /** Once the queue is idle. */
  read(address: bigint, bytes: number): Uint8Array {
    const contents = new Uint8Array(new ArrayBuffer(bytes));
    this.cu.cuStreamSynchronize(this.stream());
    if (bytes > 0) this.cu.cuMemcpyDtoH_v2(contents, address, bytes);
    return contents;
  }

  /** Makes sure that so many events are ready, and takes back all that were handed out. */
  reserveEvents(count: number): void {
    while (this.events.length < count) this.events.push(output(this.cu.cuEventCreate, 0));
    this.eventsInUse = 0;
  }

  /** An event at this point of a stream. */
  mark(stream: Handle): Handle {
    const event = (this.events[this.eventsInUse++] ??= output(this.cu.cuEventCreate, 0));
    this.cu.cuEventRecord(event, stream);
    return event;
  }

  nanosecondsBetween(start: Handle, end: Handle): number {
    return Math.round(1e6 * output<number>(this.cu.cuEventElapsedTime, start, end));
  }

  async wait(): Promise<void> {
    for (let until = performance.now() + SPIN_MS; !this.cu.isIdle(this.stream());) {
      if (performance.now() < until) continue;
      await yieldToOthers();
      until = performance.now() + SPIN_MS;
    }
  }
}
