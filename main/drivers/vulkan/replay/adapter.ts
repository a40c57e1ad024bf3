/** The physical device that a replay runs on, and what it offers. */
import { existsSync } from 'node:fs';
import { UserError } from '../../../../shared/errors.ts';
import type { AdapterInfo } from '../../../../shared/model.ts';
import { adapterOf, limitsOf, type Properties } from '../import/properties.ts';
import { tables, tablesFile } from '../tables.ts';
import { Loader, VulkanError, type Handle } from './loader.ts';
import { hasFlag, type Fields } from './structs.ts';

/** Version 1.3, for timeline semaphores and the second form of barriers. */
const API_VERSION = (1 << 22) | (3 << 12);
const VERSIONS = ['11', '12', '13'];
const TYPES_BEST_FIRST = ['DISCRETE_GPU', 'INTEGRATED_GPU', 'VIRTUAL_GPU', 'OTHER', 'CPU'];
const TYPE_PREFIX = 'VK_PHYSICAL_DEVICE_TYPE_';
/** The core versions' structs have the members of these. */
const DESCRIBED_BY = ['Driver', 'Subgroup', 'SubgroupSizeControl'].map((name) => `VkPhysicalDevice${name}Properties`);
const NO_DRIVER = 'There is no Vulkan driver. `kernelscope doctor` says what this machine lacks.';

export const FEATURE_STRUCTS = VERSIONS.map((version) => `VkPhysicalDeviceVulkan${version}Features`);

export interface QueueFamily {
  readonly index: number;
  readonly canDraw: boolean;
  readonly timestampValidBits: number;
}

function propertiesOf(vk: Loader, handle: Handle): Fields {
  return vk.get<Fields>('vkGetPhysicalDeviceProperties', handle);
}

function typeOf({ deviceType }: Fields): string {
  return tables().enums.VkPhysicalDeviceType?.[deviceType as number]?.replace(TYPE_PREFIX, '') ?? 'OTHER';
}

function physicalDevices(vk: Loader): Handle[] {
  try {
    const pApplicationInfo = { pApplicationName: 'Kernelscope', apiVersion: API_VERSION };
    return vk.list('vkEnumeratePhysicalDevices', vk.get('vkCreateInstance', { pApplicationInfo }, null));
  } catch (error) {
    throw error instanceof VulkanError ? new UserError(`${NO_DRIVER} (${error.message})`) : error;
  }
}

export class Adapter {
  readonly info: AdapterInfo;
  readonly limits: Readonly<Record<string, number>>;
  /** Its properties and limits of every core version, by name. */
  readonly properties: Fields;
  /** Those of 1.0, and then of each of `FEATURE_STRUCTS`. */
  readonly coreFeatures: readonly Fields[];
  readonly extensions: ReadonlySet<string>;
  /** Each one's property flags. */
  readonly memoryTypes: readonly number[];
  readonly family: QueueFamily;

  private constructor(
    readonly vk: Loader,
    readonly handle: Handle,
  ) {
    const base = propertiesOf(vk, handle);
    const later = VERSIONS.map((version) => `VkPhysicalDeviceVulkan${version}Properties`);
    const [, ...more] = vk.query('vkGetPhysicalDeviceProperties2', handle, ['VkPhysicalDeviceProperties2', ...later]);
    this.properties = Object.assign({}, base, base.limits, ...more) as Fields;
    this.coreFeatures = [
      vk.get('vkGetPhysicalDeviceFeatures', handle),
      ...FEATURE_STRUCTS.map((s) => this.features(s)),
    ];
    const extensions = vk.list<{ extensionName: string }>('vkEnumerateDeviceExtensionProperties', handle, null);
    this.extensions = new Set(extensions.map(({ extensionName }) => extensionName));
    const memory = vk.get<{ memoryTypeCount: number; memoryTypes: { propertyFlags: number }[] }>(
      'vkGetPhysicalDeviceMemoryProperties',
      handle,
    );
    this.memoryTypes = memory.memoryTypes.slice(0, memory.memoryTypeCount).map(({ propertyFlags }) => propertyFlags);
    this.family = this.chooseFamily();
    const pNext = DESCRIBED_BY.map((type) => [type, this.properties] as const);
    const described = { pNext, properties: { ...base, deviceType: `${TYPE_PREFIX}${typeOf(base)}` } };
    this.info = adapterOf(described as unknown as Properties);
    this.limits = limitsOf(described as unknown as Properties);
  }

  /** The one with this name, or else the one likely to be fastest. */
  static choose(name: string): Adapter {
    if (!existsSync(tablesFile))
      throw new UserError('This Kernelscope was built without Vulkan. `kernelscope doctor` says why.');
    const vk = new Loader();
    const all = physicalDevices(vk).map((handle) => ({ handle, properties: propertiesOf(vk, handle) }));
    const rank = (properties: Fields): number =>
      properties.deviceName === name ? -1 : TYPES_BEST_FIRST.indexOf(typeOf(properties));
    const [best] = all
      .filter(({ properties }) => (properties.apiVersion as number) >= API_VERSION)
      .sort((a, b) => rank(a.properties) - rank(b.properties));
    if (best) return new Adapter(vk, best.handle);
    const names = all.map(({ properties }) => properties.deviceName as string).join(' and ');
    throw new UserError(
      names ? `The vulkan backend needs Vulkan 1.3, and the driver of ${names} is older.` : NO_DRIVER,
    );
  }

  limit(name: string): number {
    return Number(this.properties[name]);
  }

  /** The struct must be of a core version, or of one of its extensions. */
  features(struct: string): Fields {
    return this.vk.query('vkGetPhysicalDeviceFeatures2', this.handle, ['VkPhysicalDeviceFeatures2', struct])[1] ?? {};
  }

  /** One that draws too can name every stage in a barrier. */
  private chooseFamily(): QueueFamily {
    const families = this.vk
      .list<{ queueFlags: number; timestampValidBits: number }>('vkGetPhysicalDeviceQueueFamilyProperties', this.handle)
      .map((family, index) => ({ ...family, index, canDraw: hasFlag(family.queueFlags, 'VK_QUEUE_GRAPHICS_BIT') }))
      .filter(({ queueFlags }) => hasFlag(queueFlags, 'VK_QUEUE_COMPUTE_BIT'));
    const family = families.find(({ canDraw }) => canDraw) ?? families[0];
    if (!family) throw new UserError(`${this.properties.deviceName as string} has no queue that computes.`);
    return family;
  }
}
