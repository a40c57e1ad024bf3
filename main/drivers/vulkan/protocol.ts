/**
 * What the layer logs. The build makes its C constants from this file.
 *
 * A frame is a series of records, each starting with two u32: its tag and its whole length. A note's tag is its index
 * in `NOTES`, and u64 words and then bytes follow. A call's tag is `FIRST_CALL` plus its command's index, and its
 * header (`CallHeader` in layer/calls.c) and then its arguments follow. The notes that a call gives rise to precede it.
 *
 * A struct is its raw bytes, and then for each pointer that `isFollowed`, in order, a u32 count or `ABSENT` and that many
 * elements. In a `pNext`, the u32 is the next struct's `sType`, which has no bytes if it is unknown.
 */
import type { Command, Member } from './tables.ts';

/** Holds `light` as 0 or 1, the budget in bytes and the spool's folder, with a space between them. */
export const SETTINGS_VARIABLE = 'KERNELSCOPE_VULKAN';

/** In a run's calls, where the host's writes were noticed. */
export const MAPPED_WRITE = 'write to mapped memory';

export const FIRST_CALL = 32;
export const ABSENT = 0xffffffff;

const OF_BUFFER = ['batch', 'step', 'buffer', 'offset'] as const;

/**
 * Each with its words. A batch is one `VkSubmitInfo`, numbered from 1 in each process; 0 stands for now. Its steps are
 * its launches and the other commands whose output is copied, from 0.
 */
export const NOTES = {
  start: ['clockNs', 'epochUs'],
  /** For each frame, three texts that end in a zero: the module, the address in it, and the symbol. */
  site: ['id'],
  /** JSON, from `kernelscope_annotate`. */
  annotation: ['thread'],
  /** Why the trace lacks something, in words. */
  gap: [],
  /** The end of the thread's last call, which was logged as it began. */
  returned: ['thread', 'result', 'durationNs'],
  /** A struct that the next call implies, with its index among the structs. */
  struct: ['index'],
  /** Of the next call's device. */
  instance: ['instance'],
  /** Of the next call's shader module: a u32 set, binding and "may write" for each slot that it uses. */
  slots: [],
  /**
   * One of the next call's. If it is `probed`, what its buffers held beforehand comes when it is done, and if it
   * `watches`, that includes the host's writes.
   */
  batch: ['batch', 'probed', 'watches'],
  /** The next call waited for any of several things, and the one at this index is signalled. */
  signalled: ['index'],
  /** The bytes of a mapped buffer at their first use. */
  first: OF_BUFFER,
  /** Mapped bytes that differ from when they were last seen, whoever wrote them. */
  changed: OF_BUFFER,
  /** The bytes of any other buffer at their first use. */
  leftover: OF_BUFFER,
  output: OF_BUFFER,
  /** The bytes of a slot that was updated after it was bound, as all the steps before this one left them. */
  late: OF_BUFFER,
  /** Two u64 timestamps. */
  time: OF_BUFFER,
  /** Mapped bytes that finished batches may have written. */
  readable: OF_BUFFER,
  done: ['batch'],
} as const;

/** The pointers of other extensions' commands are left alone: nothing reads them, and some may dangle. */
export function isLoggedInDepth({ origin }: Command): boolean {
  return /VERSION|^VK_KHR_swapchain$|^VK_EXT_debug_(utils|marker)$/.test(origin);
}

export function isFollowed({ pointer }: Member): boolean {
  return pointer !== undefined && pointer.shape !== 'opaque' && pointer.validWhen !== 'unknown';
}
