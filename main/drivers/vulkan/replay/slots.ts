/** Gives each slot of a launch its descriptors, with the views and samplers that they need. */
import { UserError } from '../../../../shared/errors.ts';
import { idOf } from '../../../../shared/json.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Launch } from '../../../trace/operations.ts';
import type { Chained } from '../chain.ts';
import { IMAGE_LAYOUT } from './barriers.ts';
import type { Device } from './device.ts';
import type { Handle } from './loader.ts';
import type { Slot } from './pipelines.ts';
import { boundAt } from './recorded.ts';
import type { Resources } from './resources.ts';
import type { Fields } from './structs.ts';

type Bound = ReturnType<typeof boundAt>[number];
type Made = 'Sampler' | 'ImageView' | 'BufferView';

export class SlotFiller {
  private readonly made = new Map<string, readonly [Made, Handle]>();

  constructor(
    private readonly catalog: Catalog,
    private readonly device: Device,
    private readonly resources: Resources,
  ) {}

  /** An element that the program left empty is one that the kernel does not use, so any other will do for it. */
  fill(launch: Launch, slot: Slot): Fields {
    const bound = boundAt(this.catalog, launch, slot);
    const byElement = new Map(bound.map((each) => [each.element, each]));
    const elements = Array.from({ length: slot.count }, (_, i) => (byElement.get(i) ?? bound[0]) as Bound);
    if (slot.type.includes('TEXEL')) return { pTexelBufferView: elements.map((each) => this.texelView(each)) };
    if (!slot.type.includes('BUFFER')) return { pImageInfo: elements.map((each) => this.imageInfo(each)) };
    const pBufferInfo = elements.map(({ resource, range }) => ({
      buffer: this.resources.buffer(resource).handle,
      offset: range?.offset,
      range: range?.size,
    }));
    return { pBufferInfo };
  }

  /** While the queue is idle. */
  forget(): void {
    for (const [kind, handle] of this.made.values()) this.device.call(`vkDestroy${kind}`, handle, null);
    this.made.clear();
  }

  private make(kind: Made, key: string, info: () => Fields): Handle {
    const made = this.made.get(`${kind} ${key}`) ?? [kind, this.device.create(`vkCreate${kind}`, info())];
    this.made.set(`${kind} ${key}`, made);
    return made[1];
  }

  private described<Descriptor>(id: number): Descriptor {
    const object = this.catalog.object<Descriptor>(id);
    if (!object) throw new UserError(`${this.catalog.trace.path} is damaged: it has no object #${id}.`);
    return object.descriptor;
  }

  private texelView({ resource, range, format }: Bound): Handle {
    const view = { format, offset: range?.offset, range: range?.size };
    const { handle: buffer } = this.resources.buffer(resource);
    return this.make('BufferView', `${resource} ${JSON.stringify(view)}`, () => ({ ...view, buffer }));
  }

  private imageInfo({ kind, resource, textureView, sampler: combined }: Bound): Fields {
    const samplerId = kind === 'sampler' ? resource : combined && idOf(combined);
    const sampler =
      samplerId &&
      this.make('Sampler', String(samplerId), () => {
        const info = this.described<Chained>(samplerId);
        return {
          ...info,
          flags: 0,
          pNext: info.pNext?.filter(([type]) => type === 'VkSamplerReductionModeCreateInfo'),
        };
      });
    const usage = kind === 'texture' ? 'VK_IMAGE_USAGE_SAMPLED_BIT' : 'VK_IMAGE_USAGE_STORAGE_BIT';
    const imageView =
      textureView &&
      this.make('ImageView', `${textureView} ${usage}`, () => ({
        ...this.described<{ native: Fields }>(textureView).native,
        pNext: [['VkImageViewUsageCreateInfo', { usage }]],
        flags: 0,
        image: this.resources.image(resource).handle,
      }));
    return { sampler, imageView, imageLayout: IMAGE_LAYOUT };
  }
}
