/**
 * Programs pass colours and integers through f32s, and GPUs keep their bits. JavaScript may change those of a signalling
 * NaN, depending on which of its compilers is running. So an f32 that is only passed along has its bits in an integer too.
 */
import { everyInstruction, type Atom, type Instruction, type Program } from '../../ir/lowered/program.ts';

type Links = Map<Atom, Atom[]>;

function link(links: Links, from: Atom, to: Atom): void {
  if (!links.get(from)?.push(to)) links.set(from, [to]);
}

function reachable(starts: readonly Atom[], links: Links): Set<Atom> {
  const found = new Set(starts);
  for (const atom of found) for (const next of links.get(atom) ?? []) found.add(next);
  return found;
}

export class CarriedBits {
  private readonly carriers: ReadonlySet<Atom>;

  constructor({ body }: Program) {
    const [forward, backward]: [Links, Links] = [new Map(), new Map()];
    const [computed, exposed]: [Atom[], Atom[]] = [[], []];
    for (const instruction of everyInstruction(body)) {
      if (instruction.op === 'store') exposed.push(...instruction.args);
      if (instruction.op === 'update') computed.push(instruction.target);
      if (instruction.op === 'lanes' || instruction.op === 'texel') computed.push(...instruction.targets);
      if (instruction.op !== 'set') continue;
      const { target, primitive, args } = instruction;
      if (primitive === 'bitcast') exposed.push(...args);
      else if (primitive !== 'move' && primitive !== 'select') computed.push(target);
      else if (target.scalar === 'f32') {
        for (const source of args.slice(0, 2)) {
          link(forward, source, target);
          link(backward, target, source);
        }
      }
    }
    const changed = reachable(computed, forward);
    const kept = exposed.filter((atom) => atom.scalar === 'f32' && !changed.has(atom));
    this.carriers = reachable(kept, backward);
  }

  /** The register for an atom's bits, if it has one. No other register has its number. */
  of(atom: Atom | undefined): string | undefined {
    return atom && 'id' in atom && this.carriers.has(atom) ? `i${atom.id}` : undefined;
  }

  /** A statement that sets the target's bits, or nothing. */
  give(target: Atom, code: string): string {
    return this.of(target) ? ` ${this.of(target)} = ${code};` : '';
  }

  follow({ target, primitive, args }: Extract<Instruction, { op: 'set' }>, codes: readonly string[]): string {
    if (!this.of(target)) return '';
    if (primitive === 'bitcast') return this.give(target, codes[0] ?? '');
    const literalBits = (atom: Atom): number =>
      new Int32Array(Float32Array.of('value' in atom ? Number(atom.value) : 0).buffer)[0] as number;
    const [reject, accept] = args.map((arg) => this.of(arg) ?? literalBits(arg));
    return this.give(target, primitive === 'select' ? `${codes[2]} ? ${accept} : ${reject}` : `${reject}`);
  }
}
