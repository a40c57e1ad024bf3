/** Follows what is encoded in each command buffer, and the state that it is bound with, until that is submitted. */
import { withImmediates, type Immediates } from '../../../../shared/immediates.ts';
import type { Batch } from './batch.ts';
import { hasFlag, type Call, type Handlers } from './call.ts';
import type { Blob } from './decode.ts';
import { isDynamic, type Descriptors, type DescriptorSet, type Write } from './descriptors.ts';
import type { Handle, Handles } from './handles.ts';

/** Adds a command to a batch, each time that its command buffer is submitted. */
export type Encoded = (batch: Batch) => void;

export interface BoundSet {
  readonly set: DescriptorSet;
  readonly offsets: readonly number[];
  readonly isPushed: boolean;
}

/** Replaced at each change, so that a command can keep the one that it had. */
export interface Bound {
  readonly pipeline: Handle | null;
  readonly sets: readonly (BoundSet | undefined)[];
}

export interface Encoder {
  readonly commands: Encoded[];
  compute: Bound;
  graphics: Bound;
  immediates: Immediates;
}

type BindPoint = 'compute' | 'graphics';

interface Aimed {
  readonly pipelineBindPoint?: string;
  readonly stageFlags?: number;
  readonly layout: Handle | null;
}

interface Binding extends Aimed {
  readonly firstSet: number;
  readonly pDescriptorSets: readonly (Handle | null)[];
  readonly pDynamicOffsets?: readonly number[];
}

interface Pushing extends Aimed {
  readonly set: number;
  readonly pDescriptorWrites?: readonly Write[];
  readonly descriptorUpdateTemplate?: Handle;
}

interface Constants {
  readonly stageFlags: number;
  readonly offset: number;
  readonly pValues: Blob;
}

const NOTHING: Bound = { pipeline: null, sets: [] };

function bindPointsOf({ pipelineBindPoint, stageFlags }: Omit<Aimed, 'layout'>): BindPoint[] {
  const computes =
    pipelineBindPoint === 'VK_PIPELINE_BIND_POINT_COMPUTE' || hasFlag(stageFlags, 'VK_SHADER_STAGE_COMPUTE_BIT');
  const draws =
    pipelineBindPoint === 'VK_PIPELINE_BIND_POINT_GRAPHICS' || hasFlag(stageFlags, 'VK_SHADER_STAGE_ALL_GRAPHICS');
  return [...(computes ? (['compute'] as const) : []), ...(draws ? (['graphics'] as const) : [])];
}

export class Encoders {
  private readonly open = new WeakMap<Handle, Encoder>();

  constructor(
    private readonly handles: Handles,
    private readonly descriptors: Descriptors,
  ) {}

  handlers(): Handlers {
    type Allocating = { pAllocateInfo: { commandPool: Handle }; pCommandBuffers: Handle[] };
    const label = (text: string | undefined, call: Call): void => this.add(call, (batch) => batch.label(text));
    return {
      vkAllocateCommandBuffers: ({ pAllocateInfo, pCommandBuffers }: Allocating) =>
        pCommandBuffers.forEach((each) => this.handles.adopt(pAllocateInfo.commandPool, each)),
      vkBeginCommandBuffer: (_: unknown, { target }) => void this.open.delete(target),
      vkResetCommandBuffer: (_: unknown, { target }) => void this.open.delete(target),
      vkResetCommandPool: ({ commandPool }: { commandPool: Handle | null }) =>
        commandPool?.children?.forEach((each) => this.open.delete(each)),
      vkCmdExecuteCommands: ({ pCommandBuffers }: { pCommandBuffers: Handle[] }, call) => {
        for (const { commands } of pCommandBuffers.map((secondary) => this.of(secondary)))
          this.add(call, (batch) => commands.forEach((encoded) => encoded(batch)));
      },
      vkCmdBindPipeline: (args: { pipelineBindPoint: string; pipeline: Handle | null }, { target }) => {
        const encoder = this.of(target);
        for (const point of bindPointsOf(args)) encoder[point] = { ...encoder[point], pipeline: args.pipeline };
      },
      vkCmdBindDescriptorSets: (args: Binding, call) => this.bind(args, call),
      vkCmdBindDescriptorSets2: (args: { pBindDescriptorSetsInfo: Binding }, call) =>
        this.bind(args.pBindDescriptorSetsInfo, call),
      vkCmdPushDescriptorSet: (args: Pushing, call) => this.push(args, call),
      vkCmdPushDescriptorSet2: (args: { pPushDescriptorSetInfo: Pushing }, call) =>
        this.push(args.pPushDescriptorSetInfo, call),
      vkCmdPushDescriptorSetWithTemplate: (args: Pushing, call) => this.push(args, call),
      vkCmdPushDescriptorSetWithTemplate2: (args: { pPushDescriptorSetWithTemplateInfo: Pushing }, call) =>
        this.push(args.pPushDescriptorSetWithTemplateInfo, call),
      vkCmdPushConstants: (args: Constants, call) => this.setConstants(args, call),
      vkCmdPushConstants2: (args: { pPushConstantsInfo: Constants }, call) =>
        this.setConstants(args.pPushConstantsInfo, call),
      vkCmdBeginDebugUtilsLabelEXT: ({ pLabelInfo }: { pLabelInfo: { pLabelName?: string } }, call) =>
        label(pLabelInfo.pLabelName ?? '', call),
      vkCmdDebugMarkerBeginEXT: ({ pMarkerInfo }: { pMarkerInfo: { pMarkerName?: string } }, call) =>
        label(pMarkerInfo.pMarkerName ?? '', call),
      vkCmdEndDebugUtilsLabelEXT: (_: unknown, call) => label(undefined, call),
      vkCmdDebugMarkerEndEXT: (_: unknown, call) => label(undefined, call),
    };
  }

  of(commandBuffer: Handle): Encoder {
    let encoder = this.open.get(commandBuffer);
    if (!encoder)
      this.open.set(commandBuffer, (encoder = { commands: [], compute: NOTHING, graphics: NOTHING, immediates: [] }));
    return encoder;
  }

  add({ target }: Call, encoded: Encoded): void {
    this.of(target).commands.push(encoded);
  }

  private put(encoder: Encoder, point: BindPoint, index: number, bound: BoundSet | undefined): void {
    const sets = [...encoder[point].sets];
    sets[index] = bound;
    encoder[point] = { pipeline: encoder[point].pipeline, sets };
  }

  private bind(args: Binding, { target }: Call): void {
    const rest = [...(args.pDynamicOffsets ?? [])];
    args.pDescriptorSets.forEach((handle, i) => {
      const set = this.descriptors.setOf(handle);
      const count = set?.layout.reduce((sum, binding) => sum + (isDynamic(binding) ? binding.descriptorCount : 0), 0);
      const bound = set && { set, offsets: rest.splice(0, count), isPushed: false };
      for (const point of bindPointsOf(args)) this.put(this.of(target), point, args.firstSet + i, bound);
    });
  }

  private push(args: Pushing, { target, structs }: Call): void {
    const { descriptors } = this;
    const { descriptorUpdateTemplate: template, pDescriptorWrites = structs as unknown as Write[] } = args;
    const encoder = this.of(target);
    const layout = (args.layout && descriptors.pipelineLayouts.get(args.layout)?.sets[args.set]) ?? [];
    const points: BindPoint[] = template
      ? [descriptors.drawingTemplates.has(template) ? 'graphics' : 'compute']
      : bindPointsOf(args);
    for (const point of points) {
      const earlier = encoder[point].sets[args.set];
      const kept = earlier?.isPushed
        ? Array.from(earlier.set.slots, ([binding, all]) => [binding, all.slice()] as const)
        : [];
      const set = { layout, slots: new Map(kept) };
      for (const write of pDescriptorWrites) descriptors.write(set, write);
      this.put(encoder, point, args.set, { set, offsets: [], isPushed: true });
    }
  }

  private setConstants({ stageFlags, offset, pValues }: Constants, { target }: Call): void {
    const encoder = this.of(target);
    if (hasFlag(stageFlags, 'VK_SHADER_STAGE_COMPUTE_BIT'))
      encoder.immediates = withImmediates(encoder.immediates, offset, [...pValues.bytes]);
  }
}
