import { GpuClock } from '../../../recording/gpu-clock.ts';
import type { Work } from '../../../replay/backend.ts';
import { constant } from '../tables.ts';
import type { Device } from './device.ts';
import type { Handle, RawCommand } from './loader.ts';
import { Arena } from './structs.ts';

const RESULT_BYTES = 8;

export type Timed = Pick<Work, 'startNs' | 'time'>;

/** Two queries for each timed launch. */
export class Timestamps {
  private pool: Handle = 0n;
  private capacity = 0;
  private timed: Timed[] = [];
  private readonly arena = new Arena();
  private readonly write: RawCommand;
  private readonly stage = constant('VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT');

  constructor(private readonly device: Device) {
    this.write = device.vk.raw('vkCmdWriteTimestamp2');
  }

  get areOffered(): boolean {
    return this.device.adapter.family.timestampValidBits > 0;
  }

  /** While the queue is idle. */
  reserve(launches: number): void {
    const { device } = this;
    if (2 * launches <= this.capacity) return;
    device.call('vkDestroyQueryPool', this.pool, null);
    this.capacity = 2 * launches;
    this.pool = device.create('vkCreateQueryPool', { queryType: 'VK_QUERY_TYPE_TIMESTAMP', queryCount: this.capacity });
    device.call('vkResetQueryPool', this.pool, 0, this.capacity);
  }

  begin(commands: Handle): void {
    this.write(commands, this.stage, this.pool, 2 * this.timed.length);
  }

  end(commands: Handle, work: Timed): void {
    this.write(commands, this.stage, this.pool, 2 * this.timed.push(work) - 1);
  }

  /** While the queue is idle: gives each launch its time. */
  collect(): void {
    const { device, pool, arena } = this;
    const timed = this.timed.splice(0);
    const count = 2 * timed.length;
    if (count === 0) return;
    arena.reset();
    const { address, bytes } = arena.allocate(count * RESULT_BYTES);
    const flags = ['VK_QUERY_RESULT_64_BIT', 'VK_QUERY_RESULT_WAIT_BIT'];
    device.call('vkGetQueryPoolResults', pool, 0, count, bytes.length, address, RESULT_BYTES, flags);
    device.call('vkResetQueryPool', pool, 0, count);
    const period = device.adapter.limit('timestampPeriod');
    const ticks = (query: number): bigint => bytes.readBigUInt64LE(query * RESULT_BYTES);
    const clock = new GpuClock(ticks(0), period);
    for (const [i, { startNs }] of timed.entries()) clock.startedAfter(ticks(2 * i), startNs);
    for (const [i, work] of timed.entries()) {
      const took = BigInt.asIntN(device.adapter.family.timestampValidBits, ticks(2 * i + 1) - ticks(2 * i));
      if (took >= 0n)
        work.time = { startNs: clock.timeOf(ticks(2 * i)), durationNs: Math.round(Number(took) * period) };
    }
  }
}
