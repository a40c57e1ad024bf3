import { refsIn } from '../../../shared/json.ts';
import type { Reduction } from '../driver.ts';
import type { VulkanLaunch, VulkanTransfer } from './native.ts';

export const reduction: Reduction = {
  /** Slots that the kernel does not use may be left empty. */
  copyLaunch(source, { native, ...launch }: VulkanLaunch, _isEdited, copy) {
    const bindings = source.bindings(launch.bindingSet).filter(({ kernelAccess }) => kernelAccess);
    const slots = native?.slots?.filter((slot) =>
      bindings.some(({ group, binding }) => group === slot.group && binding === slot.binding),
    );
    for (const id of [
      ...bindings.flatMap(({ resource, textureView }) => [resource, textureView ?? 0]),
      ...refsIn(slots),
    ])
      copy(id);
    const kept: VulkanLaunch = { ...launch, native: native && { ...native, slots } };
    return { launch: kept, bindings };
  },
  textureUpload: (_target, { texture, mipLevel, layout, size, bytes }): VulkanTransfer => ({
    kind: 'texture',
    call: ['vkCmdCopyBufferToImage', []],
    uses: [{ resource: texture, range: null, access: 'write' }],
    copies: [{ source: { buffer: null, ...layout }, destination: { texture, mipLevel, origin: [0, 0, 0] }, size }],
    bytes: bytes.length,
  }),
};
