/**
 * What an entry point does with each variable, found from the loads, stores and atomics that can reach it. Decorations
 * say less: most compilers mark a buffer as read-only only if its author did.
 */
import type { Access } from '../../ir/types.ts';
import { DECORATION, STORAGE } from './binary/enumerants.ts';
import { idOperands, invalid, type Instruction } from './binary/instruction.ts';
import type { Module, SpirvFunction } from './binary/module.ts';

const [USED, READ, WRITTEN] = [1, 2, 4];
/** An instruction that is not known here may do anything. */
const UNKNOWN = 8;

/** They give a pointer or an image that stands for a part of their operand. */
const PASSING = /AccessChain$|^(CopyObject|Select|Phi|Bitcast|Load|Image|SampledImage|ImageTexelPointer)$/;
const READING = /^(Load|AtomicLoad|CooperativeMatrixLoad\w+|Image(Read|Fetch|Sample\w+|\w*Gather))$/;
const WRITING = /^(Store|AtomicStore|CooperativeMatrixStore\w+|ImageWrite|CopyMemory\w*)$/;

export class Usage {
  /** Those that the entry point may call, and itself. */
  readonly functions = new Set<SpirvFunction>();
  readonly addresses = { areUsed: false, areWritten: false };
  prints = false;
  private readonly flags = new Map<number, number>();
  /** For each pointer or image, those that it may come from. */
  private readonly sources = new Map<number, number[]>();

  constructor(
    private readonly module: Module,
    entry: number,
  ) {
    this.functions.add(module.functions.get(entry) ?? invalid(`the entry point %${entry} is not a function`));
    for (const { definition, variables, blocks } of this.functions) {
      for (const variable of variables) this.visit(variable, definition);
      for (const { phis, body, exit } of blocks.values())
        for (const instruction of [...phis, ...body, exit]) this.visit(instruction, definition);
    }
    const changed = [...this.flags.keys()];
    for (const id of changed)
      for (const source of this.sources.get(id) ?? []) if (this.mark(source, this.flagsOf(id))) changed.push(source);
  }

  /** Undefined for a variable that the entry point does not use. */
  accessTo(variable: number, block = 0): Access | undefined {
    const { module } = this;
    const flags = this.flagsOf(variable);
    if (flags === 0) return undefined;
    const members = module.definitions.get(block)?.operands ?? [];
    const isReadOnly = (): boolean =>
      module.has(variable, DECORATION.nonWritable) ||
      (members.length > 0 && members.every((_, i) => module.has(block, DECORATION.nonWritable, i)));
    const isWritten = flags & WRITTEN || (flags & UNKNOWN && !isReadOnly());
    return !isWritten ? 'read' : flags & (READ | UNKNOWN) ? 'read-write' : 'write';
  }

  private flagsOf(id: number): number {
    return this.flags.get(id) ?? 0;
  }

  private mark(id: number, flags: number): boolean {
    const before = this.flagsOf(id);
    this.flags.set(id, before | flags);
    return (before | flags) !== before;
  }

  private touch(id: number | undefined, flags: number): void {
    if (id === undefined) return;
    this.mark(id, flags);
    if (this.module.storageOf(id) !== STORAGE.physical) return;
    this.addresses.areUsed = true;
    this.addresses.areWritten ||= flags !== READ;
  }

  private link(id: number, source: number | undefined): void {
    if (source !== undefined && !this.sources.get(id)?.push(source)) this.sources.set(id, [source]);
  }

  private visit(instruction: Instruction, owner: Instruction): void {
    const { module } = this;
    const { op, result } = instruction;
    const ids = idOperands(instruction);
    const [first = 0, second] = ids;
    for (const id of ids) {
      this.mark(id, USED);
      const callee = module.functions.get(id);
      if (callee) this.functions.add(callee);
    }
    if (op === 'FunctionCall') {
      module.functions.get(first)?.parameters.forEach((parameter, i) => this.link(parameter.result, ids[i + 1]));
      this.link(result, first);
    } else if (op === 'ReturnValue') this.link(owner.result, first);
    else if (PASSING.test(op) && module.isReference(result)) for (const id of ids) this.link(result, id);
    else if (READING.test(op)) for (const id of ids) this.touch(id, READ);
    else if (WRITING.test(op)) {
      this.touch(first, WRITTEN);
      if (op.startsWith('Copy')) this.touch(second, READ);
      // A pointer that is kept in a variable is not followed.
      else if (module.isReference(second ?? 0)) this.touch(second, UNKNOWN);
    } else if (op.startsWith('Atomic')) this.touch(first, READ | WRITTEN);
    else if (module.isPrintf(instruction)) this.prints = true;
    else if (op === 'ExtInst')
      this.touch(
        ids.find((id) => module.storageOf(id) !== undefined),
        WRITTEN,
      );
    else if (op === 'Unknown' || op === 'Variable') for (const id of ids) this.touch(id, UNKNOWN);
  }
}
