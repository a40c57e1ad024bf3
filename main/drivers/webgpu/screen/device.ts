/** Runs screening kernels through Dawn, on whatever GPU it finds. */
import { messageOf } from '../../../../shared/errors.ts';
import { describeAdapter } from '../../../../shared/format.ts';
import type { Range } from '../../../../shared/ranges.ts';
import { DeviceFailure, type Dispatch, type ScreenDevice } from '../../../analysis/screen/device.ts';
import { ARENAS, type Arena, type WordKernel } from '../../../ir/lowered/screen/contract.ts';
import { BUFFER_USAGE } from '../flags.ts';
import { ReplayDevice } from '../replay/device.ts';
import { generateWgsl } from './generate.ts';
import { Resident } from './resident.ts';
import { Uploads } from './uploads.ts';

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = BUFFER_USAGE;
const [COMPUTE_STAGE, READ_MODE] = [4, 1];
const TIMES_BYTES = 16;

class DawnScreen implements ScreenDevice {
  readonly name: string;
  readonly limits: ScreenDevice['limits'];
  private readonly real: GPUDevice;
  private readonly layout: GPUBindGroupLayout;
  private readonly buffers = new Map<Arena | 'staging', GPUBuffer>();
  private readonly uploads: Uploads;
  private readonly resident: Resident;
  /** What the next `fetch` submits first. */
  private pending: ((encoder: GPUCommandEncoder) => void)[] = [];
  private readonly timer: { readonly querySet: GPUQuerySet; readonly times: GPUBuffer } | null;

  constructor(private readonly device: ReplayDevice) {
    const real = (this.real = device.real);
    const { limits } = real;
    this.uploads = new Uploads(real);
    this.resident = new Resident(real);
    this.name = describeAdapter(device.info.adapter);
    this.limits = {
      threads: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      workgroups: Math.min(limits.maxComputeWorkgroupsPerDimension, 65_535),
      workgroupBytes: limits.maxComputeWorkgroupStorageSize,
      arenaBytes: Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize),
    };
    this.layout = real.createBindGroupLayout({
      entries: ARENAS.map((arena, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type: arena === 'given' ? 'read-only-storage' : 'storage' },
      })),
    });
    this.timer = real.features.has('timestamp-query')
      ? {
          querySet: real.createQuerySet({ type: 'timestamp', count: 2 }),
          times: real.createBuffer({ size: TIMES_BYTES, usage: QUERY_RESOLVE | COPY_SRC }),
        }
      : null;
  }

  compile(kernel: WordKernel): Dispatch | string {
    const { real } = this;
    let pipeline: GPUComputePipeline;
    const error = this.device.attempt(() => {
      pipeline = real.createComputePipeline({
        layout: real.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
        compute: { module: real.createShaderModule({ code: generateWgsl(kernel) }) },
      });
    });
    if (error === undefined) return (workgroups, wanted) => this.dispatch(pipeline, workgroups, wanted);
    if (/uniform control flow|to be uniform/.test(error)) return 'its threads may not all reach the same barriers';
    return `the GPU's compiler refused the screen (${error.split('\n')[0]})`;
  }

  reserve(arena: Arena, bytes: number): void {
    this.guard(() => this.atLeast(arena, bytes, STORAGE | COPY_SRC | COPY_DST));
  }

  write(arena: Arena, offset: number, bytes: Uint8Array): void {
    const size = bytes.length;
    if (size === 0) return;
    this.guard(() => {
      const known = this.resident.get(bytes.buffer);
      const [source, start] = known ? [known, bytes.byteOffset] : this.uploads.stage(bytes);
      const copy = known || size < bytes.buffer.byteLength ? null : this.resident.create(size);
      if (copy) this.resident.keep(bytes.buffer, copy);
      this.pending.push((encoder) => {
        encoder.copyBufferToBuffer(source, start, this.buffer(arena), offset, size);
        if (copy) encoder.copyBufferToBuffer(source, start, copy, 0, size);
      });
    });
  }

  clear(arena: Arena, { offset, size }: Range): void {
    if (size > 0) this.pending.push((encoder) => encoder.clearBuffer(this.buffer(arena), offset, size));
  }

  async read(arena: Arena, { offset, size }: Range): Promise<ArrayBuffer> {
    let copy = null as GPUBuffer | null;
    const bytes = await this.fetch(size, (encoder, staging) => {
      copy = arena === 'changed' ? this.resident.create(size) : null;
      for (const target of [staging, copy])
        if (target) encoder.copyBufferToBuffer(this.buffer(arena), offset, target, 0, size);
    });
    if (copy) this.resident.keep(bytes, copy);
    return bytes;
  }

  private async dispatch(pipeline: GPUComputePipeline, workgroups: number, wanted: number): ReturnType<Dispatch> {
    const { real, layout, timer } = this;
    const bytes = await this.fetch(TIMES_BYTES + wanted, (encoder, staging) => {
      const entries = ARENAS.map((arena, binding) => ({ binding, resource: { buffer: this.buffer(arena) } }));
      const pass = encoder.beginComputePass(
        timer
          ? { timestampWrites: { querySet: timer.querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } }
          : {},
      );
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, real.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(workgroups);
      pass.end();
      encoder.copyBufferToBuffer(this.buffer('marks'), 0, staging, TIMES_BYTES, wanted);
      if (!timer) return;
      encoder.resolveQuerySet(timer.querySet, 0, 2, timer.times, 0);
      encoder.copyBufferToBuffer(timer.times, 0, staging, 0, TIMES_BYTES);
    });
    const [start = 0n, end = 0n] = new BigUint64Array(bytes, 0, 2);
    return { marks: new Uint32Array(bytes, TIMES_BYTES), ns: timer ? Number(end - start) : NaN };
  }

  private async fetch(
    size: number,
    copy: (encoder: GPUCommandEncoder, staging: GPUBuffer) => void,
  ): Promise<ArrayBuffer> {
    this.guard(() => {
      const encoder = this.real.createCommandEncoder();
      for (const encode of this.pending.splice(0)) encode(encoder);
      copy(encoder, this.atLeast('staging', size, MAP_READ | COPY_DST));
      this.uploads.close();
      this.real.queue.submit([encoder.finish()]);
      this.resident.trim();
    });
    const staging = this.buffer('staging');
    await Promise.all([staging.mapAsync(READ_MODE, 0, size), this.uploads.reopen()]).catch((error: unknown) => {
      this.startAfresh();
      throw new DeviceFailure(messageOf(error));
    });
    const bytes = staging.getMappedRange(0, size).slice(0);
    staging.unmap();
    return bytes;
  }

  private buffer(name: Arena | 'staging'): GPUBuffer {
    return this.buffers.get(name) as GPUBuffer;
  }

  private atLeast(name: Arena | 'staging', bytes: number, usage: number): GPUBuffer {
    const known = this.buffers.get(name);
    if (known && known.size >= bytes) return known;
    known?.destroy();
    this.buffers.set(name, this.real.createBuffer({ size: Math.max(4, bytes), usage }));
    return this.buffer(name);
  }

  private guard(work: () => unknown): void {
    try {
      const error = this.device.attempt(work);
      if (error !== undefined) throw new Error(error);
    } catch (error) {
      // Dawn throws when it has no memory to map.
      this.startAfresh();
      throw new DeviceFailure(messageOf(error).split('\n')[0]);
    }
  }

  /** A buffer that could not be allocated must not serve the next launch. */
  private startAfresh(): void {
    for (const buffer of this.buffers.values()) buffer.destroy();
    this.buffers.clear();
    this.uploads.discard();
    this.resident.discard();
    this.pending = [];
  }
}

export async function openScreen(takesSoftware: boolean): Promise<ScreenDevice | null> {
  const device = await ReplayDevice.open([], 'high-performance');
  return takesSoftware || !device.info.adapter.software ? new DawnScreen(device) : null;
}
