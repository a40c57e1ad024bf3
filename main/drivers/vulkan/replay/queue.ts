/** The one queue of a replay, with the command buffer that is being filled. Submits are numbered from 1. */
import { setImmediate } from 'node:timers/promises';
import type { Device } from './device.ts';
import type { Handle, RawCommand } from './loader.ts';
import { Arena, structOf, type Native } from './structs.ts';

/** A wait lets timers run this often, so that the process reports and can be stopped. */
const SLICE_NS = 50_000_000;
const SUCCESS = 0;

function offsetOf(type: string, member: string): number {
  return structOf(type).members.find(({ name }) => name === member)?.offset ?? NaN;
}

export class Queue {
  /** The last submit that is known to have finished. */
  finished = 0;
  private submitted = 0;
  private open: Handle | undefined;
  /** Those that were submitted, the oldest first. */
  private readonly used: { readonly commands: Handle; readonly submit: number }[] = [];
  private readonly handle: Handle;
  private readonly pool: Handle;
  private readonly raw: Readonly<Record<'begin' | 'end' | 'submit' | 'wait', RawCommand>>;
  /** Encoded once and then patched, since a program may submit each launch. */
  private readonly infos: Readonly<Record<'begin' | 'commands' | 'signal' | 'submit' | 'value' | 'wait', Native>>;
  private readonly commandsAt = offsetOf('VkCommandBufferSubmitInfo', 'commandBuffer');
  private readonly valueAt = offsetOf('VkSemaphoreSubmitInfo', 'value');

  constructor(private readonly device: Device) {
    const { vk, adapter } = device;
    this.handle = device.get('vkGetDeviceQueue', adapter.family.index, 0);
    this.pool = device.create('vkCreateCommandPool', {
      flags: 'VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT',
      queueFamilyIndex: adapter.family.index,
    });
    const semaphore = device.create('vkCreateSemaphore', {
      pNext: [['VkSemaphoreTypeCreateInfo', { semaphoreType: 'VK_SEMAPHORE_TYPE_TIMELINE' }]],
    });
    const arena = new Arena();
    const commands = arena.put('VkCommandBufferSubmitInfo', [{}]);
    const signal = arena.put('VkSemaphoreSubmitInfo', [
      { semaphore, stageMask: 'VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT' },
    ]);
    const value = arena.allocate(8);
    const submit = arena.put('VkSubmitInfo2', [
      {
        commandBufferInfoCount: 1,
        pCommandBufferInfos: commands.address,
        signalSemaphoreInfoCount: 1,
        pSignalSemaphoreInfos: signal.address,
      },
    ]);
    const wait = arena.put('VkSemaphoreWaitInfo', [{ pSemaphores: [semaphore], pValues: value.address }]);
    const begin = arena.put('VkCommandBufferBeginInfo', [{ flags: 'VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT' }]);
    this.infos = { begin, commands, signal, submit, value, wait };
    this.raw = {
      begin: vk.raw('vkBeginCommandBuffer'),
      end: vk.raw('vkEndCommandBuffer'),
      submit: vk.raw('vkQueueSubmit2'),
      wait: vk.raw('vkWaitSemaphores'),
    };
  }

  /** The submit that will hold what is encoded now. */
  get next(): number {
    return this.submitted + 1;
  }

  get commands(): Handle {
    if (this.open !== undefined) return this.open;
    const spare = (this.used[0]?.submit ?? Infinity) <= this.finished ? this.used.shift() : undefined;
    this.open =
      spare?.commands ??
      this.device.get<Handle>('vkAllocateCommandBuffers', { commandPool: this.pool, commandBufferCount: 1 });
    this.raw.begin(this.open, this.infos.begin.address);
    return this.open;
  }

  /** Encodes a `vkCmd`, given its parameters after the command buffer. */
  encode(name: string, ...args: unknown[]): void {
    this.device.vk.call(name, this.commands, ...args);
  }

  submit(): void {
    const { open: commands, infos, raw } = this;
    if (commands === undefined) return;
    this.open = undefined;
    raw.end(commands);
    this.used.push({ commands, submit: ++this.submitted });
    infos.commands.bytes.writeBigUInt64LE(commands, this.commandsAt);
    infos.signal.bytes.writeBigUInt64LE(BigInt(this.submitted), this.valueAt);
    raw.submit(this.handle, 1, infos.submit.address, 0);
  }

  /** For one submit, or else for all that is encoded. */
  async wait(submit?: number): Promise<void> {
    this.submit();
    const wanted = Math.min(submit ?? Infinity, this.submitted);
    if (wanted <= this.finished) return;
    this.infos.value.bytes.writeBigUInt64LE(BigInt(wanted));
    while (this.raw.wait(this.device.handle, this.infos.wait.address, SLICE_NS) !== SUCCESS) await setImmediate();
    this.finished = wanted;
  }

  /** For the little that is done off the clock, and cannot hang. */
  finish(): void {
    this.submit();
    this.device.vk.call('vkQueueWaitIdle', this.handle);
    this.finished = this.submitted;
  }
}
