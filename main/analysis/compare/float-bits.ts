import type { Slot } from '../../../shared/findings.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { ShaderError } from '../../ir/error.ts';
import { ADDRESS_GROUP } from '../../ir/ir.ts';
import { everyInstruction, type Atom, type Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { Binding } from '../../trace/operations.ts';
import { programTypeAt } from '../../trace/program-types.ts';

const known = new WeakMap<Program, Set<string>>();

const BY_ADDRESS = 'by address';

/**
 * Whether a kernel stores floats where no type says so: through `bitcast`, as compilers do that keep everything in one
 * array of words, or through a device address.
 */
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
      } else if (instruction.op === 'store' || instruction.op === 'update') {
        const { args, place } = instruction;
        const slot = place.memory.variable?.slot;
        if (args.some((arg) => floatBits.has(arg) || (place.from && arg.scalar === 'f32')))
          slots.add(place.from ? BY_ADDRESS : `${slot?.group} ${slot?.binding}`);
      }
    }
  }
  return slots.has(group === ADDRESS_GROUP ? BY_ADDRESS : `${group} ${binding}`);
}

/** Never where the program says which of the words are floats. */
export function kernelStoresFloatBits(catalog: Catalog, kernel: number, slot: Binding): boolean {
  if (programTypeAt(catalog, kernel, slot)) return false;
  const program = loweredProgram(catalog, kernel);
  return !(program instanceof ShaderError) && storesFloatBits(program, slot);
}
