/** Devices and queues: what the adapter is, and what the program turned on. */
import { addDevice } from '../../../trace/runs.ts';
import type { DeviceDescriptor } from '../native.ts';
import type { Call, Handlers, Session } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Fields } from './decode.ts';
import type { Handle, Handles } from './handles.ts';
import { storeObject, storing } from './objects.ts';
import { adapterOf, limitsOf, type Properties } from './properties.ts';

interface DeviceInfo extends Chained {
  readonly ppEnabledExtensionNames?: string[];
  readonly pEnabledFeatures?: Fields;
}

export interface Device {
  /** The property flags of each memory type. */
  readonly memoryTypes: readonly number[];
  readonly nsPerTick: number;
  /** By queue family. */
  readonly timestampBits: readonly number[];
}

/** The names of its features, and then of its extensions. */
function enabledBy({ pNext = [], pEnabledFeatures = {}, ppEnabledExtensionNames = [] }: DeviceInfo): string[] {
  const chained = pNext.flatMap(([type, fields]) =>
    type.includes('Features') ? [(fields.features ?? fields) as Fields] : [],
  );
  const features = [pEnabledFeatures, ...chained].flatMap((all) => Object.keys(all).filter((name) => all[name] === 1));
  return [...features, ...ppEnabledExtensionNames];
}

export class Devices {
  readonly all = new Map<number, Device>();
  readonly families = new WeakMap<Handle, number>();
  private readonly instances = new WeakMap<Handle, Fields>();

  constructor(
    private readonly session: Session,
    private readonly handles: Handles,
  ) {}

  handlers(): Handlers {
    return {
      vkCreateInstance: ({ pCreateInfo, pInstance }: { pCreateInfo: Fields; pInstance: Handle }) =>
        void this.instances.set(pInstance, { ...pCreateInfo, pNext: undefined }),
      vkCreateDevice: ({ pCreateInfo, pDevice }: { pCreateInfo: DeviceInfo; pDevice: Handle }, call) =>
        this.add(pDevice.$, pCreateInfo, call),
      vkGetDeviceQueue: (args: Fields, call) => this.addQueue(args.pQueue as Handle, args, call),
      vkGetDeviceQueue2: (args: Fields, call) => this.addQueue(args.pQueue as Handle, args.pQueueInfo as Fields, call),
      vkCreateQueryPool: storing(this.session, 'query-set', 'pQueryPool'),
      vkCreateSampler: storing(this.session, 'sampler', 'pSampler'),
    };
  }

  private addQueue(queue: Handle, { queueFamilyIndex, queueIndex }: Fields, call: Call): void {
    this.families.set(queue, queueFamilyIndex as number);
    storeObject(this.session, call, { id: queue.$, kind: 'queue', descriptor: { queueFamilyIndex, queueIndex } });
  }

  private add(id: number, info: DeviceInfo, { notes, structs, site }: Call): void {
    const { session } = this;
    const [properties = {}, memory = {}, ...queueFamilies] = structs;
    const all = properties as unknown as Properties;
    const raw = notes.find((note) => note.type === 'instance')?.instance ?? 0;
    const handle = this.handles.find(undefined, 'VkInstance', raw);
    const instance = handle ? this.instances.get(handle) : undefined;
    const descriptor: DeviceDescriptor = { instance, info: { ...info }, properties, memory, queueFamilies };
    storeObject(session, { device: id, site }, { id, kind: 'device', descriptor, parent: 0 });
    const described = { id, adapter: adapterOf(all), features: enabledBy(info), limits: limitsOf(all) };
    addDevice(session.catalog.trace, session.builder.run, described);
    this.all.set(id, {
      memoryTypes: (memory.memoryTypes as { propertyFlags: number }[]).map(({ propertyFlags }) => propertyFlags),
      nsPerTick: Number(all.properties.limits.timestampPeriod),
      timestampBits: queueFamilies.map(({ timestampValidBits }) => timestampValidBits as number),
    });
    session.gaps.addExtensions(info.ppEnabledExtensionNames ?? []);
    const group = inChain<{ physicalDeviceCount: number }>(info, 'VkDeviceGroupDeviceCreateInfo');
    if (group && group.physicalDeviceCount > 1) session.gaps.add('a device of several GPUs was recorded as one GPU');
  }
}
