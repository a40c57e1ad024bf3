import type { Adapter } from './adapter.ts';
import type { DeviceRequest } from './features.ts';
import type { Handle, Loader } from './loader.ts';
import type { Fields } from './structs.ts';

/** Its methods pass the device as a command's first parameter. */
export class Device {
  readonly vk: Loader;
  readonly handle: Handle;
  readonly features: readonly string[];

  constructor(
    readonly adapter: Adapter,
    { extensions, features, names }: DeviceRequest,
    /** Whether any kernel follows device addresses. */
    readonly hasAddresses: boolean,
  ) {
    this.vk = adapter.vk;
    this.features = names;
    const pQueueCreateInfos = [{ queueFamilyIndex: adapter.family.index, pQueuePriorities: [1] }];
    const info = { pNext: features, pQueueCreateInfos, ppEnabledExtensionNames: extensions };
    this.handle = this.vk.get('vkCreateDevice', adapter.handle, info, null);
  }

  call(name: string, ...args: unknown[]): number {
    return this.vk.call(name, this.handle, ...args);
  }

  get<T = Handle>(name: string, ...args: unknown[]): T {
    return this.vk.get<T>(name, this.handle, ...args);
  }

  create(name: string, info: Fields): Handle {
    return this.get(name, info, null);
  }
}
