/** Which of a launch's buffers and textures to show. */
import type { Diff } from '../../shared/api.ts';
import type { RunAddress } from '../../shared/comparison.ts';
import type { BindingDetails, LaunchDetails } from '../../shared/model.ts';
import { intersect, type Range } from '../../shared/ranges.ts';
import type { ComparedTexture, TextureSide } from '../../shared/textures.ts';
import { call } from '../client/bridge.ts';
import type { Typed } from '../trace/decoding.ts';
import type { Focus } from '../trace/navigation.svelte.ts';
import { slotOf } from '../trace/launch-text.ts';

export type BoundBuffer = BindingDetails & { readonly range: Range };

export function boundBuffers({ bindings }: LaunchDetails): BoundBuffer[] {
  return bindings.filter((binding): binding is BoundBuffer => binding.range !== null);
}

export function aroundLaunch({ trace, run }: RunAddress, launch: number, bound: BoundBuffer): Omit<Diff, 'view'> {
  const [left, right] = [{ run, launch, at: 'before' } as const, { run, launch, at: 'after' } as const];
  return { trace, buffer: bound.resource.id, ...bound.range, left, right };
}

export function textureAround({ trace, run }: RunAddress, launch: number, bound: BindingDetails): ComparedTexture {
  const { resource: texture, name: variable, view: place = { level: 0, layer: 0 } } = bound;
  const side = (at: 'before' | 'after'): TextureSide => ({ trace, texture: texture.id, moment: { run, launch, at } });
  return { texture, variable, left: side('before'), right: side('after'), place };
}

export function typedBy(launch: number, { type, group, binding }: BoundBuffer): Typed | null {
  return type && { name: type.name, view: { as: 'binding', launch, group, binding } };
}

export function bindingOf(
  buffers: readonly BoundBuffer[],
  { buffer, byte, slot }: NonNullable<Focus['element']>,
): BoundBuffer | undefined {
  if (slot) return buffers.find((bound) => slotOf(bound) === slotOf(slot));
  const holders = buffers.filter(
    ({ resource, range }) => resource.id === buffer && intersect(range, { offset: byte, size: 1 }),
  );
  return holders.find(({ access }) => access !== 'read') ?? holders[0];
}

/**
 * A buffer that the launch writes. Generated kernels declare their inputs `read_write` too, so of several that it may
 * write this is the first that it changed, once the engine has said which.
 */
export function writtenBuffer(shown: () => { run: RunAddress; launch: LaunchDetails }): {
  readonly current: BoundBuffer | undefined;
} {
  const buffers = $derived(boundBuffers(shown().launch));
  const writable = $derived(buffers.filter(({ access }) => access !== 'read'));
  // Kept by kernel, so that stepping through its launches does not flicker between two buffers.
  let changed = $state.raw<{ readonly kernel: string; readonly slot: string }>();
  let searching = Promise.resolve();

  $effect(() => {
    const { run, launch } = shown();
    const candidates = writable;
    if (candidates.length < 2) return;
    let wanted = true;
    async function search(): Promise<void> {
      for (const bound of candidates) {
        if (!wanted) return;
        const sides = aroundLaunch(run, launch.launch, bound);
        if ((await call('findChange', { ...sides, view: { as: 'hex' }, row: -1, direction: 'next' })) === null)
          continue;
        if (wanted) changed = { kernel: launch.kernel, slot: slotOf(bound) };
        return;
      }
    }
    // One at a time, as in `query`. The diff reads the same bytes, and reports a failure.
    searching = searching.then(search).catch(() => undefined);
    return () => (wanted = false);
  });

  return {
    get current() {
      const slot = changed?.kernel === shown().launch.kernel ? changed.slot : undefined;
      const used = writable.find(({ name }) => name !== null);
      return writable.find((bound) => slotOf(bound) === slot) ?? used ?? writable[0] ?? buffers[0];
    },
  };
}
