/** One `VkSubmitInfo`, from when its commands are resolved until it is done. */
import type { Placed } from '../../../recording/run-builder.ts';
import type { Operation, Use } from '../../../trace/operations.ts';
import type { Stage } from '../../../trace/synchronization.ts';
import type { Flight, Place } from './buffers.ts';
import type { Call } from './call.ts';
import type { Handle } from './handles.ts';
import type { Point } from './signals.ts';

export type Origin = Pick<Call, 'seq' | 'site'>;

export interface Item {
  readonly origin: Origin;
  readonly operation: Operation;
  readonly writes: readonly Place[];
  /** It cannot run before these are signalled. */
  readonly awaits?: readonly Point[];
  /** Once it is in the run. */
  onPlaced?(placed: Placed): void;
  placed?: Placed;
}

export interface OpenPass {
  readonly uses: Map<string, Use>;
  readonly writes: Place[];
  end(): void;
}

export class Batch {
  readonly flight: Flight = { isDone: false };
  readonly items: Item[] = [];
  /** The items that the layer counts as steps. One that could not be resolved is a hole. */
  readonly steps: (Item | undefined)[] = [];
  /** How many items are in the run, under which submit. */
  placed = 0;
  submit: number | undefined;
  pass: OpenPass | undefined;

  /** `labels` are its queue's open debug labels, which it changes. */
  constructor(
    readonly call: Call,
    readonly labels: string[],
  ) {}

  get queue(): Handle {
    return this.call.target;
  }

  add(origin: Origin, operation: Operation, more: Partial<Omit<Item, 'origin' | 'operation'>> = {}): Item {
    const item = { origin, operation, writes: [], ...more };
    this.items.push(item);
    return item;
  }

  signal(origin: Origin, { object, value, sync }: Point, stages: readonly Stage[]): void {
    const onPlaced = (): void => void (sync.placed = Math.max(sync.placed, value));
    this.add(origin, { kind: 'signal', object, value, stages }, { onPlaced });
  }

  /** Undefined closes the last. */
  label(text: string | undefined): void {
    if (text === undefined) this.labels.pop();
    else this.labels.push(text);
  }
}

/** A command keeps this, and not its call, whose notes hold on to a whole frame. */
export function originOf({ seq, site }: Call): Origin {
  return { seq, site };
}
