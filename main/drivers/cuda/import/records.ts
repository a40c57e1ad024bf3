/** CUPTI's activity records. Each version of a struct only adds to the end of the last, so one layout serves 12 and 13. */
import type { Grid } from '../../../../shared/model.ts';
import { viewOf } from '../../../../shared/scalars.ts';

const KINDS = { copy: 1, fill: 2, driverCall: 4, runtimeCall: 5, device: 8, kernel: 10, peerCopy: 22, sync: 38 };
const NOT_READY = 600;
const NO_STREAM = 0xffffffff;
const DIRECTIONS = [
  undefined,
  'host to device',
  'device to host',
  'host to array',
  'array to host',
  'array to array',
  'array to device',
  'device to array',
  'device to device',
  'host to host',
  'peer to peer',
];
const SYNC_SUBJECTS = [undefined, 'event', 'stream-for-event', 'stream', 'context'] as const;

/** On the run's clock. Both are null for work that had not ended when its record was taken. */
interface Span {
  readonly startNs: number | null;
  readonly endNs: number | null;
  /** Shared by a call and all that it caused. */
  readonly correlation: number;
}

interface OnStream extends Span {
  readonly device: number;
  readonly stream: number;
}

export interface KernelRecord extends OnStream {
  readonly type: 'kernel';
  readonly symbol: string;
  readonly grid: Grid;
  readonly block: Grid;
  readonly registers: number;
  readonly sharedBytes: number;
  readonly localBytes: number;
  /** 0 outside a graph. */
  readonly graph: number;
}

export interface TransferRecord extends OnStream {
  readonly type: 'copy' | 'fill';
  readonly direction?: string;
  readonly size: number;
}

export interface SyncRecord extends Span {
  readonly type: 'sync';
  readonly subject: (typeof SYNC_SUBJECTS)[number];
  readonly stream: number | null;
}

export interface CallRecord extends Span {
  readonly type: 'call';
  /** The key of its name. */
  readonly id: bigint;
  readonly isDriver: boolean;
  readonly status: number;
}

export interface DeviceRecord {
  readonly type: 'device';
  readonly id: number;
  readonly name: string;
  readonly architecture: string;
  readonly warpSize: number;
  readonly limits: Readonly<Record<string, number>>;
}

export type GpuRecord = KernelRecord | TransferRecord;
export type TimedRecord = GpuRecord | SyncRecord | CallRecord;

/** Undefined for what the timeline has no use for. */
export function decodeRecord(
  bytes: Uint8Array,
  name: string,
  timeOf: (timestamp: bigint) => number,
): TimedRecord | DeviceRecord | undefined {
  const view = viewOf(bytes);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): bigint => view.getBigUint64(at, true);
  const triple = (at: number): Grid => [u32(at), u32(at + 4), u32(at + 8)];
  const span = (at: number, correlationAt: number): Span => {
    const [start, end] = [u64(at), u64(at + 8)];
    const isTimed = start > 0n && end >= start;
    return {
      startNs: isTimed ? timeOf(start) : null,
      endNs: isTimed ? timeOf(end) : null,
      correlation: u32(correlationAt),
    };
  };
  const kind = u32(0);
  switch (kind) {
    case KINDS.kernel:
      return {
        type: 'kernel',
        ...span(16, 92),
        device: u32(40),
        stream: u32(48),
        symbol: name,
        grid: triple(52),
        block: triple(64),
        registers: view.getUint16(6, true),
        sharedBytes: u32(76) + u32(80),
        localBytes: u32(84),
        graph: u32(156),
      };
    case KINDS.copy:
    case KINDS.peerCopy:
    case KINDS.fill:
      return {
        type: kind === KINDS.fill ? 'fill' : 'copy',
        ...span(16, kind === KINDS.peerCopy ? 60 : 44),
        device: u32(32),
        stream: u32(40),
        direction: kind === KINDS.fill ? undefined : DIRECTIONS[view.getUint8(4)],
        size: Number(u64(8)),
      };
    case KINDS.sync:
      // CUPTI 13 reports every poll of a stream or an event, and 12.8 added their results.
      if (bytes.length >= 52 && u32(48) === NOT_READY) return undefined;
      return {
        type: 'sync',
        ...span(8, 24),
        subject: SYNC_SUBJECTS[u32(4)],
        stream: u32(32) === NO_STREAM ? null : u32(32),
      };
    case KINDS.driverCall:
    case KINDS.runtimeCall:
      return {
        type: 'call',
        ...span(8, 32),
        id: (BigInt(kind) << 32n) | BigInt(u32(4)),
        isDriver: kind === KINDS.driverCall,
        status: u32(36),
      };
    case KINDS.device:
      return {
        type: 'device',
        id: u32(112),
        name,
        architecture: `sm_${u32(104)}${u32(108)}`,
        warpSize: u32(32),
        limits: {
          memoryBytes: Number(u64(16)),
          l2CacheBytes: u32(28),
          multiprocessors: u32(44),
          warpsPerMultiprocessor: u32(52),
          blocksPerMultiprocessor: u32(56),
          sharedBytesPerMultiprocessor: u32(60),
          registersPerMultiprocessor: u32(64),
        },
      };
    default:
      return undefined;
  }
}
