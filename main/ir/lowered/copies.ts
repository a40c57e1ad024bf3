/** Whether a load's value is only moved to another buffer. */
import { everyInstruction, type AccessSite, type Atom, type Instruction, type Program } from './program.ts';

/** All that an instruction reads, but for what it only passes on to a register or a buffer. */
function consumed(instruction: Instruction): readonly Atom[] {
  if (instruction.op === 'if') return [instruction.condition];
  const isPassing =
    instruction.op === 'set'
      ? instruction.primitive === 'move' || instruction.primitive === 'bitcast'
      : instruction.op === 'store' && instruction.place.memory.space === 'storage';
  const { from, indices: steps = [] } = 'place' in instruction ? instruction.place : {};
  const indices = [...steps.map(({ value }) => value), ...(from ? [from.address] : [])];
  return 'args' in instruction && !isPassing ? [...instruction.args, ...indices] : indices;
}

export function isOnlyCopied({ body }: Program, site: AccessSite): boolean {
  const instructions = [...everyInstruction(body)];
  const holders = new Set<Atom>(instructions.flatMap((it) => (it.op === 'load' && it.site === site ? it.targets : [])));
  for (let known = 0; known < holders.size;) {
    known = holders.size;
    for (const it of instructions)
      if (it.op === 'set' && it.args.some((arg) => holders.has(arg))) holders.add(it.target);
  }
  return holders.size > 0 && !instructions.some((it) => consumed(it).some((atom) => holders.has(atom)));
}
