/** Barriers and atomics, and which other accesses they can hand from one workgroup to another. */
import type { Expression, Ordering, Reference, Update } from '../../../ir/ir.ts';
import { VOID } from '../../../ir/types.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import { invalid, operand, type Instruction } from '../binary/instruction.ts';
import { acquiredBy, MAKE_AVAILABLE, MAKE_VISIBLE, releasedBy, threadScope } from '../binary/memory-semantics.ts';
import type { Module } from '../binary/module.ts';
import type { Op } from '../binary/opcodes.ts';
import type { Usage } from '../usage.ts';
import type { Constants } from './constants.ts';
import { mismatch, type Kind, type Nodes } from './nodes.ts';
import { pairType } from './operations.ts';

/** Without a kind, it takes any number as it is. */
const ATOMICS: Readonly<Partial<Record<Op, readonly [operation: 'load' | 'store' | Update, kind?: Kind]>>> = {
  AtomicLoad: ['load'],
  AtomicStore: ['store'],
  AtomicExchange: ['exchange'],
  AtomicCompareExchange: ['compare', 'int'],
  AtomicCompareExchangeWeak: ['compare', 'int'],
  AtomicIIncrement: ['+', 'int'],
  AtomicIDecrement: ['-', 'int'],
  AtomicIAdd: ['+', 'int'],
  AtomicISub: ['-', 'int'],
  AtomicSMin: ['min', 'sint'],
  AtomicUMin: ['min', 'uint'],
  AtomicSMax: ['max', 'sint'],
  AtomicUMax: ['max', 'uint'],
  AtomicAnd: ['&', 'int'],
  AtomicOr: ['|', 'int'],
  AtomicXor: ['^', 'int'],
  AtomicFAddEXT: ['+', 'float'],
  AtomicFMinEXT: ['min', 'float'],
  AtomicFMaxEXT: ['max', 'float'],
};

/** Where an access has its mask of operands, and the bits there that make it available or visible, and not private. */
const MASKS: Readonly<Partial<Record<Op, readonly [index: number, scoped: number, shared: number]>>> = {
  Load: [1, 0x10, 0x20],
  Store: [2, 0x8, 0x20],
  ImageRead: [2, 0x200, 0x400],
  ImageWrite: [3, 0x100, 0x400],
};

function semanticsIndex({ op }: Instruction): number | undefined {
  return op === 'MemoryBarrier' ? 1 : op === 'ControlBarrier' || op.startsWith('Atomic') ? 2 : undefined;
}

export class Synchronization {
  /** Those of all its barriers and atomics together. */
  private semantics: number | undefined;

  constructor(
    private readonly module: Module,
    private readonly usage: Usage,
    private readonly constants: Constants,
  ) {}

  /** `name` is what the text calls it. */
  barrier(n: Nodes, instruction: Instruction, name: string): Expression {
    const waitsFor = instruction.op === 'ControlBarrier' ? threadScope(this.integer(instruction, 0)) : null;
    if (waitsFor === 'device') invalid('a barrier waits for the whole device');
    return n.node({ kind: 'barrier', type: VOID, semantics: { name, waitsFor, ...this.ordering(instruction) } });
  }

  /** `values` are the operands after the semantics. */
  atomic(n: Nodes, instruction: Instruction, reference: Reference, values: readonly Expression[]): Expression {
    const { op } = instruction;
    const [operation, kind] = ATOMICS[op] ?? mismatch();
    const { type: held, space } = reference;
    if (held.kind !== 'scalar' || held.isBool) mismatch();
    if (space !== 'storage' && space !== 'workgroup') invalid('an atomic is on memory that threads cannot share');
    const given =
      operation === 'compare' ? values.slice(1).reverse() : /crement$/.test(op) ? [n.number(held, 1)] : values;
    if (given.length !== (operation === 'compare' ? 2 : Number(operation !== 'load'))) mismatch();
    const args = given.map((value) => (kind ? n.read(n.as(value, held), kind) : n.as(value, held)));
    const old = (args[0]?.type ?? held) as typeof held;
    const type = operation === 'store' ? VOID : operation === 'compare' ? pairType(old, n.types.scalar('bool')) : old;
    const atomic = n.node({ kind: 'atomic', operation, reference, args, type, ordering: this.ordering(instruction) });
    return operation === 'compare' ? n.part(atomic, 0) : atomic;
  }

  /** Under Vulkan's memory model each access says so itself, where GLSL's has a decoration. */
  isCoherent(instruction: Instruction): boolean {
    const { op, operands } = instruction;
    const [index, scoped, shared] = (this.module.memoryModel === VULKAN_MEMORY_MODEL && MASKS[op]) || [0, 0, 0];
    const mask = operands[index] ?? 0;
    if (!(mask & shared)) return false;
    if (mask & scoped && threadScope(this.integer(instruction, operands.length - 1)) === 'device') return true;
    return (this.allSemantics() & (op === 'Load' || op === 'ImageRead' ? MAKE_VISIBLE : MAKE_AVAILABLE)) !== 0;
  }

  private integer(instruction: Instruction, index: number): number {
    return this.constants.integer(operand(instruction, index));
  }

  private ordering(instruction: Instruction): Ordering {
    const index = semanticsIndex(instruction) as number;
    const scope = threadScope(this.integer(instruction, index - 1));
    const semantics = scope ? this.integer(instruction, index) : 0;
    return { scope: scope ?? 'subgroup', releases: releasedBy(semantics), acquires: acquiredBy(semantics) };
  }

  private allSemantics(): number {
    if (this.semantics !== undefined) return this.semantics;
    let all = 0;
    for (const { blocks } of this.usage.functions) {
      for (const instruction of [...blocks.values()].flatMap(({ body }) => body)) {
        const index = semanticsIndex(instruction);
        if (index && this.ordering(instruction).scope === 'device') all |= this.integer(instruction, index);
      }
    }
    return (this.semantics = all);
  }
}
