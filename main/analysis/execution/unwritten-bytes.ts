/** The bytes of a run's buffers that nothing has written yet, for a reader that goes through its commands in order. */
import { RangeMap } from '../../../shared/range-map.ts';
import type { Range } from '../../../shared/ranges.ts';
import { leaf } from '../../../shared/rope.ts';
import type { LaunchSetup } from '../../simulator/launch-run.ts';
import { UNWRITTEN } from '../../simulator/leftovers.ts';
import { regionsOf } from '../../simulator/regions.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import type { Launch, Operation } from '../../trace/operations.ts';
import { writtenBuffers } from '../../trace/uses.ts';

/** Whether a stretch is unwritten, or a mask where a launch wrote part of it. */
type State = boolean | Uint8Array;

export class UnwrittenBytes {
  private readonly buffers = new Map<number, RangeMap<State>>();

  constructor(private readonly catalog: Catalog) {}

  /** By memory id, for the launch's buffers that have such bytes. Masks overlap as their memories do. */
  masksFor(launch: Launch, { program, bound }: LaunchSetup): Map<number, Uint8Array> {
    const { catalog } = this;
    const masks = new Map<number, Uint8Array>();
    for (const { size, members } of regionsOf(program, bound)) {
      let mask: Uint8Array | null | undefined;
      for (const [memory, start] of members) {
        const { resource = 0, range } = bindingOf(catalog, launch, memory) ?? {};
        if (range && mask === undefined) mask = this.maskOf(resource, { offset: range.offset - start, size });
        if (range && mask) masks.set(memory.id, mask.subarray(start, start + range.size));
      }
    }
    return masks;
  }

  /** Takes every command that ran. Without the `result` of a run that tracked them, all that it may write is written. */
  pass(operation: Operation, result: LaunchSetup | null): void {
    if (operation.kind === 'copy') {
      const { source, sourceOffset, buffer, offset, size } = operation;
      return this.of(buffer).paste(offset, this.of(source).slice({ offset: sourceOffset, size }));
    }
    for (const range of writtenBuffers(this.catalog.uses(operation))) this.of(range.buffer).set(range, false);
    if (operation.kind !== 'launch') return;
    for (const memory of result?.program.memories ?? []) {
      const [mask, binding] = [result?.unwritten?.get(memory.id), bindingOf(this.catalog, operation, memory)];
      if (binding?.range && binding.kernelAccess !== 'read' && mask?.includes(UNWRITTEN))
        this.of(binding.resource).paste(binding.range.offset, leaf(mask, 0, mask.length));
    }
  }

  release(buffer: number): void {
    this.buffers.delete(buffer);
  }

  private of(buffer: number): RangeMap<State> {
    const startsUnwritten = (): boolean =>
      !!this.catalog.object<{ isUndefined?: boolean }>(buffer)?.descriptor.isUndefined;
    const map = this.buffers.get(buffer) ?? new RangeMap<State>(startsUnwritten());
    this.buffers.set(buffer, map);
    return map;
  }

  private maskOf(buffer: number, range: Range): Uint8Array | null {
    let mask: Uint8Array | undefined;
    for (const { offset, size, state, origin } of this.of(buffer).within(range)) {
      if (state === false) continue;
      const part = (mask ??= new Uint8Array(range.size)).subarray(offset - range.offset, offset - range.offset + size);
      if (state === true) part.fill(UNWRITTEN);
      else part.set(state.subarray(origin, origin + size));
    }
    return mask?.includes(UNWRITTEN) ? mask : null;
  }
}
