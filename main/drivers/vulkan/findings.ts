import type { ApiFindings } from '../../analysis/findings/source.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { inChain, type Chained } from './chain.ts';
import { excuseForRace } from './taichi/random-seed.ts';
import { spellCall, SYNC_NAMES } from './spelling.ts';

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
  syncNames: SYNC_NAMES,
  spellCall,
};
