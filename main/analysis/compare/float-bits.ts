import type { Slot } from '../../../shared/findings.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { ShaderError } from '../../ir/error.ts';
import { everyInstruction, type Atom, type Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { Binding } from '../../trace/operations.ts';
import { programTypeAt } from '../../trace/program-types.ts';

const known = new WeakMap<Program, Set<string>>();

/** Whether a kernel stores floats to this slot through `bitcast`, as compilers do that keep everything in one array of words. */
export function storesFloatBits(program: Program, { group, binding }: Slot): boolean {
  let slots = known.get(program);
  if (!slots) {
    known.set(program, (slots = new Set()));
    const floatBits = new Set<Atom>();
    for (const instruction of everyInstruction(program.body)) {
      if (instruction.op === 'set') {
        const { primitive, args, target } = instruction;
        const keepsBits =
          ['move', 'select', 'bitcast', 'convert'].includes(primitive) && args.some((arg) => floatBits.has(arg));
        if (target.scalar !== 'f32' && (keepsBits || (primitive === 'bitcast' && args[0]?.scalar === 'f32')))
          floatBits.add(target);
      } else if (
        (instruction.op === 'store' || instruction.op === 'update') &&
        instruction.args.some((arg) => floatBits.has(arg))
      ) {
        const slot = instruction.place.memory.variable?.slot;
        slots.add(`${slot?.group} ${slot?.binding}`);
      }
    }
  }
  return slots.has(`${group} ${binding}`);
}

/** Never where the program says which of the words are floats. */
export function kernelStoresFloatBits(catalog: Catalog, kernel: number, slot: Binding): boolean {
  if (programTypeAt(catalog, kernel, slot)) return false;
  const program = loweredProgram(catalog, kernel);
  return !(program instanceof ShaderError) && storesFloatBits(program, slot);
}
