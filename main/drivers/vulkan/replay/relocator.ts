/** Decides where a plan's device addresses are, and moves them. */
import { endOf } from '../../../../shared/ranges.ts';
import { Module } from '../../../languages/spirv/binary/module.ts';
import type { Work } from '../../../replay/backend.ts';
import type { Survey } from '../../../replay/survey.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Launch, Upload } from '../../../trace/operations.ts';
import { RECORDING } from '../../../trace/runs.ts';
import { readBefore } from '../../../trace/sources.ts';
import { ADDRESS_BYTES, recordedAddress, Relocation, reversed, type Move } from './addresses.ts';
import { mayKeepAddresses } from './modules.ts';
import type { Resources } from './resources.ts';

export interface Bytes {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

/** From 0 to the last that was pushed. */
export function pushConstantsOf({ immediates = [] }: Launch): Uint8Array {
  const bytes = new Uint8Array(Math.max(0, ...immediates.map(([offset, { length }]) => offset + length)));
  for (const [offset, part] of immediates) bytes.set(part, offset);
  return bytes;
}

export function followsAddresses(catalog: Catalog, { kernel }: Launch): boolean {
  return catalog.kernel(kernel)?.reflection?.usesAddresses ?? false;
}

/** Of those of the buffers that have an address. */
export function movesOf(catalog: Catalog, buffers: Iterable<number>, addressOf: (id: number) => bigint): Move[] {
  return [...new Set(buffers)].flatMap((buffer) => {
    const from = recordedAddress(catalog, buffer);
    return from === undefined ? [] : { buffer, from, to: addressOf(buffer), size: BigInt(catalog.bufferSize(buffer)) };
  });
}

/** Those that its addresses may point into. */
export function addressedBuffers(catalog: Catalog, { bindingSet }: Launch): number[] {
  return catalog.bindings(bindingSet).flatMap(({ group, resource }) => (group < 0 ? resource : []));
}

/** Data can look like an address, so buffers are left alone wherever push constants account for every one. */
function keepsAddressesInBuffers(catalog: Catalog, launch: Launch): boolean {
  if (!followsAddresses(catalog, launch)) return false;
  const pushed = new Relocation(movesOf(catalog, addressedBuffers(catalog, launch), () => 0n)).apply(
    pushConstantsOf(launch),
  );
  const code = catalog.module(catalog.kernel(launch.kernel)?.module ?? 0);
  return pushed.length === 0 || mayKeepAddresses(new Module(code as Uint8Array));
}

export class Relocator {
  /** Buffers that addresses in other buffers may point into. They keep their places throughout. */
  private readonly anchored = new Set<number>();
  /** Those of them that this pass is done with. */
  private readonly spent = new Set<number>();
  private readonly around = new Map<Work, Bytes>();
  private inward = new Relocation([]);
  private outward = new Relocation([]);

  constructor(
    private readonly catalog: Catalog,
    private readonly resources: Resources,
  ) {}

  accept({ launches, lastUse }: Survey): void {
    const { catalog, resources, anchored, spent } = this;
    if (!launches.some((launch) => keepsAddressesInBuffers(catalog, launch))) return;
    for (const id of lastUse.keys()) if (recordedAddress(catalog, id) !== undefined) anchored.add(id);
    const inOrder = [...anchored].sort((a, b) => a - b);
    const moves = movesOf(catalog, inOrder, (id) => resources.anchor(id));
    this.inward = new Relocation(moves, (id) => !spent.has(id));
    this.outward = new Relocation(moves.map(reversed));
  }

  release(buffer: number): void {
    if (this.anchored.has(buffer)) this.spent.add(buffer);
  }

  beginPass(): void {
    this.spent.clear();
  }

  /** The host may have changed only some bytes of an address, so an upload is read with its neighbours. */
  prepare(works: readonly Work[]): void {
    const { catalog, around } = this;
    around.clear();
    for (const work of this.anchored.size > 0 ? works : []) {
      const { operation, position } = work.command;
      if (operation.kind !== 'upload' || !work.data) continue;
      const { buffer } = operation;
      const offset = Math.max(0, operation.offset - (ADDRESS_BYTES - 1));
      const size = Math.min(catalog.bufferSize(buffer), endOf(operation) + ADDRESS_BYTES - 1) - offset;
      const bytes = new Uint8Array(size);
      for (const [start, end] of [
        [offset, operation.offset],
        [endOf(operation), offset + size],
      ] as const) {
        const side = { offset: start, size: end - start };
        if (side.size > 0)
          bytes.set(readBefore(catalog.trace, RECORDING, buffer, side, position).bytes, start - offset);
      }
      bytes.set(work.data, operation.offset - offset);
      around.set(work, { offset, bytes });
    }
  }

  /** What to write for an upload: its own bytes, and the rest of any address that they are a part of. */
  uploaded(work: Work, upload: Upload): Bytes {
    const wide = this.around.get(work);
    if (!wide) return { offset: upload.offset, bytes: work.data ?? new Uint8Array() };
    const places = this.inward.apply(wide.bytes, wide.offset);
    const own = { offset: upload.offset - wide.offset, size: upload.size };
    const start = Math.min(own.offset, places[0] ?? Infinity);
    const end = Math.max(endOf(own), (places.at(-1) ?? -Infinity) + ADDRESS_BYTES);
    return { offset: wide.offset + start, bytes: wide.bytes.subarray(start, end) };
  }

  /** A launch that follows no address may still store one for another to follow. */
  pushConstants(launch: Launch): Uint8Array {
    const { catalog, resources } = this;
    const bytes = pushConstantsOf(launch);
    if (followsAddresses(catalog, launch))
      new Relocation(movesOf(catalog, addressedBuffers(catalog, launch), (id) => resources.addressOf(id))).apply(bytes);
    else if (this.anchored.size > 0) this.inward.apply(bytes);
    return bytes;
  }

  restore({ offset, bytes }: Bytes): void {
    if (this.anchored.size > 0) this.outward.apply(bytes, offset);
  }
}
