/** What a driver says of a compiled pipeline, through VK_KHR_pipeline_executable_properties. */
import koffi from 'koffi';
import type { Compiled } from '../../../../shared/bounds.ts';
import { sizeOf, tables } from '../tables.ts';
import type { Device } from './device.ts';
import { STATISTICS } from './features.ts';
import type { Handle } from './loader.ts';
import { Arena, readValue } from './structs.ts';

const STATISTIC = 'VkPipelineExecutableStatisticKHR';
const SUCCESS = 0;

function statisticsOf(device: Device, pipeline: Handle): Map<string, number> {
  // The loader exports no extension's commands.
  const command = BigInt(device.call('vkGetDeviceProcAddr', 'vkGetPipelineExecutableStatisticsKHR'));
  const prototype = koffi.proto('int32_t', ['uint64_t', 'uint64_t', 'uint64_t', 'uint64_t']);
  const arena = new Arena();
  const [info, count] = [arena.put('VkPipelineExecutableInfoKHR', [{ pipeline }]), arena.allocate(4)];
  const ask = (into: number): boolean =>
    koffi.call(command, prototype, device.handle, info.address, count.address, into) === SUCCESS;
  if (!ask(0)) return new Map();
  const blanks = Array.from({ length: count.bytes.readUInt32LE() }, () => ({}));
  const { address, bytes } = arena.put(STATISTIC, blanks);
  if (!ask(address)) return new Map();
  return new Map(
    blanks.map((_, i) => {
      const { name, value } = readValue(STATISTIC, bytes, i * sizeOf(tables(), STATISTIC)) as {
        name: string;
        value: { b32: number };
      };
      // The low half of the union, since NVIDIA's driver leaves other bits in the high one.
      return [name, value.b32];
    }),
  );
}

/** Each driver has its own names for them. These are NVIDIA's and RADV's. */
export function describePipeline(device: Device, pipeline: Handle): Compiled | null {
  if (!device.features.includes(STATISTICS.extension)) return null;
  const told = statisticsOf(device, pipeline);
  const registers = told.get('Register Count') ?? told.get('VGPRs') ?? null;
  // RADV gives a whole subgroup's scratch memory, so only its absence is known for a thread.
  const localBytes = told.get('Local Memory Size') ?? (told.get('Scratch size') === 0 ? 0 : null);
  return registers === null && localBytes === null ? null : { registers, localBytes, occupancy: null };
}
