/** Synchronization as a Vulkan program writes it. */
import type { AddedCall } from '../../../shared/replay.ts';
import type { MemoryAccess, Stage } from '../../trace/synchronization.ts';

/** In the first form of a barrier, which every device has. */
export const SYNC_NAMES: Readonly<Record<Stage | MemoryAccess, string>> = {
  host: 'VK_PIPELINE_STAGE_HOST_BIT',
  indirect: 'VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT',
  compute: 'VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT',
  copy: 'VK_PIPELINE_STAGE_TRANSFER_BIT',
  clear: 'VK_PIPELINE_STAGE_TRANSFER_BIT',
  graphics: 'VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT',
  'host-read': 'VK_ACCESS_HOST_READ_BIT',
  'host-write': 'VK_ACCESS_HOST_WRITE_BIT',
  'indirect-read': 'VK_ACCESS_INDIRECT_COMMAND_READ_BIT',
  'uniform-read': 'VK_ACCESS_UNIFORM_READ_BIT',
  'sampled-read': 'VK_ACCESS_SHADER_READ_BIT',
  'storage-read': 'VK_ACCESS_SHADER_READ_BIT',
  'storage-write': 'VK_ACCESS_SHADER_WRITE_BIT',
  'transfer-read': 'VK_ACCESS_TRANSFER_READ_BIT',
  'transfer-write': 'VK_ACCESS_TRANSFER_WRITE_BIT',
  'graphics-read': 'VK_ACCESS_MEMORY_READ_BIT',
  'graphics-write': 'VK_ACCESS_MEMORY_WRITE_BIT',
};

function flags(names: readonly string[]): string {
  return [...new Set(names.map((name) => SYNC_NAMES[name as Stage]))].join(' | ') || '0';
}

export function spellCall(call: AddedCall['call']): string {
  if (call === 'wait') return 'vkDeviceWaitIdle(device);';
  if (call === 'submit') {
    return [
      'vkEndCommandBuffer(commands);',
      'vkQueueSubmit(queue, 1, &submitInfo, VK_NULL_HANDLE);',
      'vkDeviceWaitIdle(device);',
      'vkBeginCommandBuffer(commands, &beginInfo);',
    ].join('\n');
  }
  const { source, destination } = call;
  return [
    'VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,',
    `  ${flags(source.accesses)}, ${flags(destination.accesses)}};`,
    `vkCmdPipelineBarrier(commands, ${flags(source.stages)}, ${flags(destination.stages)},`,
    '  0, 1, &barrier, 0, NULL, 0, NULL);',
  ].join('\n');
}
