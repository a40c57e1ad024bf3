import type { ApiFindings } from '../../analysis/findings/source.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { inChain, type Chained } from './import/decode.ts';
import { excuseForRace } from './taichi/random-seed.ts';

type Robustness = Readonly<Record<'storageBuffers' | 'uniformBuffers', string>>;

function containsAccesses(catalog: Catalog, kernel: number): boolean {
  const pipeline = catalog.object<Chained & { stage?: Chained }>(kernel);
  const device = getRun(catalog.trace, RECORDING).devices.find(({ id }) => id === pipeline?.device);
  const { stage = {}, ...info } = pipeline?.descriptor ?? {};
  const [own] = [stage, info].flatMap((each) => inChain<Robustness>(each, 'VkPipelineRobustnessCreateInfo') ?? []);
  return [own?.storageBuffers, own?.uniformBuffers].every((behavior = 'DEVICE_DEFAULT') =>
    behavior.endsWith('DEVICE_DEFAULT')
      ? device?.features.includes('robustBufferAccess')
      : !behavior.endsWith('DISABLED'),
  );
}

export const findings: ApiFindings = {
  sources: [],
  containsAccesses,
  excuseForRace,
  // In the first form of a barrier, which every device has.
  syncNames: {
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
  },
};
