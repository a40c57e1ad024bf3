/** Moves a buffer's bytes between the layout of the test's file and the kernel's. */
import type { Packing } from '../../../shared/pipeline.ts';
import type { Leaf } from '../../languages/translation.ts';

export interface Repacking extends Packing {
  readonly leaves: readonly Leaf[];
}

function eachValue(
  { leaves, hostStride, deviceStride }: Packing,
  hostSize: number,
  visit: (host: number, device: number, size: number) => void,
): void {
  for (let element = 0; element * hostStride < hostSize; element++) {
    for (const { host, device, size } of leaves) {
      const at = element * hostStride + host;
      if (at + size <= hostSize) visit(at, element * deviceStride + device, size);
    }
  }
}

export function toDevice(repacking: Repacking, bytes: Uint8Array): Uint8Array {
  const moved = new Uint8Array(Math.ceil(bytes.length / repacking.hostStride) * repacking.deviceStride);
  eachValue(repacking, bytes.length, (host, device, size) => moved.set(bytes.subarray(host, host + size), device));
  return moved;
}

/** Bytes that hold no value stay as they are in `initial`. */
export function toHost(repacking: Packing, moved: Uint8Array, initial: Uint8Array): Uint8Array {
  const bytes = initial.slice();
  eachValue(repacking, bytes.length, (host, device, size) => bytes.set(moved.subarray(device, device + size), host));
  return bytes;
}

export function deviceOffset({ leaves, hostStride, deviceStride }: Packing, offset: number): number {
  const leaf = leaves.findLast(({ host }) => host <= offset % hostStride);
  return Math.floor(offset / hostStride) * deviceStride + (leaf ? leaf.device + (offset % hostStride) - leaf.host : 0);
}
