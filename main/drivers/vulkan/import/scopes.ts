/** Vulkan's stage and access masks in neutral terms. The bits of the first form of each are among those of the second. */
import { Lru } from '../../../../shared/lru.ts';
import {
  MEMORY_ACCESSES,
  STAGES,
  type MemoryAccess,
  type Stage,
  type SyncScope,
} from '../../../trace/synchronization.ts';
import { tables } from '../tables.ts';
import type { Uint64 } from './decode.ts';

export const EVERY_COMMAND = STAGES.filter((stage) => stage !== 'host');

type Rules<Neutral> = readonly (readonly [bit: RegExp, ...meaning: Neutral[]])[];

const STAGE_RULES: Rules<Stage> = [
  [/^ALL_COMMANDS/, ...EVERY_COMMAND],
  [/^ALL_GRAPHICS/, 'indirect', 'graphics'],
  [/^ALL_TRANSFER/, 'copy', 'clear'],
  [/^HOST/, 'host'],
  [/^DRAW_INDIRECT/, 'indirect'],
  [/^COMPUTE_SHADER/, 'compute'],
  [/^(COPY_BIT|BLIT|RESOLVE)/, 'copy'],
  [/^CLEAR/, 'clear'],
  [/VERTEX|INDEX|TESSELLATION|GEOMETRY|FRAGMENT|COLOR_ATTACHMENT|RASTERIZATION|MESH|TASK/, 'graphics'],
];

const ACCESS_RULES: Rules<MemoryAccess> = [
  [/^MEMORY_READ/, ...MEMORY_ACCESSES.filter((access) => access.endsWith('read'))],
  [/^MEMORY_WRITE/, ...MEMORY_ACCESSES.filter((access) => access.endsWith('write'))],
  [/^HOST_READ/, 'host-read'],
  [/^HOST_WRITE/, 'host-write'],
  [/^INDIRECT_COMMAND_READ/, 'indirect-read'],
  [/^UNIFORM_READ/, 'uniform-read'],
  [/^SHADER_READ/, 'sampled-read', 'storage-read'],
  [/^SHADER_SAMPLED_READ/, 'sampled-read'],
  [/^SHADER_STORAGE_READ/, 'storage-read'],
  [/^SHADER_(STORAGE_)?WRITE/, 'storage-write'],
  [/^TRANSFER_READ/, 'transfer-read'],
  [/^TRANSFER_WRITE/, 'transfer-write'],
  [/(INDEX|ATTRIBUTE|ATTACHMENT)_READ/, 'graphics-read'],
  [/ATTACHMENT_WRITE/, 'graphics-write'],
];

const OF_SHADERS = ['uniform-read', 'sampled-read', 'storage-read', 'storage-write'] as const;
const MADE_BY: Readonly<Record<Stage, readonly MemoryAccess[]>> = {
  host: ['host-read', 'host-write'],
  indirect: ['indirect-read'],
  compute: OF_SHADERS,
  copy: ['transfer-read', 'transfer-write'],
  clear: ['transfer-write'],
  graphics: [...OF_SHADERS, 'graphics-read', 'graphics-write'],
};

function bitsIn(mask: Uint64, type: string): string[] {
  const bits = Object.entries(tables().enums[type] ?? {}).filter(([bit]) => BigInt(bit) & BigInt(mask));
  return bits.map(([, name]) => name.replace(/^.*?_2_/, ''));
}

function meaningsOf<Neutral>(bits: readonly string[], rules: Rules<Neutral>): Neutral[] {
  return rules.flatMap(([pattern, ...meaning]) => (bits.some((bit) => pattern.test(bit)) ? meaning : []));
}

const known = new Lru<string, SyncScope>(1024);

/** The far end of the pipeline stands for every stage, but makes no access. */
export function scopeOf(side: 'source' | 'destination', stageMask: Uint64, accessMask: Uint64 = 0): SyncScope {
  return known.get(`${side} ${stageMask} ${accessMask}`, () => {
    const bits = bitsIn(stageMask, 'VkPipelineStageFlagBits2');
    const named = meaningsOf(bits, STAGE_RULES);
    const reached = bits.includes(side === 'source' ? 'BOTTOM_OF_PIPE_BIT' : 'TOP_OF_PIPE_BIT') ? EVERY_COMMAND : [];
    const accesses = meaningsOf(bitsIn(accessMask, 'VkAccessFlagBits2'), ACCESS_RULES);
    return {
      stages: STAGES.filter((stage) => [...named, ...reached].includes(stage)),
      accesses: MEMORY_ACCESSES.filter(
        (access) => accesses.includes(access) && named.some((stage) => MADE_BY[stage].includes(access)),
      ),
    };
  });
}
