/** Tells apart the addresses of two sites by how they are computed. */
import { everyInstruction, type Atom, type Instruction, type MemoryPlace, type AccessSite } from './program.ts';

export class Addresses {
  /** Equal for registers that are computed alike. Null where that cannot be told, as for a variable. */
  private readonly numbers = new Map<Atom, number | null>();
  private readonly expressions = new Map<string, number>();
  private readonly places = new Map<AccessSite, number | null>();

  constructor(body: readonly Instruction[]) {
    const sets = new Map<Atom, number>();
    for (const instruction of everyInstruction(body))
      if (instruction.op === 'set') sets.set(instruction.target, (sets.get(instruction.target) ?? 0) + 1);

    for (const instruction of everyInstruction(body)) {
      if ('place' in instruction) this.places.set(instruction.site, this.ofPlace(instruction.place));
      if (instruction.op === 'input') {
        this.numbers.set(instruction.target, this.of(instruction.input, [instruction.axis]));
      } else if (instruction.op === 'set' && sets.get(instruction.target) === 1) {
        const { target, primitive } = instruction;
        const args = instruction.args.map((arg) => this.ofAtom(arg));
        const isCopy = primitive === 'move' || primitive === 'convert';
        this.numbers.set(target, isCopy ? (args[0] ?? null) : this.of(primitive, args));
      } else if (instruction.op === 'load' && instruction.place.memory.space !== 'local') {
        const place = this.ofPlace(instruction.place);
        instruction.targets.forEach((target, i) => this.numbers.set(target, this.of('load', [place, i])));
      }
    }
  }

  /** False only if they are in different variables, or plainly computed in different ways. */
  mayBeSame(a: AccessSite, b: AccessSite): boolean {
    const [left = null, right = null] = [this.places.get(a), this.places.get(b)];
    return a.memory === b.memory && (left === null || right === null || left === right);
  }

  private of(operation: string, args: readonly (number | null)[]): number | null {
    if (args.includes(null)) return null;
    const key = `${operation} ${args.join()}`;
    if (!this.expressions.has(key)) this.expressions.set(key, this.expressions.size);
    return this.expressions.get(key) ?? null;
  }

  private ofAtom(atom: Atom): number | null {
    return 'value' in atom ? this.of('literal', [Number(atom.value)]) : (this.numbers.get(atom) ?? null);
  }

  private ofPlace({ memory, offset, indices, from }: MemoryPlace): number | null {
    return this.of('place', [
      from ? this.ofAtom(from.address) : -1,
      memory.id,
      offset,
      ...indices.map(({ value }) => this.ofAtom(value)),
    ]);
  }
}
