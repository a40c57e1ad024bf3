/** Buffers and their memory. Commands name one resource for all the live buffers that share bytes. */
import { RangeMap } from '../../../../shared/range-map.ts';
import { between, endOf, type Range } from '../../../../shared/ranges.ts';
import { patchDescriptor } from '../../../trace/amend.ts';
import type { BufferRange, Copy } from '../../../trace/operations.ts';
import type { AllocationDescriptor, BufferDescriptor } from '../native.ts';
import type { TaichiNames } from '../taichi/names.ts';
import { atMost, hasFlag, type Call, type Handlers, type Session } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Uint64 } from './decode.ts';
import type { Devices } from './devices.ts';
import type { Handle } from './handles.ts';
import { storeObject } from './objects.ts';

/** A batch's, for as long as its writes are a resource's last. */
export interface Flight {
  isDone: boolean;
}

export type Writer = Flight | 'host' | null;

export interface Resource {
  readonly id: number;
  /** In its allocation. */
  readonly range: Range;
  /** Who wrote each byte last, of the commands that are in the run so far. */
  readonly writers: RangeMap<Writer>;
}

/** Buffers that overlap, or did while they lived. */
interface Group {
  range: Range;
  readonly members: Set<Buffer>;
  /** Several, or one that is too small, until the group is next used. */
  resources: Resource[];
}

export interface Allocation {
  readonly id: number;
  wasMapped: boolean;
  readonly groups: RangeMap<Group | null>;
  readonly buffers: Set<Buffer>;
}

export interface Buffer {
  readonly id: number;
  readonly device: number;
  readonly size: number;
  readonly usage: number;
  allocation?: Allocation;
  offset: number;
  group?: Group;
  address?: bigint;
}

/** A range of a buffer, as commands name it. */
export interface Place extends BufferRange {
  readonly resource: Resource;
  readonly owner: Buffer;
  /** Turns an offset in the owner into one in the resource. */
  readonly shift: number;
}

/** What a resource held, for the one that takes over from it. */
export interface Handover {
  readonly from: Resource;
  readonly to: Resource;
  readonly copy: Copy;
}

export function rangeOf({ buffer, offset, size }: BufferRange): BufferRange {
  return { buffer, offset, size };
}

interface Binding {
  readonly buffer: Handle | null;
  readonly memory: Handle | null;
  readonly memoryOffset: number;
}

export class Buffers {
  /** The live ones that the program has the address of. */
  readonly addressed = new Set<Buffer>();
  readonly allocations = new WeakMap<Handle, Allocation>();
  /** Whoever has just asked for places is to put these in the run, before the commands that use them. */
  readonly handovers: Handover[] = [];
  private readonly live = new WeakMap<Handle, Buffer>();

  constructor(
    private readonly session: Session,
    private readonly devices: Devices,
    private readonly names: TaichiNames,
  ) {}

  handlers(): Handlers {
    type Allocating = { pAllocateInfo: Chained & { memoryTypeIndex: number }; pMemory: Handle };
    type Creating = { pCreateInfo: Chained & { size: number; usage: number }; pBuffer: Handle };
    return {
      vkAllocateMemory: ({ pAllocateInfo, pMemory }: Allocating, call) => this.allocate(pMemory, pAllocateInfo, call),
      vkCreateBuffer: ({ pCreateInfo, pBuffer }: Creating, call) => this.create(pBuffer, pCreateInfo, call),
      vkBindBufferMemory: (binding: Binding) => this.bind(binding),
      vkBindBufferMemory2: ({ pBindInfos = [] }: { pBindInfos?: Binding[] }) =>
        pBindInfos.forEach((each) => this.bind(each)),
      vkMapMemory: ({ memory }: { memory: Handle }) => this.map(memory),
      vkMapMemory2: ({ pMemoryMapInfo }: { pMemoryMapInfo: { memory: Handle } }) => this.map(pMemoryMapInfo.memory),
      vkGetBufferDeviceAddress: ({ pInfo }: { pInfo: { buffer: Handle } }, { result }) =>
        this.address(pInfo.buffer, result),
      vkDestroyBuffer: ({ buffer }: { buffer: Handle | null }) => this.destroy(buffer),
    };
  }

  of(handle: Handle | null | undefined): Buffer | undefined {
    return handle ? this.live.get(handle) : undefined;
  }

  /** Undefined for one that is destroyed, or has no memory. */
  place(owner: Buffer | undefined, offset: Uint64, size: Uint64): Place | undefined {
    if (!owner?.group) return undefined;
    const resource = this.resourceOf(owner, owner.group);
    const shift = owner.offset - resource.range.offset;
    const start = atMost(offset, owner.size);
    return {
      resource,
      owner,
      shift,
      buffer: resource.id,
      offset: start + shift,
      size: atMost(size, owner.size - start),
    };
  }

  placeOf(handle: Handle | null | undefined, offset: Uint64, size: Uint64): Place | undefined {
    return this.place(this.of(handle), offset, size);
  }

  private patch(id: number, changes: Partial<BufferDescriptor>): void {
    patchDescriptor(this.session.catalog, id, changes);
  }

  private allocate(handle: Handle, info: Chained & { memoryTypeIndex: number }, call: Call): void {
    const propertyFlags = this.devices.all.get(call.device)?.memoryTypes[info.memoryTypeIndex] ?? 0;
    const descriptor: AllocationDescriptor = { ...info, propertyFlags };
    storeObject(this.session, call, { id: handle.$, kind: 'allocation', descriptor });
    const isImported = (type: string): boolean => Boolean(inChain<{ handleType: number }>(info, type)?.handleType);
    if (isImported('VkImportMemoryFdInfoKHR')) this.session.gaps.addUnsupported('VkImportMemoryFdInfoKHR');
    this.allocations.set(handle, {
      id: handle.$,
      wasMapped: isImported('VkImportMemoryHostPointerInfoEXT'),
      groups: new RangeMap<Group | null>(null),
      buffers: new Set(),
    });
  }

  private create(handle: Handle, native: Chained & { size: number; usage: number }, call: Call): void {
    const { $: id } = handle;
    const { size } = native;
    const usage = Number(inChain<{ usage: Uint64 }>(native, 'VkBufferUsageFlags2CreateInfo')?.usage ?? native.usage);
    const label = this.names.addBuffer(call.thread, id, size, hasFlag(usage, 'VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT'));
    const descriptor: BufferDescriptor = { size, usage, native: { ...native } };
    storeObject(this.session, call, { id, kind: 'buffer', descriptor, label });
    this.live.set(handle, { id, device: call.device, size, usage, offset: 0 });
  }

  private bind({ buffer: handle, memory, memoryOffset: offset }: Binding): void {
    const [buffer, allocation] = [this.of(handle), memory && this.allocations.get(memory)];
    if (!buffer || !allocation || buffer.group) return;
    const range = { offset, size: buffer.size };
    const [group = { range, members: new Set<Buffer>(), resources: [] }, ...others] = new Set(
      allocation.groups.within(range).flatMap(({ state }) => state ?? []),
    );
    const ranges = [range, group.range, ...others.map((other) => other.range)];
    group.range = between(Math.min(...ranges.map((each) => each.offset)), Math.max(...ranges.map(endOf)));
    for (const other of others) group.resources.push(...other.resources);
    for (const member of [buffer, ...others.flatMap(({ members }) => [...members])]) {
      group.members.add(member);
      member.group = group;
    }
    allocation.groups.set(group.range, group);
    allocation.buffers.add(Object.assign(buffer, { allocation, offset }));
    this.patch(buffer.id, { memory: { allocation: { $: allocation.id }, offset }, isUndefined: !allocation.wasMapped });
  }

  private map(memory: Handle): void {
    const allocation = this.allocations.get(memory);
    if (!allocation || allocation.wasMapped) return;
    allocation.wasMapped = true;
    for (const { id, group } of allocation.buffers)
      for (const each of new Set([id, ...(group?.resources.map((resource) => resource.id) ?? [])]))
        this.patch(each, { isUndefined: false });
  }

  private address(handle: Handle, result: bigint): void {
    const buffer = this.of(handle);
    if (!buffer) return;
    buffer.address = BigInt.asUintN(64, result);
    this.addressed.add(buffer);
    this.patch(buffer.id, { address: String(buffer.address) });
    for (const resource of buffer.group?.resources ?? [])
      if (resource.id !== buffer.id) this.lendAddress(buffer, resource);
  }

  private lendAddress({ address, offset }: Buffer, { id, range }: Resource): void {
    if (address !== undefined) this.patch(id, { address: String(address - BigInt(offset - range.offset)) });
  }

  private destroy(handle: Handle | null): void {
    const buffer = this.of(handle);
    if (!buffer || !handle) return;
    const { group, allocation } = buffer;
    this.live.delete(handle);
    this.addressed.delete(buffer);
    allocation?.buffers.delete(buffer);
    group?.members.delete(buffer);
    buffer.group = undefined;
    if (group?.members.size !== 0) return;
    allocation?.groups.set(group.range, null);
    for (const { id } of group.resources) this.session.builder.dependencies.forget(id);
  }

  /** Chosen as late as can be, since a program usually binds all its buffers before it uses any. */
  private resourceOf(user: Buffer, group: Group): Resource {
    const { range, resources } = group;
    const covering = resources.find((resource) => resource.range.size === range.size);
    if (covering && resources.length === 1) return covering;
    const members = [...group.members];
    const id = covering?.id ?? members.find(({ size }) => size === range.size)?.id ?? this.cover(user, group);
    const to = covering ?? { id, range, writers: new RangeMap<Writer>(null) };
    for (const from of resources.filter((resource) => resource !== to)) {
      const moved = { offset: from.range.offset - range.offset, size: from.range.size };
      this.handovers.push({ from, to, copy: { kind: 'copy', source: from.id, sourceOffset: 0, buffer: id, ...moved } });
    }
    group.resources = [to];
    const lender = members.find(({ address }) => address !== undefined);
    if (lender && lender.id !== id) this.lendAddress(lender, to);
    return to;
  }

  private cover({ device, allocation }: Buffer, { range, members }: Group): number {
    const { session } = this;
    const id = session.newId();
    const objects = Array.from(members, (member) => session.catalog.object(member.id));
    const descriptor: BufferDescriptor = {
      size: range.size,
      usage: [...members].reduce((all, { usage }) => all | usage, 0),
      memory: { allocation: { $: allocation?.id ?? 0 }, offset: range.offset },
      isUndefined: !allocation?.wasMapped,
    };
    const label = objects.flatMap((object) => object?.label || []).join('+');
    storeObject(session, { device, site: objects[0]?.site ?? null }, { id, kind: 'buffer', descriptor, label });
    return id;
  }
}
