/** Issues the program's barriers, events and semaphores on one queue, and the barriers that replay needs itself. */
import type { Work } from '../../../replay/backend.ts';
import { EVERYTHING, FULL_DEPENDENCY } from '../../../replay/recorded-sync.ts';
import type { Wait } from '../../../trace/operations.ts';
import type { Dependency, SyncPoint } from '../../../trace/synchronization.ts';
import { dependencyInfo } from './barriers.ts';
import type { Device } from './device.ts';
import type { Handle, RawCommand } from './loader.ts';
import type { Queue } from './queue.ts';
import type { Resources } from './resources.ts';
import { Arena } from './structs.ts';

const keyOf = ({ object, value }: SyncPoint): string => `${object} ${value}`;

export class Ordering {
  private readonly arena = new Arena();
  private readonly steps = new Map<Work, ((commands: Handle) => void)[]>();
  private readonly events: Handle[] = [];
  /** The submit that holds each signal of this window. */
  private readonly signalled = new Map<string, number>();
  private readonly barrier: RawCommand;
  private readonly fullBarrier: number;

  constructor(
    private readonly device: Device,
    private readonly queue: Queue,
    private readonly resources: Resources,
  ) {
    this.barrier = device.vk.raw('vkCmdPipelineBarrier2');
    this.fullBarrier = this.encoded([FULL_DEPENDENCY], new Arena());
  }

  /** While the queue is idle, and once the window's resources are made. */
  prepare(works: readonly Work[]): void {
    for (const event of this.events.splice(0)) this.device.call('vkDestroyEvent', event, null);
    this.arena.reset();
    this.steps.clear();
    this.signalled.clear();
    const signals = new Map<string, Work>();
    const alike = new Map<string, number>();
    const infoOf = (dependencies: readonly Dependency[]): number => {
      const key = JSON.stringify(dependencies);
      if (!alike.has(key)) alike.set(key, this.encoded(dependencies, this.arena));
      return alike.get(key) as number;
    };
    for (const work of works) {
      const { operation, submit } = work.command;
      if (operation.kind === 'signal' && submit !== null) signals.set(keyOf(operation), work);
      else if (operation.kind === 'await') {
        // A signal that came from another queue is now earlier on this one.
        const signal = signals.get(keyOf(operation))?.command.operation;
        const source = signal?.kind === 'signal' ? { ...EVERYTHING, stages: signal.stages } : EVERYTHING;
        this.addBarrier(work, infoOf([{ source, destination: { ...EVERYTHING, stages: operation.stages } }]));
      } else if (operation.kind === 'barrier') {
        const halves = (operation.since ?? []).flatMap((point) => signals.get(keyOf(point)) ?? []);
        const { dependencies } = operation;
        // An event that the host or an earlier window set has been waited for already.
        const isSplit = halves.length > 0 && !dependencies.some(({ source }) => source.stages.includes('host'));
        if (isSplit) for (const half of halves) this.addEvent(half, work, infoOf(dependencies));
        else this.addBarrier(work, infoOf(dependencies));
      }
    }
  }

  encode(work: Work): void {
    const { operation } = work.command;
    if (operation.kind === 'signal') this.signalled.set(keyOf(operation), this.queue.next);
    for (const step of this.steps.get(work) ?? []) step(this.queue.commands);
  }

  /** Everything before this finishes before anything after it starts, and the host may then read what it wrote. */
  separate(): void {
    this.barrier(this.queue.commands, this.fullBarrier);
  }

  /** The last submit that the wait is for; undefined for all. */
  submitOf({ signals = [] }: Wait): number | undefined {
    const submits = signals.map((point) => this.signalled.get(keyOf(point)) ?? Infinity);
    return submits.length > 0 ? Math.max(...submits) : undefined;
  }

  private encoded(dependencies: readonly Dependency[], arena: Arena): number {
    const info = dependencyInfo(dependencies, this.resources, this.device.adapter.family.canDraw);
    return arena.put('VkDependencyInfo', [info]).address;
  }

  private add(work: Work, step: (commands: Handle) => void): void {
    if (!this.steps.get(work)?.push(step)) this.steps.set(work, [step]);
  }

  private addBarrier(work: Work, info: number): void {
    this.add(work, (commands) => this.barrier(commands, info));
  }

  private addEvent(signal: Work, wait: Work, info: number): void {
    const { device } = this;
    const event = device.create('vkCreateEvent', { flags: 'VK_EVENT_CREATE_DEVICE_ONLY_BIT' });
    const events = this.arena.put('u64', [event]).address;
    this.events.push(event);
    this.add(signal, (commands) => device.vk.raw('vkCmdSetEvent2')(commands, event, info));
    this.add(wait, (commands) => device.vk.raw('vkCmdWaitEvents2')(commands, 1, events, info));
  }
}
