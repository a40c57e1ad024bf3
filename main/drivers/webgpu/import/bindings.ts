/** From the bind groups that a launch had set to what its kernel sees in each slot. */
import { idOf, isRef, type Ref } from '../../../../shared/json.ts';
import type { Access } from '../../../../shared/model.ts';
import { BUFFER_USAGE } from '../flags.ts';
import { writableSlots } from '../capture/writable-slots.ts';
import type { GpuBuffer } from '../../../trace/objects.ts';
import type { Binding, Launch } from '../../../trace/operations.ts';
import { declarationAt, type Catalog, type KernelSource } from '../../../trace/catalog.ts';

export interface BindGroupDescriptor {
  readonly layout: Ref;
  readonly entries: readonly {
    readonly binding: number;
    readonly resource: Ref | { readonly buffer: Ref; readonly offset?: number; readonly size?: number };
  }[];
}

type Slot = Pick<Binding, 'kind' | 'access'>;
type Bound = Pick<Binding, 'resource' | 'textureView' | 'range'>;

const STORAGE_TEXTURE_ACCESS: Readonly<Record<GPUStorageTextureAccess, Access>> = {
  'write-only': 'write',
  'read-only': 'read',
  'read-write': 'read-write',
};

function slotOfLayout({ buffer, sampler, storageTexture }: GPUBindGroupLayoutEntry): Slot {
  if (storageTexture)
    return { kind: 'storage-texture', access: STORAGE_TEXTURE_ACCESS[storageTexture.access ?? 'write-only'] };
  if (!buffer) return { kind: sampler ? 'sampler' : 'texture', access: 'read' };
  if ((buffer.type ?? 'uniform') === 'uniform') return { kind: 'uniform', access: 'read' };
  return { kind: 'storage', access: buffer.type === 'storage' ? 'read-write' : 'read' };
}

/** For an auto layout whose shader could not be read. It agrees with what the recorder copied. */
function slotOfResource(catalog: Catalog, { resource, range }: Bound, mayWrite: () => boolean): Slot {
  const object = catalog.object<GpuBuffer['descriptor']>(resource);
  if (!range) return { kind: object?.kind === 'sampler' ? 'sampler' : 'texture', access: 'read' };
  if (((object?.descriptor.usage ?? 0) & BUFFER_USAGE.STORAGE) === 0) return { kind: 'uniform', access: 'read' };
  return { kind: 'storage', access: mayWrite() ? 'read-write' : 'read' };
}

export function boundResource(
  catalog: Catalog,
  resource: BindGroupDescriptor['entries'][number]['resource'],
  dynamicOffset = 0,
): Bound {
  const given = isRef(resource) ? { buffer: resource } : resource;
  const id = idOf(given.buffer);
  const object = catalog.object(id);
  if (object?.kind === 'texture-view') return { resource: object.parent, textureView: id, range: null };
  if (object?.kind !== 'buffer') return { resource: id, textureView: null, range: null };
  const offset = Math.trunc(given.offset ?? 0);
  const size = Math.trunc(given.size ?? Math.max(0, catalog.bufferSize(id) - offset));
  return { resource: id, textureView: null, range: { offset: offset + dynamicOffset, size } };
}

/** Undefined for a pipeline with an auto layout. */
function groupLayoutsOf(catalog: Catalog, pipeline: number): readonly (Ref | null)[] | undefined {
  const layout = catalog.object<{ layout?: Ref | 'auto' }>(pipeline)?.descriptor.layout;
  if (!isRef(layout)) return undefined;
  return catalog.object<{ bindGroupLayouts: (Ref | null)[] }>(layout.$)?.descriptor.bindGroupLayouts ?? [];
}

/** A pass keeps the groups of earlier launches, which this one may have no use for. */
function usesGroup(catalog: Catalog, kernel: KernelSource | null, index: number): boolean {
  const layouts = groupLayoutsOf(catalog, kernel?.id ?? 0);
  return layouts ? isRef(layouts[index]) : (kernel?.reflection?.resources.some(({ group }) => group === index) ?? true);
}

/** Undefined for an auto layout. One from `getBindGroupLayout` may stand for an explicit one. */
export function layoutEntries(catalog: Catalog, id: number): readonly GPUBindGroupLayoutEntry[] | undefined {
  const layout = catalog.object<{ entries?: GPUBindGroupLayoutEntry[]; index: number }>(id);
  if (layout?.kind !== 'auto-bind-group-layout') return layout?.descriptor.entries ?? [];
  const explicit = groupLayoutsOf(catalog, layout.parent);
  return explicit && layoutEntries(catalog, idOf(explicit[layout.descriptor.index]));
}

export function resolveBindings(catalog: Catalog, kernel: KernelSource | null, groups: Launch['groups']): Binding[] {
  return groups.flatMap(([group, bindGroup, offsets = []]) => {
    const descriptor = catalog.object<BindGroupDescriptor>(bindGroup)?.descriptor;
    if (!descriptor || !usesGroup(catalog, kernel, group)) return [];
    const layout = layoutEntries(catalog, idOf(descriptor.layout)) ?? [];
    const dynamic = layout
      .flatMap(({ buffer, binding }) => (buffer?.hasDynamicOffset ? [binding] : []))
      .sort((a, b) => a - b);

    return descriptor.entries.map(({ binding, resource }): Binding => {
      const bound = boundResource(catalog, resource, offsets[dynamic.indexOf(binding)]);
      const declared = declarationAt(kernel, { group, binding });
      const entry = layout.find((candidate) => candidate.binding === binding);
      const mayWrite = (): boolean => writableSlots(kernel?.code ?? '')(group, binding);
      const { kind, access } = entry ? slotOfLayout(entry) : (declared ?? slotOfResource(catalog, bound, mayWrite));
      const assumed = kind === 'storage' && !kernel?.reflection && !mayWrite() ? 'read' : access;
      const kernelAccess = kernel?.reflection ? (declared?.access ?? null) : assumed;
      return { group, binding, element: 0, name: declared?.name ?? null, kind, access, kernelAccess, ...bound };
    });
  });
}
