/** Submits, the host's signals and waits, and presenting. */
import type { Wait } from '../../../trace/operations.ts';
import { Batch, originOf } from './batch.ts';
import { hasFlag, type Call, type Handlers, type Session } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Uint64 } from './decode.ts';
import type { Encoders } from './encoding.ts';
import type { Handle } from './handles.ts';
import type { Order } from './order.ts';
import type { Results } from './results.ts';
import { EVERY_COMMAND, scopeOf } from './scopes.ts';
import type { Point, Signals } from './signals.ts';

interface SemaphoreUse {
  readonly semaphore: Handle | null;
  readonly value?: Uint64;
  /** Every stage, if there is none. */
  readonly stageMask?: Uint64;
}

interface SubmitInfo2 {
  readonly pWaitSemaphoreInfos?: readonly SemaphoreUse[];
  readonly pCommandBufferInfos?: readonly { readonly commandBuffer: Handle | null }[];
  readonly pSignalSemaphoreInfos?: readonly SemaphoreUse[];
}

interface SubmitInfo extends Chained {
  readonly pWaitSemaphores?: readonly Handle[];
  readonly pWaitDstStageMask?: readonly number[];
  readonly pCommandBuffers?: readonly Handle[];
  readonly pSignalSemaphores?: readonly Handle[];
}

interface Submitting<Info> {
  readonly pSubmits?: readonly Info[];
  readonly fence: Handle | null;
}

interface Acquiring {
  readonly semaphore: Handle | null;
  readonly fence: Handle | null;
}

function secondForm(info: SubmitInfo): SubmitInfo2 {
  const values = inChain<Record<string, Uint64[] | undefined>>(info, 'VkTimelineSemaphoreSubmitInfo');
  return {
    pWaitSemaphoreInfos: info.pWaitSemaphores?.map((semaphore, i) => ({
      semaphore,
      value: values?.pWaitSemaphoreValues?.[i],
      stageMask: info.pWaitDstStageMask?.[i],
    })),
    pCommandBufferInfos: info.pCommandBuffers?.map((commandBuffer) => ({ commandBuffer })),
    pSignalSemaphoreInfos: info.pSignalSemaphores?.map((semaphore, i) => ({
      semaphore,
      value: values?.pSignalSemaphoreValues?.[i],
    })),
  };
}

/** Of a wait for any of several things, the layer says which were signalled. */
function wasSignalled({ notes }: Call, isForAny: boolean, index: number): boolean {
  return !isForAny || notes.some((note) => note.type === 'signalled' && note.index === index);
}

export class Queues {
  private readonly labels = new WeakMap<Handle, string[]>();
  /** When the frame that is being drawn began. */
  private frameStartNs: number | undefined;

  constructor(
    private readonly session: Session,
    private readonly encoders: Encoders,
    private readonly signals: Signals,
    private readonly order: Order,
    private readonly results: Results,
  ) {}

  handlers(): Handlers {
    const { signals } = this;
    const wait = (call: Call, awaited: Omit<Wait, 'kind'>): void =>
      this.results.settle(call, { kind: 'wait', ...awaited });
    const acquire = ({ semaphore, fence }: Acquiring, call: Call): void => {
      // Unless it timed out, or only an image was not yet ready.
      if (call.result === 0n || call.result > 2n)
        this.signalFromHost(
          call,
          [semaphore, fence].flatMap((each) => signals.signal(each)),
        );
    };
    return {
      vkQueueSubmit: ({ pSubmits = [], fence }: Submitting<SubmitInfo>, call) =>
        this.submit(pSubmits.map(secondForm), fence, call),
      vkQueueSubmit2: ({ pSubmits = [], fence }: Submitting<SubmitInfo2>, call) => this.submit(pSubmits, fence, call),
      vkQueueBeginDebugUtilsLabelEXT: ({ pLabelInfo }: { pLabelInfo: { pLabelName?: string } }, { target }) =>
        void this.labelsOf(target).push(pLabelInfo.pLabelName ?? ''),
      vkQueueEndDebugUtilsLabelEXT: (_: unknown, { target }) => void this.labelsOf(target).pop(),

      vkSignalSemaphore: ({ pSignalInfo: { semaphore, value } }: { pSignalInfo: SemaphoreUse }, call) =>
        this.signalFromHost(call, signals.signal(semaphore, value)),
      vkSetEvent: ({ event }: { event: Handle | null }, call) => this.signalFromHost(call, signals.signal(event)),

      vkDeviceWaitIdle: (_: unknown, call) => wait(call, {}),
      vkQueueWaitIdle: (_: unknown, call) => wait(call, { queue: call.target.$ }),
      vkGetFenceStatus: ({ fence }: { fence: Handle | null }, call) => wait(call, { signals: signals.last(fence) }),
      vkGetEventStatus: ({ event }: { event: Handle | null }, call) => wait(call, { signals: signals.last(event) }),
      vkWaitForFences: ({ pFences, waitAll }: { pFences: Handle[]; waitAll: number }, call) =>
        wait(call, {
          signals: pFences.flatMap((fence, i) => (wasSignalled(call, !waitAll, i) ? signals.last(fence) : [])),
        }),
      vkGetSemaphoreCounterValue: ({ semaphore, pValue }: { semaphore: Handle | null; pValue: Uint64 }, call) =>
        wait(call, { signals: signals.awaited(semaphore, pValue) }),
      vkWaitSemaphores: (
        { pWaitInfo }: { pWaitInfo: { flags: number; pSemaphores: Handle[]; pValues: Uint64[] } },
        call,
      ) => {
        const { flags, pSemaphores, pValues } = pWaitInfo;
        const isForAny = hasFlag(flags, 'VK_SEMAPHORE_WAIT_ANY_BIT');
        const reached = pSemaphores.flatMap((each, i) =>
          wasSignalled(call, isForAny, i) ? signals.awaited(each, pValues[i]) : [],
        );
        wait(call, { signals: reached });
      },

      vkAcquireNextImageKHR: acquire,
      vkAcquireNextImage2KHR: ({ pAcquireInfo }: { pAcquireInfo: Acquiring }, call) => acquire(pAcquireInfo, call),
      vkQueuePresentKHR: (_: unknown, { timeNs, durationNs }) => {
        this.session.builder.addFrame(this.frameStartNs ?? timeNs, timeNs + durationNs);
        this.frameStartNs = timeNs + durationNs;
      },
    };
  }

  private labelsOf(queue: Handle): string[] {
    return this.labels.get(queue) ?? (this.labels.set(queue, []).get(queue) as string[]);
  }

  private signalFromHost(call: Call, points: readonly Point[]): void {
    this.frameStartNs ??= call.timeNs;
    this.results.settle(call);
    this.order.inTurn(() => {
      for (const { object, value, sync } of points) {
        this.order.direct(call, { kind: 'signal', object, value, stages: ['host'] });
        sync.placed = Math.max(sync.placed, value);
      }
      this.order.advance();
    });
  }

  private submit(infos: readonly SubmitInfo2[], fence: Handle | null, call: Call): void {
    const { signals } = this;
    const origin = originOf(call);
    const numbers = call.notes.filter((note) => note.type === 'batch');
    this.frameStartNs ??= call.timeNs;
    this.results.settle(call);
    (infos.length > 0 ? infos : [{}]).forEach((info: SubmitInfo2, index, all) => {
      const batch = new Batch({ ...call, notes: [] }, this.labelsOf(call.target));
      for (const { semaphore, value, stageMask = 0 } of info.pWaitSemaphoreInfos ?? []) {
        const { stages } = scopeOf('destination', stageMask);
        for (const point of signals.awaited(semaphore, value))
          batch.add(origin, { kind: 'await', ...point.toJSON(), stages }, { awaits: [point] });
      }
      for (const { commandBuffer } of info.pCommandBufferInfos ?? [])
        for (const encoded of commandBuffer ? this.encoders.of(commandBuffer).commands : []) encoded(batch);
      for (const { semaphore, value, stageMask } of [
        ...(info.pSignalSemaphoreInfos ?? []),
        { semaphore: index === all.length - 1 ? fence : null },
      ]) {
        const stages = stageMask === undefined ? EVERY_COMMAND : scopeOf('source', stageMask).stages;
        for (const point of signals.signal(semaphore, value)) batch.signal(origin, point, stages);
      }
      this.results.expect(batch, numbers[index]);
    });
  }
}
