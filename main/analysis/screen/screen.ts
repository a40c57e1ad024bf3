/** Runs a launch on a GPU, to find the workgroups in which the simulator might find something. */
import { between, endOf } from '../../../shared/ranges.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { ARENAS, FLAG, HEADER, HEADER_WORDS, KIND, OWNER_BITS, WORK_UNIT } from '../../ir/lowered/screen/contract.ts';
import type { ScreenKernel, ScreenShape } from '../../ir/lowered/screen/contract.ts';
import { instrument, obstacleIn } from '../../ir/lowered/screen/instrument.ts';
import type { LaunchSetup } from '../../simulator/launch-run.ts';
import { undefinedMemories } from '../../simulator/leftovers.ts';
import { DeviceFailure, type Dispatch, type ScreenDevice } from './device.ts';
import { Placement, watchedRegions, type WatchedRegion } from './placement.ts';
import type { Reach } from './reach.ts';

/** The operations of all threads in a kernel's first dispatch: tens of milliseconds on a small GPU. */
const FIRST_ALLOWANCE = 2 ** 33;
/** While a dispatch is shorter than this, the next gets four times as much. Windows resets a GPU after two seconds. */
const SHORT_MS = 50;
/** The operations of one thread: a few tenths of a second on a small GPU. More than `most` could overflow `spent`. */
const FUEL = { first: 2 ** 24, most: 2 ** 28 };
/** Threads that run out of fuel get as much as this would take, by the device's clock, if that is at least twice as much. */
const LONGEST_NS = 5e8;

/** What to read back besides the flags. */
export interface Wanted {
  readonly stores?: boolean;
  readonly outputs?: boolean;
  readonly reach?: boolean;
}

export interface Screened {
  /** By index, in order. */
  readonly flagged: readonly number[];
  /** By workgroup, a sum of `FLAG`s. */
  readonly flags: Uint32Array;
  /** If they were asked for, by memory id: whether it wrote the cell with this number. */
  readonly stores: ReadonlyMap<number, (cell: number) => boolean>;
  /** If it was asked for. */
  readonly reach: readonly Reach[];
  /** With the masks as it left them, and the buffers too if they were asked for. */
  readonly result: LaunchSetup;
}

interface Compiled extends ScreenKernel {
  readonly dispatch: Dispatch;
}

interface Known {
  /** By shape. */
  readonly variants: Map<string, Compiled | string>;
  obstacle: string | undefined;
  toleratesNonFinite: boolean;
  /** The operations of all threads that the next launch's first dispatch gets. */
  allowance: number;
  fuel: number;
}

/** The launch is one for the simulator. The message is a clause. */
class Declined extends Error {}
/** The launch has to start again, with more fuel. */
class Refuelled extends Error {}

function afterRunningOut(known: Known, ns: number): Error {
  const affordable = Math.min(FUEL.most, Math.floor((known.fuel * LONGEST_NS) / ns));
  const canGrow = ns > 0 && affordable >= 2 * known.fuel;
  if (!canGrow) return new Declined((known.obstacle = 'a thread ran for longer than is safe on a GPU'));
  known.fuel = affordable;
  return new Refuelled();
}

export class Screen {
  /** In its kernels, by the device's clock. */
  gpuNs = 0;
  private readonly known = new WeakMap<Program, Known>();

  /** `tick` is called between dispatches. */
  constructor(
    readonly device: ScreenDevice,
    private readonly tick: () => void,
    private readonly first = { allowance: FIRST_ALLOWANCE, fuel: FUEL.first },
  ) {}

  /** Or why it cannot be, as a clause. Leaves `setup` as it is. */
  async screen(setup: LaunchSetup, wanted: Wanted): Promise<Screened | string> {
    const { program } = setup;
    const known = this.known.get(program) ?? {
      variants: new Map(),
      obstacle: obstacleIn(program),
      toleratesNonFinite: false,
      ...this.first,
    };
    this.known.set(program, known);
    try {
      return known.obstacle ?? (await this.attempt(setup, known, wanted));
    } catch (error) {
      if (error instanceof DeviceFailure) return `the GPU failed (${error.message})`;
      if (error instanceof Declined) return error.message;
      if (error instanceof Refuelled) return this.screen(setup, wanted);
      throw error;
    }
  }

  private async attempt(setup: LaunchSetup, known: Known, wanted: Wanted): Promise<Screened> {
    const { device } = this;
    const regions = watchedRegions(setup);
    const kernel = this.compile(setup, regions, known, !!wanted.reach);
    const placement = new Placement(setup, regions, kernel);
    const workgroups = placement.flags.size / 4 - HEADER_WORDS;
    if (workgroups * kernel.threads >= 2 ** OWNER_BITS) throw new Declined('it has too many threads to tell apart');
    if (Math.max(...Object.values(placement.sizes)) > device.limits.arenaBytes)
      throw new Declined("its buffers and their marks do not fit the GPU's bindings");

    for (const arena of ARENAS) device.reserve(arena, placement.sizes[arena]);
    device.clear('marks', between(placement.reach.offset, endOf(placement.cells)));
    const flags = await this.run(kernel, placement, workgroups, known);
    const has = (flag: number): boolean => flags.some((each) => each & flag);
    if (has(FLAG.nonFinite) && !known.toleratesNonFinite) {
      known.toleratesNonFinite = true;
      return this.attempt(setup, known, wanted);
    }
    // The marks stay, so whoever came first to a cell now sees that it was raced for.
    if (has(FLAG.storageRace))
      (await this.run(kernel, placement, workgroups, known)).forEach((more, i) => ((flags[i] as number) |= more));

    const flagged: number[] = [];
    flags.forEach((each, workgroup) => each > FLAG.done && flagged.push(workgroup));
    const stores = wanted.stores ? await this.storesOf(setup, placement) : new Map();
    const reach = wanted.reach ? await this.reachOf(placement) : [];
    return { flagged, flags, stores, reach, result: await this.resultOf(setup, regions, placement, !!wanted.outputs) };
  }

  private compile(
    setup: LaunchSetup,
    regions: readonly WatchedRegion[],
    known: Known,
    gathersReach: boolean,
  ): Compiled {
    const { limits } = this.device;
    const shape: ScreenShape = {
      regions: regions.map(({ members, isWritten, shift }) => ({
        members: Array.from(members.keys(), ({ id }) => id).sort(),
        isWritten,
        shift,
      })),
      tracked: undefinedMemories(setup),
      toleratesNonFinite: known.toleratesNonFinite,
      gathersReach,
      workgroupBytes: limits.workgroupBytes,
    };
    const build = (): Compiled | string => {
      const kernel = orShaderError(() => instrument(setup.program, shape));
      if (kernel instanceof ShaderError) return 'it is too large to instrument';
      if (kernel.threads > limits.threads) return `the GPU's workgroups have at most ${limits.threads} threads`;
      const dispatch = this.device.compile(kernel);
      return typeof dispatch === 'string' ? dispatch : { ...kernel, dispatch };
    };
    const key = JSON.stringify(shape);
    const compiled = known.variants.get(key) ?? build();
    known.variants.set(key, compiled);
    if (typeof compiled === 'string') throw new Declined(compiled);
    return compiled;
  }

  /** The whole grid, from the launch's inputs. Gives each workgroup's flags. */
  private async run(kernel: Compiled, placement: Placement, workgroups: number, known: Known): Promise<Uint32Array> {
    const { device } = this;
    const { facts, uploads, flags, scratch, slots } = placement;
    for (const { arena, offset, bytes } of uploads) device.write(arena, offset, bytes);
    device.clear('marks', flags);
    facts.set('fuel', known.fuel);
    let allowance = known.allowance / kernel.threads;
    for (let first = 0; ;) {
      const count = Math.min(workgroups - first, device.limits.workgroups, slots, Math.ceil(allowance / kernel.weight));
      const isLast = first + count === workgroups;
      facts.set('first', first).set('allowance', Math.min(2 ** 30, Math.floor(allowance / WORK_UNIT)));
      device.write('given', 0, new Uint8Array(Uint32Array.from(kernel.facts, (fact) => facts.get(fact) ?? 0).buffer));
      device.clear('marks', scratch);

      const startMs = performance.now();
      const { marks, ns } = await kernel.dispatch(count, isLast ? flags.size : 4 * HEADER_WORDS);
      this.gpuNs += ns;
      this.tick();
      if (marks[HEADER.gaveUp]) throw afterRunningOut(known, ns);
      const isDeferred = marks[HEADER.deferred] !== 0;
      if (isLast && !isDeferred) return marks.subarray(HEADER_WORDS);
      const wasFull = isDeferred || count * kernel.weight >= allowance;
      if (wasFull && performance.now() < startMs + SHORT_MS) known.allowance = kernel.threads * (allowance *= 4);
      if (!isDeferred) first += count;
      device.clear('marks', between(0, 4 * HEADER_WORDS));
    }
  }

  private async storesOf({ program }: LaunchSetup, placement: Placement): Promise<Screened['stores']> {
    const { cells, facts } = placement;
    const stores = new Map<number, (cell: number) => boolean>();
    if (cells.size === 0) return stores;
    const marks = new Uint32Array(await this.device.read('marks', cells));
    for (const { id } of program.memories) {
      if (!facts.has(`marks ${id}`)) continue;
      const own = marks.subarray((placement.startOf(`marks ${id}`) - cells.offset) / 4);
      stores.set(id, (cell) => (own[cell] as number) >>> OWNER_BITS > KIND.read);
    }
    return stores;
  }

  private async reachOf({ reach, maps }: Placement): Promise<Reach[]> {
    const bytes = reach.size > 0 ? await this.device.read('marks', reach) : new ArrayBuffer(0);
    return maps.map(({ memory, kind, offset, size }) => ({
      memory,
      kind,
      bits: new Uint32Array(bytes, offset - reach.offset, size / 4),
    }));
  }

  private async resultOf(
    setup: LaunchSetup,
    regions: readonly WatchedRegion[],
    placement: Placement,
    wantsOutputs: boolean,
  ): Promise<LaunchSetup> {
    const ids = regions.flatMap(({ members, isWritten }) =>
      isWritten ? Array.from(members.keys(), ({ id }) => id) : [],
    );
    if (!ids.some((id) => wantsOutputs || setup.unwritten?.has(id))) return setup;
    const changed = new Uint8Array(await this.device.read('changed', between(0, placement.sizes.changed)));
    const [bound, unwritten] = [new Map(setup.bound), new Map(setup.unwritten)];
    for (const id of ids) {
      const partOf = (part: 'data' | 'mask'): Uint8Array => {
        const range = { offset: placement.startOf(`${part} ${id}`), size: (setup.bound.get(id) as Uint8Array).length };
        return changed.subarray(range.offset, endOf(range));
      };
      bound.set(id, partOf('data'));
      // A copy, since a mask is kept for long.
      if (unwritten.has(id)) unwritten.set(id, partOf('mask').slice());
    }
    return { ...setup, bound, unwritten };
  }
}
