/** What a screening kernel, the code that feeds it and the device that runs it agree on. */
import type { AccessSite, Instruction, Memory } from '../program.ts';

/** The kernel's first three memories. It only reads `given`, which starts with its facts. */
export const ARENAS = ['given', 'changed', 'marks'] as const;
export type Arena = (typeof ARENAS)[number];

/** The first words of `marks`. A word of `FLAG`s for each workgroup follows. */
export const HEADER = { spent: 0, deferred: 1, gaveUp: 2 } as const;
export const HEADER_WORDS = 3;

export const FLAG = {
  done: 1,
  race: 2,
  /** The other party may not have noticed. */
  storageRace: 4,
  outOfBounds: 8,
  nonFinite: 16,
  unwritten: 32,
} as const;

/** `spent` and `allowance` count this many operations of a workgroup's slowest thread. */
export const WORK_UNIT = 1024;

/** A storage cell's mark has the kind of access above the number of whoever made it. */
export const OWNER_BITS = 30;
export const KIND = { read: 1, update: 2, write: 3 } as const;

/**
 * A number that differs between launches. `first` is the workgroup that a dispatch starts at, and `fuel` the operations
 * after which a thread gives up. Those from `data` on are where something of a memory starts in its arena, in words.
 * `phases` and `spill` are cleared for each dispatch.
 */
export type Fact =
  | 'first'
  | 'allowance'
  | 'fuel'
  | 'spill'
  | `${'grid' | 'length' | 'data' | 'mask' | 'marks' | 'phases' | AccessSite['kind']} ${number}`;

/** All that the code depends on, besides the kernel. */
export interface ScreenShape {
  /** Memories that share bytes, by id. A cell has `2 ** shift` bytes; null where nothing can race. */
  readonly regions: readonly {
    readonly members: readonly number[];
    readonly isWritten: boolean;
    readonly shift: number | null;
  }[];
  /** The memories, by id, that may start with unwritten bytes. */
  readonly tracked: readonly number[];
  /** Passes over the NaNs and infinities that came in, which takes several times as long as flagging all. */
  readonly toleratesNonFinite: boolean;
  /** Leaves a bit for each word of a buffer that it touched, in a map for each kind of access. */
  readonly gathersReach: boolean;
  readonly workgroupBytes: number;
}

/**
 * A lowered program whose memories are arrays of words, each access being to one word that is in bounds. Its grid and its
 * workgroups have one axis. A load between two implicit barriers gives all threads the same value.
 */
export interface WordKernel {
  readonly body: readonly Instruction[];
  readonly memories: readonly Memory[];
  readonly threads: number;
}

export interface ScreenKernel extends WordKernel {
  readonly facts: readonly Fact[];
  /** For each workgroup of a dispatch: what did not fit its own memory. */
  readonly spillWords: number;
  /** The most operations of one thread that `spent` does not count. */
  readonly weight: number;
}
