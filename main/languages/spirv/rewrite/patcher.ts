/** Adds instructions to a module, and takes some out. */
import { operand, type Instruction } from '../binary/instruction.ts';
import { wordsOf, type Module } from '../binary/module.ts';
import { OPCODES, type Op } from '../binary/opcodes.ts';

const BOUND_WORD = 3;

function encode(op: Op, operands: readonly number[]): number[] {
  const [opcode = 0] = [...OPCODES].find(([, known]) => known.op === op) ?? [];
  return [((operands.length + 1) << 16) | opcode, ...operands];
}

export class Patcher {
  private readonly words: Uint32Array;
  private readonly added = new Map<number, number[]>();
  private readonly removed = new Set<number>();
  private bound: number;
  private uint: number | undefined;

  constructor(
    bytes: Uint8Array,
    private readonly module: Module,
  ) {
    this.words = wordsOf(bytes);
    this.bound = this.words[BOUND_WORD] as number;
    const isUint = (type: Instruction): boolean =>
      type.op === 'TypeInt' && operand(type, 0) === 32 && !operand(type, 1);
    this.uint = module.globals.find(isUint)?.result;
  }

  freshId(): number {
    return this.bound++;
  }

  /** `operands` start with its type and its result, if it has them. */
  addBefore({ position }: Instruction, op: Op, operands: readonly number[]): void {
    this.added.set(position, [...(this.added.get(position) ?? []), ...encode(op, operands)]);
  }

  remove({ position }: Instruction): void {
    this.removed.add(position);
  }

  /** Gives its id. */
  constant(value: number): number {
    const [{ definition: first }] = [...this.module.functions.values()] as unknown as [{ definition: Instruction }];
    if (this.uint === undefined) this.addBefore(first, 'TypeInt', [(this.uint = this.freshId()), 32, 0]);
    const id = this.freshId();
    this.addBefore(first, 'Constant', [this.uint, id, value]);
    return id;
  }

  finish(): Uint8Array {
    const { words } = this;
    const result: number[] = [];
    for (let at = 0; at < words.length; at++) {
      result.push(...(this.added.get(at) ?? []));
      if (this.removed.has(at)) at += ((words[at] as number) >>> 16) - 1;
      else result.push(words[at] as number);
    }
    result[BOUND_WORD] = this.bound;
    return new Uint8Array(Uint32Array.from(result).buffer);
  }
}
