/** From the sets that a launch had bound to what its kernel sees in each slot. */
import { Lru } from '../../../../shared/lru.ts';
import type { Access, Grid } from '../../../../shared/model.ts';
import { declarationAt, type KernelSource } from '../../../trace/catalog.ts';
import { addBindingSet } from '../../../trace/objects.ts';
import type { Binding } from '../../../trace/operations.ts';
import { INDIRECT_BYTES } from '../../../trace/uses.ts';
import type { SlotDetails, VulkanLaunch } from '../native.ts';
import { originOf, type Batch } from './batch.ts';
import type { Buffers, Place } from './buffers.ts';
import type { Call, Handlers, Session } from './call.ts';
import { isDynamic, type Descriptor, type Descriptors } from './descriptors.ts';
import type { Bound, Encoders } from './encoding.ts';
import type { Handle } from './handles.ts';
import type { Images } from './images.ts';
import type { Kernels, Pipeline } from './kernels.ts';

const ADDRESS_GROUP = -1;
const PLAIN_BUFFER = /(UNIFORM|STORAGE)_BUFFER/;

export interface Resolved {
  readonly bindings: Binding[];
  readonly writes: Place[];
  readonly slots: SlotDetails[];
}

interface Dispatch {
  readonly groupCountX?: number;
  readonly groupCountY?: number;
  readonly groupCountZ?: number;
  readonly baseGroupX?: number;
  readonly baseGroupY?: number;
  readonly baseGroupZ?: number;
  readonly buffer?: Handle | null;
  readonly offset?: number;
}

function kindOf(descriptorType: string): Binding['kind'] {
  if (descriptorType.includes('BUFFER')) return descriptorType.includes('STORAGE') ? 'storage' : 'uniform';
  if (descriptorType === 'VK_DESCRIPTOR_TYPE_SAMPLER') return 'sampler';
  return descriptorType.includes('STORAGE') ? 'storage-texture' : 'texture';
}

/** Where the code could not be read, this agrees with what the layer copied. */
function assumedAccess({ slots }: Pipeline, group: number, binding: number, granted: Access): Access | null {
  const isWritten = slots ? slots.get(`${group} ${binding}`) : true;
  return isWritten === undefined ? null : isWritten ? granted : 'read';
}

export class Launches {
  private readonly sets = new Lru<string, number>(4096);

  constructor(
    private readonly session: Session,
    private readonly parts: {
      readonly encoders: Encoders;
      readonly kernels: Kernels;
      readonly descriptors: Descriptors;
      readonly buffers: Buffers;
      readonly images: Images;
    },
  ) {}

  handlers(): Handlers {
    const dispatch = (args: Dispatch, call: Call): void => this.encode(args, call);
    return { vkCmdDispatch: dispatch, vkCmdDispatchBase: dispatch, vkCmdDispatchIndirect: dispatch };
  }

  /** A descriptor whose resource is gone is left out: the kernel must not use it. */
  resolve({ pipeline: handle, sets }: Bound, kernel: KernelSource | null): Resolved {
    const resolved: Resolved = { bindings: [], writes: [], slots: [] };
    const pipeline = handle && this.parts.kernels.pipelines.get(handle);
    if (!pipeline) return resolved;
    const layout = pipeline.layout && this.parts.descriptors.pipelineLayouts.get(pipeline.layout);
    layout?.sets.forEach((setLayout, group) => {
      const { set, offsets = [] } = sets[group] ?? {};
      let nextOffset = 0;
      for (const entry of setLayout) {
        const { binding, descriptorType, pImmutableSamplers } = entry;
        const declared = declarationAt(kernel, { group, binding });
        if (declared && !/BUFFER|IMAGE|SAMPLER|MUTABLE/.test(descriptorType))
          this.session.gaps.addUnsupported(descriptorType);
        const isFixed = pImmutableSamplers && descriptorType === 'VK_DESCRIPTOR_TYPE_SAMPLER';
        const elements = isFixed ? pImmutableSamplers.map(() => ({ descriptorType })) : set?.slots.get(binding);
        elements?.forEach((given: Descriptor | undefined, element) => {
          if (!given) return;
          const descriptor = pImmutableSamplers ? { ...given, sampler: pImmutableSamplers[element] } : given;
          const kind = kindOf(descriptor.descriptorType);
          const access = kind.startsWith('storage') ? 'read-write' : 'read';
          const kernelAccess = kernel?.reflection
            ? (declared?.access ?? null)
            : assumedAccess(pipeline, group, binding, access);
          const slot = { group, binding, element, name: declared?.name ?? null, kind, access, kernelAccess } as const;
          this.addSlot(resolved, slot, descriptor, isDynamic(entry) ? (offsets[nextOffset + element] ?? 0) : 0);
        });
        if (isDynamic(entry)) nextOffset += entry.descriptorCount;
      }
    });
    return resolved;
  }

  private addSlot(
    resolved: Resolved,
    slot: Omit<Binding, 'resource' | 'textureView' | 'range'>,
    { descriptorType, buffer, offset = 0, range = 0, format, imageView, imageLayout, sampler }: Descriptor,
    dynamicOffset: number,
  ): void {
    const { buffers, images } = this.parts;
    const { group, binding, element, kind } = slot;
    if (kind === 'storage' || kind === 'uniform') {
      const place = buffers.placeOf(buffer, Number(offset) + dynamicOffset, range);
      if (!place) return;
      this.addBuffer(resolved, slot, place);
      if (!PLAIN_BUFFER.test(descriptorType)) resolved.slots.push({ group, binding, element, descriptorType, format });
      return;
    }
    const resource = kind === 'sampler' ? sampler?.$ : images.ofView(imageView, slot.kernelAccess !== null);
    if (resource === undefined) return;
    resolved.bindings.push({
      ...slot,
      resource,
      textureView: kind === 'sampler' ? null : (imageView?.$ ?? null),
      range: null,
    });
    const details = {
      sampler: descriptorType.includes('SAMPLER') ? sampler : undefined,
      imageLayout: kind === 'sampler' ? undefined : imageLayout,
    };
    resolved.slots.push({ group, binding, element, descriptorType, ...details });
  }

  private addBuffer(resolved: Resolved, slot: Omit<Binding, 'resource' | 'textureView' | 'range'>, place: Place): void {
    const { buffer: resource, offset, size } = place;
    resolved.bindings.push({ ...slot, resource, textureView: null, range: { offset, size } });
    if (slot.kernelAccess && slot.kernelAccess !== 'read') resolved.writes.push(place);
  }

  private addAddresses(resolved: Resolved, device: number, writes: boolean): void {
    const { buffers } = this.parts;
    const slot = { group: ADDRESS_GROUP, element: 0, kind: 'storage', access: 'read-write' } as const;
    let binding = 0;
    for (const buffer of buffers.addressed) {
      const place = buffer.device === device && buffers.place(buffer, 0, buffer.size);
      if (!place) continue;
      const name = this.session.catalog.object(buffer.id)?.label || `#${buffer.id}`;
      this.addBuffer(
        resolved,
        { ...slot, binding: binding++, name, kernelAccess: writes ? 'read-write' : 'read' },
        place,
      );
    }
  }

  /** Launches that bind the same things share a set, even where each has descriptor sets of its own. */
  private bindingSet(kernel: number, bindings: readonly Binding[]): number {
    const content = bindings.map(
      (b) => `${b.group} ${b.binding} ${b.element} ${b.textureView ?? b.resource} ${b.range?.offset} ${b.range?.size}`,
    );
    return this.sets.get(`${kernel},${content.join()}`, () => addBindingSet(this.session.catalog.trace, bindings));
  }

  private encode(args: Dispatch, call: Call): void {
    const { encoders, kernels, descriptors, buffers } = this.parts;
    const { builder, catalog, gaps } = this.session;
    const { compute: bound, immediates: pushed } = encoders.of(call.target);
    const { groupCountX, groupCountY = 1, groupCountZ = 1, baseGroupX = 0, baseGroupY = 0, baseGroupZ = 0 } = args;
    const grid: Grid | undefined = groupCountX === undefined ? undefined : [groupCountX, groupCountY, groupCountZ];
    const baseGroup = baseGroupX || baseGroupY || baseGroupZ ? [baseGroupX, baseGroupY, baseGroupZ] : undefined;
    if (baseGroup) gaps.add('a launch began at a workgroup other than 0, which is not simulated');
    const { id = 0, layout } = (bound.pipeline && kernels.pipelines.get(bound.pipeline)) ?? {};
    const constantBytes = (layout && descriptors.pipelineLayouts.get(layout)?.constantBytes) ?? 0;
    const immediates = pushed.flatMap(([offset, bytes]) =>
      offset < constantBytes ? [[offset, bytes.slice(0, constantBytes - offset)] as const] : [],
    );
    const [origin, pass] = [originOf(call), call.target.$];
    let hasRun = false;
    const onPlaced = (): void => {
      if (!hasRun) builder.counts.unsubmitted--;
      hasRun = true;
    };
    builder.counts.unsubmitted++;

    encoders.add(call, (batch: Batch) => {
      const kernel = catalog.kernel(id);
      const resolved = this.resolve(bound, kernel);
      const { bindings, writes, slots } = resolved;
      if (kernel?.reflection?.usesAddresses)
        this.addAddresses(resolved, batch.call.device, kernel.reflection.writesAddresses !== false);
      const counts = buffers.placeOf(args.buffer, args.offset ?? 0, INDIRECT_BYTES);
      const operation: VulkanLaunch = {
        kind: 'launch',
        kernel: id,
        bindingSet: this.bindingSet(id, bindings),
        pass,
        groups: [],
        grid,
        indirect: counts && { buffer: counts.buffer, offset: counts.offset },
        immediates: immediates.length > 0 ? immediates : undefined,
        debugGroups: batch.labels.length > 0 ? [...batch.labels] : undefined,
        native: slots.length > 0 || baseGroup ? { slots, baseGroup } : undefined,
      };
      batch.steps.push(batch.add(origin, operation, { writes, onPlaced }));
    });
  }
}
