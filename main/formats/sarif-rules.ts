/** Each kind of finding as a SARIF rule. docs/findings.md says more. */
import { FINDING_KINDS, type FindingKind } from '../../shared/findings.ts';

const TEXTS: Readonly<Record<FindingKind, readonly [title: string, what: string, advice: string]>> = {
  'overwritten-upload': [
    'Upload replaced before its launch ran',
    'An upload takes effect at once and a launch only when submitted, so a later upload replaced the one that the launch was encoded after.',
    'Give each launch its own range, or submit before uploading again.',
  ],
  'missing-barrier': [
    'Missing barrier between commands',
    'Two commands touch the same bytes, one writes, and no barrier, event, semaphore or wait orders them.',
    'Add a barrier with the stages and accesses that the result names.',
  ],
  'missing-wait': [
    'Host write without a wait',
    'The host writes mapped memory that a submit may still be using.',
    'Wait for that submit first, or give it memory of its own.',
  ],
  'aliased-binding': [
    'Writable bindings share memory',
    'Two slots of one launch share bytes or texels, and one is writable. APIs differ in what they then do.',
    'Bind the memory once, or use two buffers.',
  ],
  'validation-error': [
    'Call refused by the API',
    'The API refused a call, threw, ran out of memory or lost the device.',
    'Correct the call. Suppress the finding for a test that provokes it on purpose.',
  ],
  'layout-mismatch': [
    'Host and kernel disagree on a layout',
    "The bytes that the host wrote are not laid out as the kernel's type is.",
    "Write the data at the type's offsets and stride, or change the type.",
  ],
  'workgroup-race': [
    'Race in workgroup memory',
    'Two threads touch the same workgroup memory, one writes, and no barrier for it comes between.',
    'Put a workgroup barrier between the accesses, or make them atomic.',
  ],
  'storage-race': [
    'Race in a buffer or texture',
    'Two threads touch the same bytes or texel, one writes, and no barrier for it comes between.',
    'Use a storage barrier within a workgroup. Between workgroups, use atomics or two launches.',
  ],
  'divergent-barrier': [
    'Barrier that not all threads reach',
    'Some threads of a workgroup wait at a barrier, and others wait at another or end without it.',
    'Move the barrier to where every thread of the workgroup passes.',
  ],
  'uninitialized-read': [
    'Read of memory that nothing wrote',
    'A value from memory that nothing wrote reaches the output, a readback or an indirect grid.',
    'Write or clear the memory first.',
  ],
  'out-of-bounds': [
    'Index out of bounds',
    'An index is past an array, binding, vector, matrix or texture. Drivers clamp it, give zero or drop the write.',
    'Test the index against the length, or correct the grid.',
  ],
  'nan-origin': [
    'Origin of a NaN',
    'This operation first made a NaN that is in a buffer when the launch ends.',
    "Keep its operands within the operation's range.",
  ],
  'infinity-origin': [
    'Origin of an infinity',
    'This operation made an infinity from finite operands, which is in a buffer when the launch ends.',
    'Bound the divisor or the argument, or work in a wider type.',
  ],
  'precision-loss': [
    'Result lost to rounding',
    'The same operations in double precision give a grossly different output.',
    'Rewrite the operation that the result names, or work in a wider type.',
  ],
  'integer-overflow': [
    'Integer wrap changes the output',
    'An integer wraps, or is shifted by its whole width, and the output is different without that.',
    'Reorder the arithmetic, or treat that case apart.',
  ],
  'driver-mismatch': [
    'Output that the language does not define',
    'The recorded output has a NaN or an infinity where the CPU computes a number.',
    'Clamp the argument of the function that the result names, or try another driver.',
  ],
  'subgroup-size-dependence': [
    'Result depends on the subgroup size',
    'Across subgroup sizes, the output differs by more than rounding and the order of atomics.',
    'Use the subgroup size that the kernel is given in place of a fixed width.',
  ],
  'unused-grid-axis': [
    'Workgroups repeat each other',
    'The grid has several workgroups along an axis that the kernel never uses.',
    'Put that axis into the index.',
  ],
  portability: [
    'Result may differ on another GPU',
    'The result depends on what GPUs are free to do differently, such as the order in which workgroups start.',
    'Remove the dependence that the result names.',
  ],
  'stale-input': [
    'Launch builds on leftovers',
    'A launch uses a counter, bytes of another type or the tail of an upload that earlier work left.',
    'Clear the buffer first.',
  ],
  'unwritten-output': [
    'Readback of bytes that nothing wrote',
    'The program reads back bytes that nothing wrote, next to bytes that a launch did.',
    'See whether the grid was rounded down.',
  ],
  'redundant-access': [
    'Repeated access to one address',
    'A loop loads or stores one storage address in most of its iterations.',
    'Keep the value in a local.',
  ],
  'uncoalesced-access': [
    'Scattered memory access',
    'A warp touches more 32-byte sectors than its values fill.',
    'Give neighbouring threads neighbouring elements, or use a tile.',
  ],
  'bank-conflict': [
    'Bank conflict in workgroup memory',
    'A warp touches words of workgroup memory that are a multiple of 32 apart.',
    'Pad each row by one.',
  ],
  'divergent-branch': [
    'Divergent branch',
    'A warp waits while some of its lanes take a branch or go on in a loop.',
    'Branch by workgroup, or sort the work.',
  ],
  'atomic-contention': [
    'Contended atomic',
    'Several lanes of a warp update one address of a buffer.',
    'Combine in workgroup memory or the subgroup first.',
  ],
};

export const RULES = FINDING_KINDS.map((id) => {
  const [title, what, advice] = TEXTS[id];
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: what },
    help: { text: `${what} ${advice}` },
  };
});
