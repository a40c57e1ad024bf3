/** Launches with their objects looked up beforehand, so that encoding one costs no more than it cost the program. */
import type { Work } from '../../../replay/backend.ts';
import { substituteKey } from '../../../replay/schedule.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Command, Launch } from '../../../trace/operations.ts';
import type { VulkanLaunch } from '../native.ts';
import { constant } from '../tables.ts';
import { DescriptorSets } from './descriptors.ts';
import type { Device } from './device.ts';
import type { Handle, RawCommand } from './loader.ts';
import { COMPUTE_STAGE, createPipeline, type Pipeline, type Slot } from './pipelines.ts';
import { without } from './pruning.ts';
import { recipeOf, unusedAndLacking } from './recorded.ts';
import type { Relocator } from './relocator.ts';
import type { Resources } from './resources.ts';
import { SlotFiller } from './slots.ts';
import { Arena, type Native } from './structs.ts';

interface Bound {
  readonly pipeline: Pipeline;
  /** The address of its descriptor sets. */
  readonly sets: number;
}

const COMMANDS = [
  'BindPipeline',
  'BindDescriptorSets',
  'PushConstants',
  'Dispatch',
  'DispatchBase',
  'DispatchIndirect',
] as const;

/** A sampler that is combined with an image is not in the binding set. */
const keyOf = (launch: VulkanLaunch): string => `${substituteKey(launch)} ${JSON.stringify(launch.native?.slots)}`;

export class Launches {
  /** By kernel. */
  readonly pipelines = new Map<number, Pipeline>();
  private readonly bound = new Map<Work, Bound>();
  private readonly pushed = new Map<Work, Native>();
  private readonly arena = new Arena();
  private readonly filler: SlotFiller;
  private descriptors: DescriptorSets | undefined;
  private last: Bound | undefined;
  private readonly cmd: Readonly<Record<(typeof COMMANDS)[number], RawCommand>>;
  private readonly bindPoint = Number(constant('VK_PIPELINE_BIND_POINT_COMPUTE'));
  private readonly stage = Number(constant(COMPUTE_STAGE));

  constructor(
    private readonly catalog: Catalog,
    private readonly device: Device,
    private readonly resources: Resources,
    private readonly relocator: Relocator,
  ) {
    this.filler = new SlotFiller(catalog, device, resources);
    this.cmd = Object.fromEntries(COMMANDS.map((name) => [name, device.vk.raw(`vkCmd${name}`)])) as typeof this.cmd;
  }

  /** `launches` are all that the kernel has. */
  compile(kernel: number, launches: readonly Launch[]): void {
    const { catalog, device } = this;
    if (this.pipelines.has(kernel)) return;
    const recipe = recipeOf(catalog, kernel, launches);
    const code = without(recipe.code, unusedAndLacking(catalog, device.adapter, kernel));
    this.pipelines.set(kernel, createPipeline(device, { ...recipe, code }));
  }

  /** Before the resources that they name go. */
  forget(): void {
    this.descriptors?.destroy();
    this.filler.forget();
    this.arena.reset();
    this.bound.clear();
    this.pushed.clear();
  }

  prepare(works: readonly Work[]): void {
    const { arena, filler } = this;
    const launches = works.filter(({ command }) => command.operation.kind === 'launch');
    const launchOf = (work: Work): Launch => (work.command as Command<Launch>).operation;
    const distinct = new Map(launches.map((work) => [keyOf(launchOf(work)), launchOf(work)]));
    const requests = Array.from(distinct.values(), (launch) => ({
      pipeline: this.pipelines.get(launch.kernel) as Pipeline,
      fill: (slot: Slot) => filler.fill(launch, slot),
    }));
    const { sets } = (this.descriptors = new DescriptorSets(this.device, requests));
    const byKey = new Map(
      Array.from(distinct.keys(), (key, i) => [
        key,
        { pipeline: requests[i]?.pipeline as Pipeline, sets: arena.put('u64', sets[i] ?? []).address },
      ]),
    );
    for (const work of launches) {
      this.bound.set(work, byKey.get(keyOf(launchOf(work))) as Bound);
      const constants = this.relocator.pushConstants(launchOf(work));
      if (constants.length > 0) this.pushed.set(work, arena.put('u8', constants));
    }
  }

  /** A new command buffer has nothing bound. */
  unbind(): void {
    this.last = undefined;
  }

  /** All but the dispatch, which may be timed. */
  bind(commands: Handle, work: Work): void {
    const { cmd, last } = this;
    const bound = (this.last = this.bound.get(work) as Bound);
    const { handle, layout, setLayouts } = bound.pipeline;
    if (last?.pipeline !== bound.pipeline) cmd.BindPipeline(commands, this.bindPoint, handle);
    if (last !== bound && setLayouts.length > 0)
      cmd.BindDescriptorSets(commands, this.bindPoint, layout, 0, setLayouts.length, bound.sets, 0, 0);
    const pushed = this.pushed.get(work);
    if (pushed) cmd.PushConstants(commands, layout, this.stage, 0, pushed.bytes.length, pushed.address);
  }

  dispatch(commands: Handle, { grid, indirect, native }: VulkanLaunch): void {
    if (indirect) this.cmd.DispatchIndirect(commands, this.resources.buffer(indirect.buffer).handle, indirect.offset);
    else if (grid && native?.baseGroup) this.cmd.DispatchBase(commands, ...native.baseGroup, ...grid);
    else if (grid) this.cmd.Dispatch(commands, grid[0], grid[1], grid[2]);
  }
}
