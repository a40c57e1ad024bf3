/** What the recorder remembers about each WebGPU object. It lives on the object, so it goes when the object does. */
import type { TexelOutput } from '../../../trace/texel-outputs.ts';
import type { Collector, Ticket } from './collector.ts';
import type { ErrorScopes } from './error-scopes.ts';
import type { WritableSlots } from './writable-slots.ts';

export interface Tracked {
  readonly id: number;
  readonly device: DeviceState | null;
}

export interface DeviceState {
  readonly real: GPUDevice;
  readonly scopes: ErrorScopes;
  readonly collector: Collector;
  /** The recorder turned on `timestamp-query`, and the program must not find it on. */
  readonly hidesTimestamps: boolean;
}

export interface Owned extends Tracked {
  readonly device: DeviceState;
}

export interface Mapping {
  readonly mode: 'read' | 'write';
  /** Still so for the program, whatever the real buffer says. */
  pending: boolean;
  readonly ranges: [offset: number, memory: ArrayBuffer][];
}

export interface TrackedBuffer extends Owned {
  readonly real: GPUBuffer;
  readonly size: number;
  /** As the program asked. */
  readonly usage: number;
  readonly hidesCopySource: boolean;
  mapping: Mapping | null;
  /** Settles once the trace has all that ran up to this buffer's last use; null while that is yet to be asked for. */
  collected: Promise<unknown> | null;
}

export interface WrittenRange {
  readonly buffer: TrackedBuffer;
  readonly offset: number;
  readonly size: number;
}

/** A canvas's has none of these. */
export interface TrackedTexture extends Owned {
  readonly real: GPUTexture;
  /** As the program asked. */
  readonly usage: number;
  /** What launches write to it is copied. */
  readonly isKept: boolean;
  readonly hidesCopySource: boolean;
}

export interface TrackedView extends Owned {
  readonly texture: TrackedTexture;
  readonly mipLevel: number;
}

export interface WrittenLevel extends TexelOutput {
  readonly real: GPUTexture;
}

export interface TrackedLayout extends Owned {
  /** In the order that dynamic offsets are given. */
  readonly dynamicBindings: readonly number[];
}

/** A pipeline layout, or a pipeline that was given one. */
export interface TrackedGroupLayouts extends Owned {
  readonly groupLayouts: readonly (TrackedLayout | undefined)[];
}

export interface TrackedBindGroup extends Owned {
  readonly storage: readonly (WrittenRange & { readonly binding: number; readonly dynamicIndex: number })[];
  readonly levels: readonly (WrittenLevel & { readonly binding: number })[];
}

/** A shader module or a pipeline. */
export interface TrackedShader extends Owned {
  readonly writable: WritableSlots;
}

export interface BoundGroup {
  readonly real: GPUBindGroup | null;
  readonly offsets: readonly number[];
}

export interface BindState {
  pipeline: object | null;
  /** Replaced, never changed, so that a launch can keep the one it saw. */
  groups: readonly (BoundGroup | undefined)[];
}

/** Also the command buffer that it becomes. */
export interface Encoding {
  readonly real: GPUCommandEncoder;
  readonly ticket: Ticket;
  isWatched: boolean;
  isFinished: boolean;
  readonly mappable: TrackedBuffer[];
  /** Encodes each command again on its own, to find which of them WebGPU refused. */
  journal: [call: number, encode: (encoder: GPUCommandEncoder) => void][];
}

export interface TrackedEncoder extends Owned {
  readonly encoding: Encoding;
}

// A constructor that returns its argument lets a subclass put a private field on any object. The program cannot see
// it, and it is several times cheaper than a WeakMap entry.
const Identity = function (object: object): object {
  return object;
} as unknown as new (object: object) => object;

class Stamp extends Identity {
  readonly #tracked: Tracked;

  constructor(object: object, tracked: Tracked) {
    super(object);
    this.#tracked = tracked;
  }

  static read(value: unknown): Tracked | undefined {
    return typeof value === 'object' && value !== null && #tracked in value ? value.#tracked : undefined;
  }
}

export function track<T extends Tracked>(object: object, tracked: T): T {
  new Stamp(object, tracked);
  return tracked;
}

/** The caller knows the object's interface; WebGPU has thrown by then if the program passed another. */
export function trackedOf<T extends Tracked = Tracked>(value: unknown): T | undefined {
  return Stamp.read(value) as T | undefined;
}
