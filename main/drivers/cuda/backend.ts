/** Replays on an NVIDIA GPU through CUDA. The times are those of Kernelscope's translation of the kernel. */
import type { Compiled } from '../../../shared/bounds.ts';
import { nameOf } from '../../../shared/format.ts';
import type { DeviceInfo } from '../../../shared/model.ts';
import { totalSize } from '../../../shared/ranges.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { objectRef } from '../../trace/objects.ts';
import type { BufferRange, Launch } from '../../trace/operations.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Backend, Work } from '../../replay/backend.ts';
import { Clocks, SPIN_STEPS } from '../../replay/clocks.ts';
import { bindingOf, bindingProblem, leastBytes, gridOf, immediateBytes } from '../../trace/launch-memory.ts';
import { cannotRun, loweredPrograms } from '../../replay/lowered-programs.ts';
import { substituteKey } from '../../replay/schedule.ts';
import { resourcesOf, type Survey } from '../../replay/survey.ts';
import { cudaProblem, ENTRY_POINT } from './generate.ts';
import { Arguments, Gpu, ONE } from './gpu.ts';
import { cudaKernel, type CudaKernel } from './kernels.ts';
import type { Handle } from './library.ts';
import { arrayLengthIn } from './signature.ts';

/** How many launches can overlap when nothing orders them. */
const STREAMS = 8;
/**
 * A GPU that keeps up with the host would time the wait for each launch along with it, and never have two to overlap. So
 * a kernel that only spins goes ahead of so many launches, for about as long as the host needs to issue them. The
 * host is slowest over the first of a window, when its caches are cold.
 */
const LEAD = { launches: 64, overlapping: 512, nsEach: 20_000, nsFirst: 500_000 };
const ARITHMETIC = `__device__ unsigned state;
extern "C" __global__ void ${ENTRY_POINT}() { unsigned x = state; for (unsigned i = 0; i < ${SPIN_STEPS}u; i++) x = (x ^ (x >> 7)) * 1664525u + i; state = x; }`;

interface Loaded extends CudaKernel {
  readonly handle: Handle;
}

export class CudaBackend implements Backend {
  private readonly gpu: Gpu;
  private readonly deviceIds = new Set<number>();
  private readonly kernels = new Map<number, Loaded>();
  private readonly buffers = new Map<number, bigint>();
  private readonly arguments = new Map<Work, Arguments>();
  /** Freeing waits for the GPU, so it is left until the next window. */
  private released: bigint[] = [];
  /** Holds a window's outputs until they are drained. */
  private scratch = { address: 0n, used: 0 };
  private kept: { readonly work: Work; readonly range: BufferRange; readonly at: bigint }[] = [];
  private timed: { readonly work: Work; readonly start: Handle; readonly end: Handle }[] = [];
  private readonly clocks = new Clocks(() => {
    const { gpu } = this;
    gpu.launch(gpu.compile(ARITHMETIC) as Handle, ONE, ONE, new Arguments([]), gpu.stream());
    return gpu.wait();
  });

  constructor(
    private readonly catalog: Catalog,
    private readonly settings: ReplaySettings,
  ) {
    this.gpu = new Gpu(
      settings.math,
      settings.gpuName ?? getRun(catalog.trace, RECORDING).devices[0]?.adapter.device ?? '',
    );
  }

  async accept(survey: Survey): Promise<number> {
    const { catalog, gpu } = this;
    gpu.compile(ARITHMETIC);
    const start = process.hrtime.bigint();
    for (const id of survey.devices) this.deviceIds.add(id);
    const textures = [...survey.computedOn].filter((id) => catalog.object(id)?.kind === 'texture');
    const programs = loweredPrograms(
      catalog,
      survey,
      'cuda',
      textures.map((id) => `it has no textures, and the trace uses ${nameOf(objectRef(catalog.trace, id))}`),
    );

    const problems: string[] = [];
    for (const [id, program] of programs) {
      if (this.kernels.has(id)) continue;
      const unbound = survey.launches
        .filter(({ kernel }) => kernel === id)
        .flatMap((launch) =>
          program.memories.map(
            (memory) =>
              memory.variable?.slot &&
              memory.space !== 'texture' &&
              bindingProblem(catalog, launch, memory, leastBytes(memory, 0)),
          ),
        );
      const obstacle = cudaProblem(program) ?? unbound.find(Boolean);
      const kernel = obstacle ? undefined : cudaKernel(catalog, program, survey.launches);
      const handle = kernel ? gpu.compile(kernel.source) : obstacle;
      if (kernel && (typeof handle === 'number' || typeof handle === 'bigint'))
        this.kernels.set(id, { ...kernel, handle });
      else problems.push(`${kernelName(catalog, id)}: ${handle}`);
    }
    if (problems.length > 0) throw cannotRun('the cuda backend', problems);
    return Number(process.hrtime.bigint() - start);
  }

  describeCompiled(kernel: number): Compiled {
    const { handle, program } = this.kernels.get(kernel) as Loaded;
    return this.gpu.describe(handle, program.kernel.workgroupSize);
  }

  devices(): Omit<DeviceInfo, 'label'>[] {
    return Array.from(this.deviceIds, (id) => ({ id, adapter: this.gpu.adapter, features: [], limits: {} }));
  }

  prepare(works: readonly Work[]): void {
    const { catalog, gpu } = this;
    for (const address of this.released.splice(0)) gpu.cu.cuMemFree_v2(address);
    this.scratch = { address: this.temporary(totalSize(works.flatMap(({ written }) => written))), used: 0 };
    gpu.reserveEvents(2 * works.filter(({ isTimed }) => isTimed).length);
    this.arguments.clear();
    const alike = new Map<string, Arguments>();
    for (const work of works) {
      const { operation } = work.command;
      for (const id of resourcesOf(catalog, operation)) this.addressOf(id);
      if (operation.kind !== 'launch') continue;
      const key = `${substituteKey(operation)} ${operation.immediates}`;
      alike.set(key, alike.get(key) ?? this.argumentsFor(operation));
      this.arguments.set(work, alike.get(key) as Arguments);
    }
    gpu.cu.cuStreamSynchronize(gpu.stream());
  }

  raiseClocks(): Promise<void> {
    return this.clocks.raise();
  }

  upload(work: Work): void {
    this.transfer(work);
  }

  submit(works: readonly Work[]): void {
    const { gpu } = this;
    const queue = gpu.stream();
    const overlaps = this.settings.sync === 'none';
    const forked = new Set<Handle>();
    let fork: Handle | undefined;
    const join = (): void => {
      for (const stream of forked) gpu.cu.cuStreamWaitEvent(queue, gpu.mark(stream), 0);
      forked.clear();
      fork = undefined;
    };
    works.forEach((work, i) => {
      const { operation } = work.command;
      if (operation.kind === 'signal') return;
      // Only launches overlap: a copy waits for those before it, and so does reading an indirect launch's grid.
      if (operation.kind !== 'launch' || operation.indirect) join();
      if (overlaps && fork === undefined && operation.kind === 'launch')
        this.lead(Math.min(LEAD.overlapping, works.length - i));
      else if (!overlaps && i % LEAD.launches === 0)
        this.lead(works.slice(i, i + LEAD.launches).filter(({ isTimed }) => isTimed).length);
      if (operation.kind !== 'launch') return this.transfer(work);
      const stream = overlaps ? gpu.stream(1 + (i % STREAMS)) : queue;
      if (stream !== queue && !forked.has(stream)) {
        gpu.cu.cuStreamWaitEvent(stream, (fork ??= gpu.mark(queue)), 0);
        forked.add(stream);
      }
      this.launch(work, operation, stream);
    });
    join();
  }

  readBack(work: Work): void {
    this.keep(work, this.gpu.stream());
  }

  wait(): Promise<void> {
    return this.gpu.wait();
  }

  release(resource: number): void {
    const address = this.buffers.get(resource);
    if (address !== undefined) this.released.push(address);
    this.buffers.delete(resource);
  }

  async drain(): Promise<void> {
    const { gpu } = this;
    await gpu.wait();
    const [first] = this.kept;
    const bytes = first && gpu.read(first.at, Number(this.scratch.address - first.at) + this.scratch.used);
    for (const { work, range, at } of this.kept.splice(0)) {
      const start = Number(at - (first?.at ?? at));
      if (bytes) work.outputs.push({ ...range, bytes: bytes.subarray(start, start + range.size) });
    }
    const timed = this.timed.splice(0);
    const offsets = timed.map(({ start }) => gpu.nanosecondsBetween(timed[0]?.start ?? start, start));
    // The least shift that has no launch start before it was issued.
    const shift = timed.reduce((least, { work }, i) => Math.max(least, work.startNs - (offsets[i] ?? 0)), 0);
    timed.forEach(
      ({ work, start, end }, i) =>
        (work.time = { startNs: shift + (offsets[i] ?? 0), durationNs: gpu.nanosecondsBetween(start, end) }),
    );
  }

  private temporary(bytes: number): bigint {
    const address = this.gpu.allocate(bytes);
    this.released.push(address);
    return address;
  }

  private addressOf(buffer: number, offset = 0): bigint {
    let address = this.buffers.get(buffer);
    if (address === undefined)
      this.buffers.set(buffer, (address = this.gpu.allocate(this.catalog.bufferSize(buffer) || 0)));
    return address + BigInt(offset);
  }

  private argumentsFor(launch: Launch): Arguments {
    const { catalog, gpu } = this;
    const { buffers, lengths } = (this.kernels.get(launch.kernel) as Loaded).signature;
    const pointers = buffers.map((memory) => {
      const binding = bindingOf(catalog, launch, memory);
      if (binding) return this.addressOf(binding.resource, binding.range?.offset);
      const bytes = immediateBytes(launch, memory);
      const address = this.temporary(bytes.length);
      gpu.cu.cuMemcpyHtoDAsync_v2(address, bytes, bytes.length, gpu.stream());
      return address;
    });
    return new Arguments([...pointers, ...lengths.map(([memory]) => arrayLengthIn(catalog, launch, memory))]);
  }

  private lead(launches: number): void {
    const ns = launches * LEAD.nsEach + (this.timed.length === 0 ? LEAD.nsFirst : 0);
    if (launches > 0) this.gpu.spin(ns);
  }

  private launch(work: Work, launch: Launch, stream: Handle): void {
    const { gpu } = this;
    const { handle, program } = this.kernels.get(launch.kernel) as Loaded;
    const { grid } = gridOf(this.catalog, launch, (buffer, { offset, size }) =>
      gpu.read(this.addressOf(buffer, offset), size),
    );
    const start = work.isTimed ? gpu.mark(stream) : undefined;
    if (!grid.includes(0))
      gpu.launch(handle, grid, program.kernel.workgroupSize, this.arguments.get(work) as Arguments, stream);
    if (start !== undefined) this.timed.push({ work, start, end: gpu.mark(stream) });
    this.keep(work, stream);
  }

  private transfer({ command: { operation }, data }: Work): void {
    if (!('offset' in operation) || operation.size === 0) return;
    const { cu } = this.gpu;
    const [target, { size }, queue] = [
      this.addressOf(operation.buffer, operation.offset),
      operation,
      this.gpu.stream(),
    ];
    if (operation.kind === 'copy')
      cu.cuMemcpyDtoDAsync_v2(target, this.addressOf(operation.source, operation.sourceOffset), size, queue);
    else if (operation.kind === 'clear' && operation.value)
      cu.cuMemsetD32Async(target, operation.value, size / 4, queue);
    else if (operation.kind === 'clear') cu.cuMemsetD8Async(target, 0, size, queue);
    else if (data) cu.cuMemcpyHtoDAsync_v2(target, data, size, queue);
  }

  private keep(work: Work, stream: Handle): void {
    for (const range of work.written) {
      const at = this.scratch.address + BigInt(this.scratch.used);
      this.scratch.used += range.size;
      if (range.size > 0)
        this.gpu.cu.cuMemcpyDtoDAsync_v2(at, this.addressOf(range.buffer, range.offset), range.size, stream);
      this.kept.push({ work, range, at });
    }
  }
}
