/** Fences, semaphores and events. Signals that do not count are numbered from 1, as they are submitted. */
import type { SyncPoint } from '../../../trace/synchronization.ts';
import type { ObjectKind } from '../../../trace/objects.ts';
import type { Call, Handlers, Session } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Fields, Uint64 } from './decode.ts';
import type { Handle } from './handles.ts';
import { storeObject } from './objects.ts';

export interface Sync {
  readonly isTimeline: boolean;
  signals: number;
  /** Of an event, as the commands so far leave it. */
  isSet: boolean;
  /** The most that a signal in the run has reached. */
  placed: number;
}

/** As JSON it is a plain `SyncPoint`. */
export class Point implements SyncPoint {
  constructor(
    readonly object: number,
    readonly value: number,
    readonly sync: Sync,
  ) {}

  toJSON(): SyncPoint {
    return { object: this.object, value: this.value };
  }
}

export class Signals {
  private readonly all = new WeakMap<Handle, Sync>();

  constructor(private readonly session: Session) {}

  handlers(): Handlers {
    const creating = (kind: ObjectKind, output: string) => (args: Fields, call: Call) => {
      const [handle, descriptor] = [args[output] as Handle, args.pCreateInfo as Chained];
      const type = inChain<{ semaphoreType: string; initialValue: Uint64 }>(descriptor, 'VkSemaphoreTypeCreateInfo');
      const isTimeline = type?.semaphoreType === 'VK_SEMAPHORE_TYPE_TIMELINE';
      storeObject(this.session, call, { id: handle.$, kind, descriptor });
      this.all.set(handle, {
        isTimeline,
        signals: 0,
        isSet: false,
        placed: isTimeline ? Number(type.initialValue) : 0,
      });
    };
    return {
      vkCreateFence: creating('fence', 'pFence'),
      vkCreateSemaphore: creating('semaphore', 'pSemaphore'),
      vkCreateEvent: creating('event', 'pEvent'),
      vkResetEvent: ({ event }: { event: Handle | null }) => this.reset(event),
    };
  }

  /** None for an object that is not known. */
  signal(handle: Handle | null | undefined, value: Uint64 = 0): Point[] {
    const sync = handle && this.all.get(handle);
    if (!sync) return [];
    // Setting an event that is set does nothing.
    if (handle.type === 'VkEvent' && sync.isSet) return [];
    sync.isSet = true;
    return [new Point(handle.$, sync.isTimeline ? Number(value) : ++sync.signals, sync)];
  }

  /** An event that is not set waits for its next signal, and anything else that does not count for its last. */
  awaited(handle: Handle | null | undefined, value: Uint64 = 0): Point[] {
    const sync = handle && this.all.get(handle);
    if (!sync) return [];
    const number = sync.isTimeline ? Number(value) : sync.signals + Number(handle.type === 'VkEvent' && !sync.isSet);
    return number > 0 ? [new Point(handle.$, number, sync)] : [];
  }

  /** Its last signal, whatever has been submitted since. */
  last(handle: Handle | null): Point[] {
    const sync = handle && this.all.get(handle);
    return sync && sync.signals > 0 ? [new Point(handle.$, sync.signals, sync)] : [];
  }

  reset(event: Handle | null): void {
    const sync = event && this.all.get(event);
    if (sync) sync.isSet = false;
  }
}
