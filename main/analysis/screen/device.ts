/** What the screen asks of a driver. */
import type { Range } from '../../../shared/ranges.ts';
import type { Arena, WordKernel } from '../../ir/lowered/screen/contract.ts';

/** The device ran out of memory, or was lost. */
export class DeviceFailure extends Error {}

/** Runs so many workgroups, and gives the first `wanted` bytes of `marks`. The time is NaN if the device has no clock. */
export type Dispatch = (workgroups: number, wanted: number) => Promise<{ marks: Uint32Array; ns: number }>;

/** Calls take effect in order. Offsets and sizes are multiples of 4 bytes. Any but `compile` may throw `DeviceFailure`. */
export interface ScreenDevice {
  readonly name: string;
  readonly limits: Readonly<Record<'threads' | 'workgroups' | 'workgroupBytes' | 'arenaBytes', number>>;
  /** Or why not, as a clause. It must refuse a kernel unless all threads of a workgroup are sure to reach the same barriers. */
  compile(kernel: WordKernel): Dispatch | string;
  /** What the arena then holds is not defined. */
  reserve(arena: Arena, bytes: number): void;
  /** A device may keep a copy of these bytes, and of those that `read` gives, so no one may change them afterwards. */
  write(arena: Arena, offset: number, bytes: Uint8Array): void;
  clear(arena: Arena, range: Range): void;
  read(arena: Arena, range: Range): Promise<ArrayBuffer>;
}
