/** What generated code calls for the things that it does seldom, or that take long: indices out of bounds, addresses and textures. */
import { formatCount, plural } from '../../shared/format.ts';
import type { AccessSite, Sampling } from '../ir/lowered/program.ts';
import { AddressSpace } from './addresses.ts';
import { EXCHANGE_SLOTS } from './codegen/compile.ts';
import type { LaunchRun } from './launch-run.ts';
import { Sample, samplingsOf } from './sampling.ts';
import type { TextureView } from './texture.ts';
import type { Workgroup } from './workgroup.ts';

export interface ThreadId {
  /** The workgroup's index in the grid, and the thread's in it. */
  readonly workgroup: number;
  readonly thread: number;
}

/** The first access out of bounds at one site, and how many there were. */
export interface Stray extends ThreadId {
  readonly site: AccessSite;
  readonly index: number;
  readonly limit: number;
  /** In their place, where no index is to blame. Such as "at byte 64 of a binding of 48". */
  readonly where?: string;
  count: number;
  highest: number;
}

export class Host {
  readonly strays = new Map<number, Stray>();
  /** What `reach` last found: the bytes into its buffer, or else the value that the access reads. */
  offset = 0;
  missed = 0;
  /** Whether the last compare-exchange was made to fail. */
  hasFailed = false;
  private readonly failedLast = new Set<string>();
  private addresses: AddressSpace | undefined;

  constructor(private readonly launch: LaunchRun) {}

  get strayCount(): number {
    return [...this.strays.values()].reduce((sum, { count }) => sum + count, 0);
  }

  /** Gives the value that the access reads. */
  stray(id: number, thread: number, index: number, limit: number, where?: () => string): number {
    const { setup, options, current } = this.launch;
    const site = setup.program.sites[id] as AccessSite;
    let known = this.strays.get(id);
    if (!known)
      this.strays.set(
        id,
        (known = {
          site,
          index,
          limit,
          where: where?.(),
          thread,
          workgroup: current?.index ?? 0,
          count: 0,
          highest: index,
        }),
      );
    known.count++;
    known.highest = Math.max(known.highest, index);
    return options.strayValue?.(site, thread) ?? 0;
  }

  strayView(id: number, thread: number, start: number, bytes: number): number {
    const where = (): string =>
      `through a view from byte ${formatCount(start)}, which does not fit its type or the buffer's ${plural(bytes, 'byte')}`;
    return this.stray(id, thread, start, bytes, where);
  }

  failsExchange(thread: number): boolean {
    const key = `${this.launch.current?.index} ${thread}`;
    this.hasFailed = !this.failedLast.delete(key);
    if (this.hasFailed) this.failedLast.add(key);
    return this.hasFailed;
  }

  pastBinding(id: number, thread: number, offset: number): number {
    const { program, bound } = this.launch.setup;
    const { length } = bound.get(program.sites[id]?.memory?.id ?? -1) as Uint8Array;
    return this.stray(
      id,
      thread,
      0,
      0,
      () => `at byte ${formatCount(offset)} of a binding of ${plural(length, 'byte')}`,
    );
  }

  /**
   * Gives which buffer holds the bytes so far after an address, or -1. An index that runs out of the address's buffer is
   * out of bounds, even if another buffer lies there.
   */
  reach(id: number, thread: number, address: bigint, bytes: number, alignment: number): number {
    const addresses = (this.addresses ??= new AddressSpace(this.launch.setup.addressed ?? []));
    const base = addresses.locate(address);
    const { index, offset } = base.index < 0 ? addresses.locate(BigInt.asUintN(64, address + BigInt(bytes))) : base;
    const start = (this.offset = base.index < 0 ? offset : offset + bytes);
    const buffer = addresses.buffers[index];
    const end = start + (this.launch.setup.program.sites[id] as AccessSite).bytes;
    if (buffer && start >= 0 && end <= buffer.size && start % alignment === 0) return index;
    this.missed = this.stray(id + (buffer ? index : addresses.buffers.length), thread, 0, 0, () => {
      if (!buffer)
        return `at address 0x${BigInt.asUintN(64, address + BigInt(bytes)).toString(16)}, which is in no buffer`;
      const place = `at byte ${formatCount(start)} of ${buffer.memory.variable?.name}`;
      return `${place}, which ${start % alignment ? `is not aligned to ${alignment}` : `has ${plural(buffer.size, 'byte')}`}`;
    });
    return -1;
  }

  texel(id: number, thread: number): void {
    const { setup, options } = this.launch;
    const { memory, kind } = setup.program.sites[id] as AccessSite;
    const view = setup.bound.get(memory?.id ?? -1) as TextureView;
    const slots = this.slots(thread);
    const [x = 0, y = 0, z = 0, level = 0] = slots;
    const limits = view.size(level);
    const outside = [3, 0, 1, 2].find((axis) => !((slots[axis] ?? 0) >= 0 && (slots[axis] ?? 0) < (limits[axis] ?? 0)));
    if (outside !== undefined)
      return void slots.fill(this.stray(id, thread, slots[outside] ?? 0, limits[outside] ?? 0));
    let isSame = false;
    if (kind === 'load') view.load(x, y, z, level, slots);
    else isSame = view.store(x, y, z, slots.subarray(4));
    const texel = x + limits[0] * (y + limits[1] * z);
    if (options.flavour?.observed?.includes(memory?.id ?? -1))
      options.observer?.access?.(id, thread, texel, texel, isSame);
  }

  sample(id: number, thread: number): void {
    const { setup, options } = this.launch;
    const memory = setup.program.sites[id]?.memory?.id ?? -1;
    const sampling = samplingsOf(setup.program).get(id) as Sampling;
    const observer = options.flavour?.observed?.includes(memory) ? options.observer : undefined;
    const [view, slots] = [setup.bound.get(memory) as TextureView, this.slots(thread)];
    const onRead = (texel: number): void => observer?.access?.(id, thread, texel, texel, false);
    slots.set(new Sample(view, setup.samplers?.get(sampling.sampler.id) ?? {}, sampling, [...slots], onRead).result());
  }

  textureSize(memory: number, thread: number, level: number): void {
    this.slots(thread).set((this.launch.setup.bound.get(memory) as TextureView).size(level));
  }

  private slots(thread: number): Float64Array {
    return (this.launch.current as Workgroup).exchange.subarray(thread * EXCHANGE_SLOTS, (thread + 1) * EXCHANGE_SLOTS);
  }
}
