/** The program's own barriers and events, in both forms. */
import type { Dependency } from '../../../trace/synchronization.ts';
import type { VulkanBarrier } from '../native.ts';
import { originOf } from './batch.ts';
import type { Buffers } from './buffers.ts';
import type { Call, Handlers } from './call.ts';
import type { Uint64 } from './decode.ts';
import type { Encoders } from './encoding.ts';
import type { Handle } from './handles.ts';
import { scopeOf } from './scopes.ts';
import type { Signals } from './signals.ts';

export interface Masks {
  readonly srcStageMask?: Uint64;
  readonly dstStageMask?: Uint64;
  readonly srcAccessMask?: Uint64;
  readonly dstAccessMask?: Uint64;
}

/** The first form has the stages once, for all its barriers. */
interface Barriers extends Masks {
  readonly pMemoryBarriers?: readonly Masks[];
  readonly pBufferMemoryBarriers?: readonly (Masks & { buffer: Handle | null; offset: number; size: Uint64 })[];
  readonly pImageMemoryBarriers?: readonly (Masks & { image: Handle | null })[];
}

export function dependencyOf(masks: Masks, shared: Masks = {}): Dependency {
  return {
    source: scopeOf('source', masks.srcStageMask ?? shared.srcStageMask ?? 0, masks.srcAccessMask),
    destination: scopeOf('destination', masks.dstStageMask ?? shared.dstStageMask ?? 0, masks.dstAccessMask),
  };
}

function dependenciesOf(buffers: Buffers, all: Barriers): Dependency[] {
  const { pMemoryBarriers = [], pBufferMemoryBarriers = [], pImageMemoryBarriers = [] } = all;
  const limited = (masks: Masks, limit: Dependency['limit']): Dependency =>
    limit
      ? { ...dependencyOf(masks, all), limit }
      : dependencyOf({ ...masks, srcAccessMask: 0, dstAccessMask: 0 }, all);
  const dependencies = [
    ...pMemoryBarriers.map((masks) => dependencyOf(masks, all)),
    ...pBufferMemoryBarriers.map((barrier) => {
      const place = buffers.placeOf(barrier.buffer, barrier.offset, barrier.size);
      return limited(barrier, place && { resource: place.buffer, range: { offset: place.offset, size: place.size } });
    }),
    ...pImageMemoryBarriers.map((barrier) =>
      limited(barrier, barrier.image ? { resource: barrier.image.$, range: null } : undefined),
    ),
  ];
  return dependencies.length === 0 && all.srcStageMask !== undefined ? [dependencyOf(all)] : dependencies;
}

export function barrierHandlers(encoders: Encoders, buffers: Buffers, signals: Signals): Handlers {
  const barrier = (native: Barriers, call: Call, events?: readonly (Handle | null)[]): void => {
    const origin = originOf(call);
    encoders.add(call, (batch) => {
      const since = events?.flatMap((event) => signals.awaited(event));
      const operation: VulkanBarrier = {
        kind: 'barrier',
        dependencies: dependenciesOf(buffers, native),
        since,
        native: { ...native },
      };
      batch.add(origin, operation, { awaits: since });
    });
  };
  const set = (event: Handle | null, all: Barriers, call: Call): void => {
    const origin = originOf(call);
    encoders.add(call, (batch) => {
      const stages = [...new Set(dependenciesOf(buffers, all).flatMap(({ source }) => source.stages))];
      for (const point of signals.signal(event)) batch.signal(origin, point, stages);
    });
  };
  const reset = ({ event }: { event: Handle | null }, call: Call): void =>
    encoders.add(call, () => signals.reset(event));

  return {
    vkCmdPipelineBarrier: (args: Barriers, call) => barrier(args, call),
    vkCmdPipelineBarrier2: ({ pDependencyInfo }: { pDependencyInfo: Barriers }, call) => barrier(pDependencyInfo, call),
    vkCmdWaitEvents: (args: Barriers & { pEvents: Handle[] }, call) => barrier(args, call, args.pEvents),
    vkCmdWaitEvents2: ({ pEvents, pDependencyInfos }: { pEvents: Handle[]; pDependencyInfos: Barriers[] }, call) =>
      pDependencyInfos.forEach((info, i) => barrier(info, call, pEvents.slice(i, i + 1))),
    vkCmdSetEvent: ({ event, stageMask }: { event: Handle | null; stageMask: number }, call) =>
      set(event, { srcStageMask: stageMask }, call),
    vkCmdSetEvent2: ({ event, pDependencyInfo }: { event: Handle | null; pDependencyInfo: Barriers }, call) =>
      set(event, pDependencyInfo, call),
    vkCmdResetEvent: reset,
    vkCmdResetEvent2: reset,
  };
}
