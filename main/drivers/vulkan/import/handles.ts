/** The objects of one process, by the handles that it knows them by. */
import type { Ref } from '../../../../shared/json.ts';

/** A number where that is exact. */
export type RawHandle = number | string;

/** An object. As JSON it is a reference. */
export class Handle implements Ref {
  /** Itself, for a device. */
  device: Handle | undefined;
  /** A device's, a pool's or a swapchain's, which go when it does. A later object may then have their address. */
  children: Set<Handle> | undefined;
  parent: Handle | undefined;
  /** A driver may give equal objects one handle. */
  twin: Handle | undefined;

  constructor(
    readonly $: number,
    readonly type: string,
    readonly key: string,
  ) {}

  toJSON(): Ref {
    return { $: this.$ };
  }
}

/** These are addresses. Any other handle is unique only on its device. */
const DISPATCHABLE = new Set(['VkInstance', 'VkDevice', 'VkQueue', 'VkCommandBuffer']);

export class Handles {
  private readonly live = new Map<string, Handle>();

  constructor(private readonly newId: () => number) {}

  /** Null for one that is null, or was never seen: Vulkan ignores some, which may then hold anything. */
  find(device: Handle | undefined, type: string, raw: RawHandle): Handle | null {
    return (raw !== 0 && this.live.get(keyOf(device, type, raw))) || null;
  }

  add(device: Handle | undefined, type: string, raw: RawHandle): Handle {
    const handle = new Handle(this.newId(), type, keyOf(device, type, raw));
    handle.device = type === 'VkDevice' ? handle : device;
    handle.twin = DISPATCHABLE.has(type) ? undefined : this.live.get(handle.key);
    this.live.set(handle.key, handle);
    this.adopt(device ?? null, handle);
    return handle;
  }

  adopt(parent: Handle | null, child: Handle): void {
    if (!parent) return;
    child.parent?.children?.delete(child);
    child.parent = parent;
    (parent.children ??= new Set()).add(child);
  }

  removeChildren(parent: Handle | null): void {
    for (const child of parent?.children ?? []) this.remove(child);
  }

  remove(handle: Handle): void {
    this.removeChildren(handle);
    handle.parent?.children?.delete(handle);
    if (this.live.get(handle.key) !== handle) return;
    if (handle.twin) this.live.set(handle.key, handle.twin);
    else this.live.delete(handle.key);
  }
}

function keyOf(device: Handle | undefined, type: string, raw: RawHandle): string {
  return DISPATCHABLE.has(type) ? `${type} ${raw}` : `${type} ${raw} ${device?.$}`;
}
