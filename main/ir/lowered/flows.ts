/** Which registers each value can reach, through operations and the memory of a thread or a workgroup. */
import { everyInstruction, targetsOf, type Atom, type Instruction, type Memory, type Program } from './program.ts';

type Holder = Atom | Memory;
type Links = Map<Holder, Holder[]>;

export type Operation = Extract<Instruction, { op: 'set' }>;

function reach(starts: Iterable<Holder>, links: Links, most: number): Set<Holder> {
  const found = new Set(starts);
  for (const holder of found) {
    if (found.size > most) break;
    for (const next of links.get(holder) ?? []) found.add(next);
  }
  return found;
}

class Flows {
  readonly operations: Operation[] = [];
  /** Those that choose a place in memory, and those that anything but an operation takes. */
  readonly indices = new Set<Holder>();
  readonly used = new Set<Holder>();
  /** From memory that a kernel can write. */
  readonly loaded = new Set<Holder>();
  private readonly forward: Links = new Map();
  private readonly backward: Links = new Map();

  constructor({ body }: Program) {
    for (const instruction of everyInstruction(body)) {
      const args = 'args' in instruction ? instruction.args : [];
      if (instruction.op === 'set') this.operations.push(instruction);
      else for (const arg of args) this.used.add(arg);
      if (instruction.op === 'set' || instruction.op === 'lanes') this.link(args, targetsOf(instruction));
      else if (instruction.op === 'if') this.used.add(instruction.condition);
      if (!('place' in instruction)) continue;
      const { memory, indices, from } = instruction.place;
      for (const index of [...indices.map(({ value }) => value), ...(from ? [from.address] : [])]) {
        this.indices.add(index);
        this.used.add(index);
      }
      if (memory.space !== 'uniform' && memory.space !== 'immediate')
        for (const target of targetsOf(instruction)) this.loaded.add(target);
      if (memory.space !== 'workgroup' && memory.space !== 'local') continue;
      this.link(args, [memory]);
      this.link([memory], targetsOf(instruction));
    }
  }

  /** Both include the starts, and stop at about `most`. */
  from(starts: Iterable<Holder>, most = Infinity): Set<Holder> {
    return reach(starts, this.forward, most);
  }

  into(starts: Iterable<Holder>, most = Infinity): Set<Holder> {
    return reach(starts, this.backward, most);
  }

  private link(sources: readonly Holder[], targets: readonly Holder[]): void {
    for (const source of sources) {
      for (const target of targets) {
        if (!this.forward.get(source)?.push(target)) this.forward.set(source, [target]);
        if (!this.backward.get(target)?.push(source)) this.backward.set(target, [source]);
      }
    }
  }
}

const known = new WeakMap<Program, Flows>();

export function flowsOf(program: Program): Flows {
  const flows = known.get(program) ?? new Flows(program);
  known.set(program, flows);
  return flows;
}
