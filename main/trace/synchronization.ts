/** The ordering that a program asks for itself, under an API that implies none. */
import type { Range } from '../../shared/ranges.ts';

/** `graphics` stands for every stage of drawing. An API's wider names are expanded to these. */
export const STAGES = ['host', 'indirect', 'compute', 'copy', 'clear', 'graphics'] as const;
export type Stage = (typeof STAGES)[number];

export const MEMORY_ACCESSES = [
  'host-read',
  'host-write',
  'indirect-read',
  'uniform-read',
  'sampled-read',
  'storage-read',
  'storage-write',
  'transfer-read',
  'transfer-write',
  'graphics-read',
  'graphics-write',
] as const;
export type MemoryAccess = (typeof MEMORY_ACCESSES)[number];

export interface SyncScope {
  readonly stages: readonly Stage[];
  readonly accesses: readonly MemoryAccess[];
}

/** Orders earlier work in `source` before later work in `destination`. */
export interface Dependency {
  readonly source: SyncScope;
  readonly destination: SyncScope;
  /** Absent for all memory. The range is null for a texture. */
  readonly limit?: { readonly resource: number; readonly range: Range | null };
}

/** A semaphore, an event or a fence, and for one that counts, its value. Signals that do not count are numbered from 1. */
export interface SyncPoint {
  readonly object: number;
  readonly value: number;
}
