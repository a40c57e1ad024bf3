import { apiBeneath } from '../../shared/api-beneath.ts';
import type { AdapterInfo, DeviceInfo } from '../../shared/model.ts';

/** Not every implementation sets `isFallbackAdapter` for these. */
const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|basic render|software/i;

export function describeAdapterInfo(info: GPUAdapterInfo): AdapterInfo {
  const {
    vendor,
    architecture,
    device,
    description,
    isFallbackAdapter,
    subgroupMinSize = 4,
    subgroupMaxSize = 128,
  } = info;
  const software = isFallbackAdapter || SOFTWARE_NAMES.test(`${architecture} ${device} ${description}`);
  // Dawn spells a name's punctuation as hyphens, a closing bracket too.
  return {
    vendor,
    architecture,
    device: device.replace(/-+$/, ''),
    description,
    software,
    subgroupSizes: [subgroupMinSize, subgroupMaxSize],
    beneath: apiBeneath(info),
  };
}

export function limitsOf({ limits }: GPUAdapter | GPUDevice): Record<string, number> {
  const numbers: Record<string, number> = {};
  // The limits are getters on the prototype.
  for (const name in limits) {
    const value = limits[name as keyof GPUSupportedLimits];
    if (typeof value === 'number') numbers[name] = value;
  }
  return numbers;
}

export function describeDevice(adapter: GPUAdapter, device: GPUDevice): Omit<DeviceInfo, 'id' | 'label'> {
  return {
    adapter: describeAdapterInfo(adapter.info),
    features: [...device.features].sort(),
    limits: limitsOf(device),
  };
}
