/** Which buffers may hold values that went through f16, and so have no more of its bits whatever their type. */
import { ShaderError } from '../../ir/error.ts';
import { everyInstruction } from '../../ir/lowered/program.ts';
import type { Primitive } from '../../ir/primitives.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandsOf } from '../../trace/commands.ts';
import { writtenBuffers } from '../../trace/uses.ts';

const EXACT: readonly Primitive[] = ['move', 'select', 'bitcast'];

/** To load a half and widen it is exact. */
function roundsToHalves(catalog: Catalog, kernel: number): boolean {
  const program = loweredProgram(catalog, kernel);
  if (program instanceof ShaderError) return false;
  return [...everyInstruction(program.body)].some(
    (each) => each.op === 'set' && each.target.scalar === 'f16' && !EXACT.includes(each.primitive),
  );
}

export class HalfPrecision {
  /** By buffer, the positions of the commands after which it comes to hold such values, and ceases to, in turn. */
  private readonly changes = new Map<number, number[]>();

  constructor(catalog: Catalog, run: number) {
    const rounds = new Map<number, boolean>();
    for (const { operation, position } of commandsOf(catalog.trace, run)) {
      const uses = catalog.uses(operation);
      const kernel = operation.kind === 'launch' ? operation.kernel : -1;
      if (kernel >= 0 && !rounds.has(kernel)) rounds.set(kernel, roundsToHalves(catalog, kernel));
      const givesHalves =
        !!rounds.get(kernel) ||
        uses.some(({ resource, access }) => access !== 'write' && this.holds(resource, position));
      for (const { buffer, size } of writtenBuffers(uses)) {
        const decides = givesHalves || (kernel < 0 && size === catalog.bufferSize(buffer));
        if (decides && givesHalves !== this.holds(buffer, position + 1))
          if (!this.changes.get(buffer)?.push(position)) this.changes.set(buffer, [position]);
      }
    }
  }

  /** Just before a position. */
  holds(buffer: number, position: number): boolean {
    return (this.changes.get(buffer) ?? []).findLastIndex((change) => change < position) % 2 === 0;
  }
}
