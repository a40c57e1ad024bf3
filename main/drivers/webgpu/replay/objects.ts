/** Makes the trace's WebGPU objects again, from their descriptors. */
import { UserError } from '../../../../shared/errors.ts';
import { idOf, mapRefs, type Json } from '../../../../shared/json.ts';
import { BUFFER_USAGE, MAPPABLE, TEXTURE_USAGE } from '../flags.ts';
import { layoutEntries, type BindGroupDescriptor } from '../import/bindings.ts';
import { withoutPrints } from '../../../languages/languages.ts';
import { declarationAt, type Catalog } from '../../../trace/catalog.ts';
import type { GpuObject, ObjectKind } from '../../../trace/objects.ts';
import type { RecordedCall } from '../../../trace/operations.ts';

/** A trace is data, so it chooses among these and cannot name any other method. */
const RECORDED_METHODS = new Set(
  `copyBufferToTexture copyTextureToBuffer copyTextureToTexture setPipeline setBindGroup setImmediates setVertexBuffer
  setIndexBuffer setViewport setScissorRect setBlendConstant setStencilReference draw drawIndexed drawIndirect
  drawIndexedIndirect multiDrawIndirect multiDrawIndexedIndirect executeBundles beginOcclusionQuery endOcclusionQuery
  pushDebugGroup popDebugGroup insertDebugMarker`.split(/\s+/),
);

/** These hold on to buffers and textures, and are cheap to make again. */
const SHORT_LIVED: ReadonlySet<ObjectKind> = new Set(['bind-group', 'texture-view', 'render-bundle']);

/** Of buffers that wait for the next pass. On new memory, a 64 MiB copy takes up to 91 µs on an H200, against 71. */
const MOST_SPARE_BYTES = 512 * 2 ** 20;

export class GpuObjects {
  private readonly lasting = new Map<number, unknown>();
  private readonly passing = new Map<number | string, unknown>();
  private readonly spares = new Map<number, GPUBuffer>();
  private spareBytes = 0;
  private unzeroed: { readonly device: number; readonly buffer: GPUBuffer }[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly deviceOf: (id: number) => GPUDevice,
  ) {}

  get<T>(id: number): T {
    const known = this.lasting.get(id) ?? this.passing.get(id);
    if (known) return known as T;
    const object = this.described(id);
    const made = this.create(object);
    (SHORT_LIVED.has(object.kind) ? this.passing : this.lasting).set(id, made);
    return made as T;
  }

  /** An automatic layout fits its own pipeline alone, so an edited kernel needs the group made again for it. */
  bindGroup(id: number, kernel: number, index: number): GPUBindGroup {
    const { descriptor, device } = this.described<BindGroupDescriptor>(id);
    const layout = this.described(idOf(descriptor.layout));
    if (layout.parent === kernel || layoutEntries(this.catalog, layout.id)) return this.get(id);
    const key = `${id} ${kernel} ${index}`;
    if (!this.passing.has(key)) {
      const source = this.catalog.kernel(kernel);
      const isUsed = (binding: number): boolean =>
        !source?.reflection || declarationAt(source, { group: index, binding }) !== undefined;
      const entries = this.revive<GPUBindGroupEntry[]>(descriptor.entries.filter(({ binding }) => isUsed(binding)));
      const fitting = this.get<GPUComputePipeline>(kernel).getBindGroupLayout(index);
      this.passing.set(key, this.deviceOf(device).createBindGroup({ layout: fitting, entries }));
    }
    return this.passing.get(key) as GPUBindGroup;
  }

  revive<T>(value: unknown): T {
    return mapRefs(value, (id) => this.get(id)) as T;
  }

  /** Makes a recorded call on an encoder or a pass. */
  call(target: object, [name, args]: RecordedCall): void {
    if (!RECORDED_METHODS.has(name))
      throw new UserError(`The trace holds a call to ${name}, which cannot be replayed.`);
    const given = this.revive<unknown[]>(args).map((arg) => arg ?? undefined);
    if (name === 'setImmediates') given[1] = Uint8Array.from(given[1] as number[]);
    (target as Record<string, (...args: unknown[]) => void>)[name]?.(...given);
  }

  release(id: number, willReturn = false): void {
    const made = this.lasting.get(id) as GPUBuffer | GPUTexture | undefined;
    this.lasting.delete(id);
    // Only whole words can be cleared.
    if (
      willReturn &&
      made &&
      'size' in made &&
      made.size % 4 === 0 &&
      this.spareBytes + made.size <= MOST_SPARE_BYTES
    ) {
      this.spares.set(id, made);
      this.spareBytes += made.size;
    } else made?.destroy();
  }

  forgetShortLived(): void {
    this.passing.clear();
    this.unzeroed = [];
  }

  /** Dawn zeroes a buffer at its first use, which would be inside a launch's timestamps: 20 µs for 64 MiB on an H200. */
  zeroNewBuffers(id: number): void {
    const device = this.deviceOf(id);
    const encoder = device.createCommandEncoder();
    for (const { buffer } of this.unzeroed.filter((each) => each.device === id))
      encoder.clearBuffer(buffer, 0, buffer.size - (buffer.size % 4));
    device.queue.submit([encoder.finish()]);
    this.unzeroed = this.unzeroed.filter((each) => each.device !== id);
  }

  private described<Descriptor = Json>(id: number): GpuObject<Descriptor> {
    const object = this.catalog.object<Descriptor>(id);
    if (!object) throw new UserError(`${this.catalog.trace.path} is damaged: it has no object #${id}.`);
    return object;
  }

  private create({ id, kind, parent, device: deviceId, descriptor }: GpuObject): unknown {
    const device = this.deviceOf(deviceId);
    const given = <T>(): T => this.revive<T>(descriptor);
    switch (kind) {
      case 'buffer': {
        // Replay maps nothing: a mapped write becomes an upload, and a readback a copy.
        const { label, size, usage } = given<GPUBufferDescriptor>();
        const copyable = BUFFER_USAGE.COPY_SRC | BUFFER_USAGE.COPY_DST;
        const buffer =
          this.spares.get(id) ?? device.createBuffer({ label, size, usage: (usage & ~MAPPABLE) | copyable });
        if (this.spares.delete(id)) this.spareBytes -= buffer.size;
        this.unzeroed.push({ device: deviceId, buffer });
        return buffer;
      }
      case 'texture': {
        const texture = given<GPUTextureDescriptor>();
        const isTransient = (texture.usage & TEXTURE_USAGE.TRANSIENT_ATTACHMENT) !== 0;
        const copyable = isTransient ? 0 : TEXTURE_USAGE.COPY_SRC | TEXTURE_USAGE.COPY_DST;
        return device.createTexture({ ...texture, usage: texture.usage | copyable });
      }
      case 'texture-view':
        return this.get<GPUTexture>(parent).createView(given());
      case 'sampler':
        return device.createSampler(given());
      case 'query-set':
        return device.createQuerySet(given());
      case 'shader': {
        const shader = given<GPUShaderModuleDescriptor>();
        return device.createShaderModule({ ...shader, code: withoutPrints(shader.code) });
      }
      case 'bind-group-layout':
        return device.createBindGroupLayout(given());
      case 'auto-bind-group-layout':
        return this.get<GPUPipelineBase>(parent).getBindGroupLayout(given<{ index: number }>().index);
      case 'pipeline-layout':
        return device.createPipelineLayout(given());
      case 'bind-group':
        return device.createBindGroup(given());
      case 'compute-pipeline':
        return device.createComputePipeline(given());
      case 'render-pipeline':
        return device.createRenderPipeline(given());
      case 'render-bundle': {
        const bundle = descriptor as unknown as { descriptor: Json; calls: RecordedCall[] };
        const encoder = device.createRenderBundleEncoder(this.revive(bundle.descriptor));
        for (const call of bundle.calls) this.call(encoder, call);
        return encoder.finish();
      }
      default:
        throw new UserError(`The trace does not hold the contents of ${kind} #${id}, so it cannot be replayed.`);
    }
  }
}
