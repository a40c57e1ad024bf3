/** Which accesses may come between the same two barriers, in a kernel whose threads all reach the same ones. */
import type { SharedSpace } from '../../ir.ts';
import type { AccessSite, Instruction, Program } from '../program.ts';

/** For each site, a bit for every barrier of this space that may be the last before it, and one for the kernel's start. */
export function phaseStarts({ body, barriers }: Program, space: SharedSpace): Map<AccessSite, bigint> {
  const bits = new Map(barriers.map((barrier, i) => [barrier, 2n << BigInt(i)]));
  const starts = new Map<AccessSite, bigint>();
  const atBreaks = new Map<number, bigint>();
  const atRepeats = new Map<number, bigint>();
  let isSettled = false;

  const follow = (instructions: readonly Instruction[], before: bigint): bigint =>
    instructions.reduce((open, instruction) => {
      if ('site' in instruction) starts.set(instruction.site, open);
      switch (instruction.op) {
        case 'barrier':
          return instruction.barrier.orders.includes(space) ? (bits.get(instruction.barrier) ?? open) : open;
        case 'if':
          return follow(instruction.accept, open) | follow(instruction.reject, open);
        case 'block':
          return follow(instruction.body, open) | (atBreaks.get(instruction.label) ?? 0n);
        case 'loop': {
          const known = atRepeats.get(instruction.id) ?? 0n;
          const repeated = known | follow(instruction.body, open | known);
          isSettled &&= repeated === known;
          atRepeats.set(instruction.id, repeated);
          return 0n;
        }
        case 'break':
          atBreaks.set(instruction.label, open | (atBreaks.get(instruction.label) ?? 0n));
          return 0n;
        default:
          return open;
      }
    }, before);

  while (!isSettled) {
    isSettled = true;
    follow(body, 1n);
  }
  return starts;
}
