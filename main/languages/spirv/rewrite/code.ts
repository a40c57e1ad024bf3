/** What the rewrites ask of a module's instructions. */
import { isSameSpan, locate, type Span } from '../../../ir/source.ts';
import { CannotRewrite } from '../../rewriter.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { idOperands, operand, type Instruction } from '../binary/instruction.ts';
import type { Block, Module, SpirvFunction } from '../binary/module.ts';
import { isIdOperand } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';

const DERIVED = /^((InBounds)?AccessChain|CopyObject)$/;

export interface Touch {
  readonly instruction: Instruction;
  readonly pointer: number;
  readonly writes: boolean;
}

export interface Path {
  /** A variable, or else what the pointer cannot be followed past. */
  readonly root: Instruction;
  readonly indices: readonly number[];
}

export function instructionsOf({ phis, body, merge, exit }: Block): Instruction[] {
  return [...phis, ...body, ...(merge ? [merge] : []), exit];
}

export function codeOf({ blocks }: SpirvFunction): Instruction[] {
  return [...blocks.values()].flatMap(instructionsOf);
}

export function allCode(module: Module): Instruction[] {
  return [...module.functions.values()].flatMap(codeOf);
}

export function functionOf(module: Module, { position }: Instruction): SpirvFunction {
  return [...module.functions.values()].findLast(({ definition }) => definition.position < position) as SpirvFunction;
}

export function blockOf({ blocks }: SpirvFunction, at: Instruction): Block | undefined {
  return [...blocks.values()].find((block) => instructionsOf(block).includes(at));
}

/** From `first` up to `end`. */
export function between(module: Module, first: Instruction, end: Instruction): Instruction[] {
  return codeOf(functionOf(module, first)).filter(
    ({ position }) => position >= first.position && position < end.position,
  );
}

export function usersOf(module: Module, used: Instruction): Instruction[] {
  return codeOf(functionOf(module, used)).filter((user) => idOperands(user).includes(used.result));
}

/** With those of every function that they call. */
export function throughCalls(module: Module, instructions: readonly Instruction[]): Instruction[] {
  const all = new Set(instructions);
  for (const { op, operands } of all) {
    const callee = op === 'FunctionCall' && module.functions.get(operands[0] ?? 0);
    for (const inner of callee ? codeOf(callee) : []) all.add(inner);
  }
  return [...all];
}

/** The loads, stores and atomics with a site's span: several where a line updates its place, or a loop was unrolled. */
export function accessesAt({ module, text }: Reading, span: Span): Instruction[] {
  return allCode(module).filter((each) => {
    const own = /^(Load|Store|Atomic\w+)$/.test(each.op) && text.spanOf(each);
    return own && isSameSpan(own, span) && module.storageOf(operand(each, 0)) !== STORAGE.function;
  });
}

export function pathOf(module: Module, pointer: number): Path {
  const definition = module.definition(pointer);
  if (!DERIVED.test(definition.op)) return { root: definition, indices: [] };
  const { root, indices } = pathOf(module, operand(definition, 0));
  return { root, indices: [...indices, ...definition.operands.slice(1)] };
}

/** Also in the functions that they call, which may do anything with a pointer that they are given. */
export function touchesIn(module: Module, instructions: readonly Instruction[]): Touch[] {
  return throughCalls(module, instructions).flatMap((instruction) => {
    if (/AccessChain$|^(CopyObject|ArrayLength)$/.test(instruction.op)) return [];
    const pointers = idOperands(instruction).filter((id) => module.storageOf(id) !== undefined);
    return pointers.map((pointer) => ({ instruction, pointer, writes: !instruction.op.endsWith('Load') }));
  });
}

export function mayOverlap(module: Module, a: number, b: number): boolean {
  const [ours, theirs] = [pathOf(module, a), pathOf(module, b)];
  if (ours.root !== theirs.root) {
    const [space, other] = [a, b].map((id) => {
      const storage = module.storageOf(id);
      return storage === STORAGE.physical || storage === STORAGE.uniform ? STORAGE.storageBuffer : storage;
    });
    return space === other && space !== STORAGE.function && [ours, theirs].some(({ root }) => root.op !== 'Variable');
  }
  const constantAt = ({ indices }: Path, i: number): number | undefined => {
    const index = module.definitions.get(indices[i] ?? 0);
    return index?.op === 'Constant' ? index.operands[0] : undefined;
  };
  return ours.indices.every((_, i) => {
    const [own, other] = [constantAt(ours, i), constantAt(theirs, i)];
    return own === undefined || other === undefined || own === other;
  });
}

/** Whether it gives the same wherever it is repeated, as long as what it loads stays the same. */
export function isRepeatable(module: Module, instruction: Instruction): boolean {
  const { op, form } = instruction;
  if (op === 'ExtInst') return ![undefined, 'Modf', 'Frexp'].includes(module.glslOp(instruction));
  return op === 'Load' || (form === 'pure' && !/^(Variable|Undef|Spec)/.test(op));
}

/** Compilers may work an address out once for a load and again for a store. */
export function isSameValue(module: Module, a: number, b: number): boolean {
  if (a === b) return true;
  const [left, right] = [module.definition(a), module.definition(b)];
  const isAlike = left.op === right.op && left.type === right.type && left.operands.length === right.operands.length;
  const isSameOperand = (word: number, i: number): boolean =>
    left.op !== 'Constant' && isIdOperand(left.op, i)
      ? isSameValue(module, word, operand(right, i))
      : word === right.operands[i];
  return isAlike && isRepeatable(module, left) && left.operands.every(isSameOperand);
}

export function refuseAt({ text: { source } }: Reading, span: Span, why: string): never {
  const { line } = locate(source, span.start);
  throw new CannotRewrite(`\`${source.code.slice(span.start, span.end)}\` at line ${line} ${why}`);
}
