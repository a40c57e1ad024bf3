import type { Device } from './device.ts';
import type { Handle } from './loader.ts';
import type { Pipeline, Slot } from './pipelines.ts';
import type { Fields } from './structs.ts';

export interface SetRequest {
  readonly pipeline: Pipeline;
  /** The array of a `VkWriteDescriptorSet` that fills a slot. */
  fill(slot: Slot): Fields;
}

/** The descriptor sets of many launches, which go all at once. */
export class DescriptorSets {
  /** By request, and then by set. */
  readonly sets: readonly (readonly Handle[])[];
  private readonly descriptorPool: Handle = 0n;

  constructor(
    private readonly device: Device,
    requests: readonly SetRequest[],
  ) {
    const counts = new Map<string, number>();
    for (const { type, count } of requests.flatMap(({ pipeline }) => pipeline.slots))
      counts.set(type, (counts.get(type) ?? 0) + count);
    const maxSets = requests.reduce((sum, { pipeline }) => sum + pipeline.setLayouts.length, 0);
    const pPoolSizes = Array.from(counts, ([type, descriptorCount]) => ({ type, descriptorCount }));
    if (maxSets > 0) this.descriptorPool = device.create('vkCreateDescriptorPool', { maxSets, pPoolSizes });
    this.sets = requests.map((request) => this.allocate(request));
  }

  destroy(): void {
    this.device.call('vkDestroyDescriptorPool', this.descriptorPool, null);
  }

  private allocate({ pipeline: { setLayouts, slots }, fill }: SetRequest): Handle[] {
    const { device, descriptorPool } = this;
    if (setLayouts.length === 0) return [];
    const info = { descriptorPool, pSetLayouts: setLayouts };
    const sets = device.vk.getMany('vkAllocateDescriptorSets', setLayouts.length, device.handle, info);
    const writes = slots.map((slot) => ({
      dstSet: sets[slot.group],
      dstBinding: slot.binding,
      descriptorType: slot.type,
      ...fill(slot),
    }));
    device.call('vkUpdateDescriptorSets', writes.length, writes, 0, null);
    return sets;
  }
}
