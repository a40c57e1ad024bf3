/** Stores the objects that a program creates, and works out each launch's bindings from them. */
import { idOf, type Json } from '../../../../shared/json.ts';
import { Lru } from '../../../../shared/lru.ts';
import { resolveBindings } from './bindings.ts';
import { describeKernel, type Catalog } from '../../../trace/catalog.ts';
import {
  addBindingSet,
  addObject,
  putKernel,
  setLabel,
  type GpuObject,
  type ObjectKind,
} from '../../../trace/objects.ts';
import { nameForKernel } from '../../../trace/kernel-names.ts';
import type { Launch } from '../../../trace/operations.ts';

/** By the method that creates them. Encoders, passes and command buffers have ids, but live in `calls` alone. */
export const OBJECT_KINDS: Readonly<Record<string, ObjectKind>> = {
  'requestAdapter.resolved': 'adapter',
  'requestDevice.resolved': 'device',
  createBuffer: 'buffer',
  createTexture: 'texture',
  getCurrentTexture: 'texture',
  createView: 'texture-view',
  importExternalTexture: 'external-texture',
  createSampler: 'sampler',
  createQuerySet: 'query-set',
  createShaderModule: 'shader',
  createBindGroupLayout: 'bind-group-layout',
  getBindGroupLayout: 'auto-bind-group-layout',
  createPipelineLayout: 'pipeline-layout',
  createBindGroup: 'bind-group',
  createComputePipeline: 'compute-pipeline',
  'createComputePipelineAsync.resolved': 'compute-pipeline',
  createRenderPipeline: 'render-pipeline',
  'createRenderPipelineAsync.resolved': 'render-pipeline',
};

interface PipelineDescriptor {
  readonly compute: {
    readonly module: Json;
    readonly entryPoint?: string;
    readonly constants?: Record<string, number>;
  };
}

export class ObjectWriter {
  private readonly setsByGroups = new Lru<string, number>(4096);
  private readonly setsByContent = new Lru<string, number>(4096);

  constructor(readonly catalog: Catalog) {}

  add(object: GpuObject): void {
    addObject(this.catalog.trace, object);
    this.catalog.objects.set(object.id, object);
    if (object.kind === 'compute-pipeline') this.putKernel(object.id);
  }

  relabel(id: number, label: string): void {
    const object = this.catalog.object(id);
    if (!object) return;
    setLabel(this.catalog.trace, id, label);
    this.catalog.objects.set(id, { ...object, label });
    if (object.kind === 'compute-pipeline') this.putKernel(id);
  }

  /** Launches that bind the same things share a set, even where each has bind groups of its own. */
  bindingSet(kernel: number, groups: Launch['groups']): number {
    return this.setsByGroups.get(`${kernel} ${groups.join(' ')}`, () => {
      const bindings = resolveBindings(this.catalog, this.catalog.kernel(kernel), groups);
      const content = bindings.map(
        (b) => `${b.group} ${b.binding} ${b.access} ${b.textureView ?? b.resource} ${b.range?.offset} ${b.range?.size}`,
      );
      return this.setsByContent.get(`${kernel},${content.join()}`, () => addBindingSet(this.catalog.trace, bindings));
    });
  }

  private putKernel(id: number): void {
    const pipeline = this.catalog.object<PipelineDescriptor>(id);
    if (!pipeline) return;
    const { entryPoint: given = null, constants: overrides = {} } = pipeline.descriptor.compute;
    const module = idOf(pipeline.descriptor.compute.module);
    const source = describeKernel({ id, name: '', module, entryPoint: given, overrides }, this.catalog.module(module));
    const entryPoint = source.reflection?.entryPoint ?? given;
    const name = nameForKernel(this.catalog.trace, { id, module, entryPoint, overrides });
    putKernel(this.catalog.trace, { id, name, module, entryPoint, overrides });
    this.catalog.kernels.set(id, { ...source, name, entryPoint });
  }
}
