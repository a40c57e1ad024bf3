/** What each descriptor set holds. A launch reads its sets when it is submitted, as it must for those updated after bind. */
import { hasFlag, type Handlers, type Session } from './call.ts';
import type { Uint64 } from './decode.ts';
import type { Handle, Handles } from './handles.ts';
import { storeObject } from './objects.ts';

export interface Descriptor {
  readonly descriptorType: string;
  readonly buffer?: Handle | null;
  readonly offset?: Uint64;
  readonly range?: Uint64;
  /** Of a texel buffer. */
  readonly format?: string;
  readonly imageView?: Handle | null;
  readonly imageLayout?: string;
  readonly sampler?: Handle | null;
}

export interface LayoutBinding {
  readonly binding: number;
  readonly descriptorType: string;
  readonly descriptorCount: number;
  readonly pImmutableSamplers?: readonly Handle[];
}

/** In the order of their numbers. */
export type SetLayout = readonly LayoutBinding[];

export interface DescriptorSet {
  readonly layout: SetLayout;
  /** By binding and then element, with holes. */
  readonly slots: Map<number, (Descriptor | undefined)[]>;
}

export interface PipelineLayout {
  readonly sets: readonly SetLayout[];
  /** How far its push constants for compute reach. */
  readonly constantBytes: number;
}

export interface Write {
  readonly dstSet: Handle | null;
  readonly dstBinding: number;
  readonly dstArrayElement: number;
  readonly descriptorType: string;
  readonly pBufferInfo?: readonly Partial<Descriptor>[];
  readonly pImageInfo?: readonly Partial<Descriptor>[];
  readonly pTexelBufferView?: readonly (Handle | null)[];
}

interface Copy extends Pick<Write, 'dstSet' | 'dstBinding' | 'dstArrayElement'> {
  readonly srcSet: Handle | null;
  readonly srcBinding: number;
  readonly srcArrayElement: number;
  readonly descriptorCount: number;
}

interface PipelineLayoutInfo {
  readonly pSetLayouts?: readonly (Handle | null)[];
  readonly pPushConstantRanges?: readonly { stageFlags: number; offset: number; size: number }[];
}

export function isDynamic({ descriptorType }: LayoutBinding): boolean {
  return descriptorType.endsWith('_DYNAMIC');
}

/** An element past the end of its binding is in one of the next. */
function locate(
  { layout, slots }: DescriptorSet,
  first: number,
  element: number,
): [(Descriptor | undefined)[], number] {
  for (const { binding, descriptorCount } of layout) {
    if (binding < first) continue;
    if (element < descriptorCount) return [slots.get(binding) ?? (slots.set(binding, []).get(binding) as []), element];
    element -= descriptorCount;
  }
  return [[], 0];
}

export class Descriptors {
  readonly sets = new WeakMap<Handle, DescriptorSet>();
  readonly pipelineLayouts = new WeakMap<Handle, PipelineLayout>();
  /** The templates that push for drawing. */
  readonly drawingTemplates = new WeakSet<Handle>();
  private readonly setLayouts = new WeakMap<Handle, SetLayout>();
  private readonly views = new WeakMap<Handle, Partial<Descriptor>>();

  constructor(
    private readonly session: Session,
    private readonly handles: Handles,
  ) {}

  handlers(): Handlers {
    const { session } = this;
    type Allocating = { pAllocateInfo: { descriptorPool: Handle; pSetLayouts: Handle[] }; pDescriptorSets: Handle[] };
    type Updating = { pDescriptorWrites?: Write[]; pDescriptorCopies?: Copy[] };
    return {
      vkCreateDescriptorSetLayout: (args: { pCreateInfo: { pBindings?: SetLayout }; pSetLayout: Handle }, call) => {
        const { pCreateInfo: descriptor, pSetLayout } = args;
        storeObject(session, call, { id: pSetLayout.$, kind: 'bind-group-layout', descriptor });
        this.setLayouts.set(pSetLayout, descriptor.pBindings?.toSorted((a, b) => a.binding - b.binding) ?? []);
      },
      vkCreatePipelineLayout: (args: { pCreateInfo: PipelineLayoutInfo; pPipelineLayout: Handle }, call) => {
        const { pCreateInfo: descriptor, pPipelineLayout } = args;
        storeObject(session, call, { id: pPipelineLayout.$, kind: 'pipeline-layout', descriptor });
        this.pipelineLayouts.set(pPipelineLayout, this.pipelineLayoutOf(descriptor));
      },
      vkCreateBufferView: ({
        pCreateInfo: { buffer, offset, range, format },
        pView,
      }: {
        pCreateInfo: Descriptor;
        pView: Handle;
      }) => void this.views.set(pView, { buffer, offset, range, format }),
      vkCreateDescriptorUpdateTemplate: (args: {
        pCreateInfo: { pipelineBindPoint: string };
        pDescriptorUpdateTemplate: Handle;
      }) => {
        if (args.pCreateInfo.pipelineBindPoint !== 'VK_PIPELINE_BIND_POINT_COMPUTE')
          this.drawingTemplates.add(args.pDescriptorUpdateTemplate);
      },
      vkAllocateDescriptorSets: ({ pAllocateInfo: { descriptorPool, pSetLayouts }, pDescriptorSets }: Allocating) =>
        pDescriptorSets.forEach((set, i) => {
          this.handles.adopt(descriptorPool, set);
          this.sets.set(set, { layout: this.setLayoutOf(pSetLayouts[i]), slots: new Map() });
        }),
      vkResetDescriptorPool: ({ descriptorPool }: { descriptorPool: Handle }) =>
        this.handles.removeChildren(descriptorPool),
      vkUpdateDescriptorSets: ({ pDescriptorWrites = [], pDescriptorCopies = [] }: Updating) => {
        for (const write of pDescriptorWrites) this.write(this.setOf(write.dstSet), write);
        for (const copy of pDescriptorCopies) this.copy(copy);
      },
      vkUpdateDescriptorSetWithTemplate: ({ descriptorSet }: { descriptorSet: Handle | null }, { structs }) => {
        for (const write of structs) this.write(this.setOf(descriptorSet), write as unknown as Write);
      },
    };
  }

  setOf(handle: Handle | null | undefined): DescriptorSet | undefined {
    return handle ? this.sets.get(handle) : undefined;
  }

  write(set: DescriptorSet | undefined, write: Write): void {
    const { descriptorType, dstBinding, dstArrayElement, pTexelBufferView = [] } = write;
    const infos = write.pBufferInfo ?? write.pImageInfo ?? pTexelBufferView.map((view) => view && this.views.get(view));
    for (const [i, info] of set ? infos.entries() : []) {
      const [elements, element] = locate(set as DescriptorSet, dstBinding, dstArrayElement + i);
      elements[element] = { descriptorType, ...info };
    }
  }

  private copy(copy: Copy): void {
    const [source, target] = [this.setOf(copy.srcSet), this.setOf(copy.dstSet)];
    for (let i = 0; source && target && i < copy.descriptorCount; i++) {
      const [from, fromElement] = locate(source, copy.srcBinding, copy.srcArrayElement + i);
      const [to, element] = locate(target, copy.dstBinding, copy.dstArrayElement + i);
      to[element] = from[fromElement];
    }
  }

  private setLayoutOf(handle: Handle | null | undefined): SetLayout {
    return (handle && this.setLayouts.get(handle)) ?? [];
  }

  private pipelineLayoutOf({ pSetLayouts = [], pPushConstantRanges = [] }: PipelineLayoutInfo): PipelineLayout {
    const ranges = pPushConstantRanges.filter(({ stageFlags }) => hasFlag(stageFlags, 'VK_SHADER_STAGE_COMPUTE_BIT'));
    return {
      sets: pSetLayouts.map((layout) => this.setLayoutOf(layout)),
      constantBytes: Math.max(0, ...ranges.map(({ offset, size }) => offset + size)),
    };
  }
}
