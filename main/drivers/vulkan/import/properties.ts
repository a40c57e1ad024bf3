/** An adapter as the trace describes it, for a recording and for a replay. */
import type { AdapterInfo } from '../../../../shared/model.ts';
import { inChain, type Chained } from '../chain.ts';

/** The bounds that hold on every device, for a program that asked for Vulkan 1.0, which cannot tell. */
const ANY_SUBGROUP = [4, 128] as const;

/** A `VkPhysicalDeviceProperties2`. */
export interface Properties extends Chained {
  readonly properties: {
    readonly vendorID: number;
    readonly deviceName: string;
    readonly deviceType: string;
    readonly limits: Readonly<Record<string, number | string | number[]>>;
  };
}

export function adapterOf(all: Properties): AdapterInfo {
  const { vendorID, deviceName, deviceType } = all.properties;
  const driver = inChain<{ driverName: string; driverInfo: string }>(all, 'VkPhysicalDeviceDriverProperties');
  const size = inChain<{ subgroupSize: number }>(all, 'VkPhysicalDeviceSubgroupProperties')?.subgroupSize;
  const sizes = inChain<Record<string, number>>(all, 'VkPhysicalDeviceSubgroupSizeControlProperties');
  return {
    vendor: `0x${vendorID.toString(16)}`,
    architecture: '',
    device: deviceName,
    description: driver ? `${driver.driverName}: ${driver.driverInfo}` : '',
    software: deviceType === 'VK_PHYSICAL_DEVICE_TYPE_CPU',
    subgroupSizes: [
      sizes?.minSubgroupSize ?? size ?? ANY_SUBGROUP[0],
      sizes?.maxSubgroupSize ?? size ?? ANY_SUBGROUP[1],
    ],
  };
}

export function limitsOf({ properties: { limits } }: Properties): Record<string, number> {
  const entries = Object.entries(limits).flatMap(([name, value]): [string, number][] =>
    Array.isArray(value) ? value.map((each, i) => [`${name}[${i}]`, each]) : [[name, Number(value)]],
  );
  return Object.fromEntries(entries);
}
