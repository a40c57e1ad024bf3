/** Adds instructions to a module and takes some out, and makes the same change to the source that it carries. */
import { CannotRewrite } from '../../rewriter.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { idOperands, type Instruction } from '../binary/instruction.ts';
import type { Module, SpirvFunction } from '../binary/module.ts';
import { isIdOperand, type Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { assemble, stringWords, type Added, type Patch } from './assemble.ts';
import { allCode, blockOf, functionOf, isRepeatable } from './code.ts';
import { SourceLines, type Line } from './source-lines.ts';

/** Adds instructions, one after another, before one that the module has. */
export class Cursor {
  constructor(
    private readonly patcher: Patcher,
    private readonly anchor: Instruction,
    private readonly line: Line | undefined,
  ) {}

  /** For one that has no type. */
  add(op: Op, ...operands: number[]): void {
    this.patcher.addBefore(this.anchor, { op, operands, line: this.line });
  }

  /** Gives its id. */
  value(op: Op, type: number, operands: readonly number[], result = this.patcher.freshId()): number {
    this.add(op, type, result, ...operands);
    return result;
  }

  copy({ op, type, result, operands }: Instruction, operandFor: (id: number) => number = (id) => id): number {
    const own = operands.map((word, i) => (isIdOperand(op, i) ? operandFor(word) : word));
    const copy = this.value(op, type, own);
    this.patcher.copies.push([result, copy]);
    return copy;
  }

  /** Starts a branch that only threads with this condition take. Gives the label at which all meet again. */
  open(condition: number, isNegated = false): number {
    const [inside, merge] = [this.patcher.freshId(), this.patcher.freshId()];
    this.add('SelectionMerge', merge, 0);
    this.add('BranchConditional', condition, ...(isNegated ? [merge, inside] : [inside, merge]));
    this.label(inside);
    return merge;
  }

  close(merge: number): void {
    this.add('Branch', merge);
    this.label(merge);
  }

  label(id: number): void {
    this.patcher.splitBefore(this.anchor, id);
    this.add('Label', id);
  }
}

export class Patcher implements Patch {
  readonly module: Module;
  /** Null for a module that carries none. */
  readonly source: SourceLines | null;
  readonly added = new Map<Instruction, Added[]>();
  readonly removed = new Set<Instruction>();
  readonly names: Added[] = [];
  readonly copies: [original: number, copy: number][] = [];
  readonly lastLabels = new Map<number, { readonly id: number; readonly position: number }>();
  private readonly declared = new Map<string, number>();
  private bound: number;

  constructor(
    private readonly bytes: Uint8Array,
    readonly reading: Reading,
  ) {
    this.module = reading.module;
    this.source = reading.hasSource ? new SourceLines(reading.text.source) : null;
    this.bound = this.module.bound;
  }

  freshId(): number {
    return this.bound++;
  }

  /** What it adds belongs to that line of the source, or else to the anchor's. */
  before(anchor: Instruction, line?: Line): Cursor {
    return new Cursor(this, anchor, line);
  }

  addBefore(anchor: Instruction, instruction: Added): void {
    if (!this.added.get(anchor)?.push(instruction)) this.added.set(anchor, [instruction]);
  }

  /** Takes it out, and with it what only it needed. Gives a cursor for what takes its place. */
  replace(instruction: Instruction): Cursor {
    this.removed.add(instruction);
    return this.before(instruction);
  }

  splitBefore(anchor: Instruction, id: number): void {
    const { label, merge } = blockOf(functionOf(this.module, anchor), anchor) ?? {};
    if (!label || merge?.op === 'LoopMerge') throw new CannotRewrite("a branch would be needed in a loop's header");
    const { position } = anchor;
    if (position >= (this.lastLabels.get(label.result)?.position ?? 0))
      this.lastLabels.set(label.result, { id, position });
  }

  /** The module's own, if it has it. */
  type(op: Op, ...operands: number[]): number {
    const own = this.module.globals.find((each) => each.op === op && each.operands.join() === operands.join());
    return own?.result ?? this.declare(op, [], operands);
  }

  uint(): number {
    return this.type('TypeInt', 32, 0);
  }

  constant(value: number): number {
    return this.declare('Constant', [this.uint()], [value]);
  }

  zero(type: Instruction): number {
    const isWord = type.op !== 'TypeVector' && (type.operands[0] ?? 0) <= 32;
    return this.declare(isWord ? 'Constant' : 'ConstantNull', [type.result], isWord ? [0] : []);
  }

  variable({ blocks, variables }: SpirvFunction, type: Instruction, name?: string): number {
    const [{ body, merge, exit }] = [...blocks.values()] as [NonNullable<ReturnType<typeof blockOf>>];
    const first = variables[0] ?? body[0] ?? merge ?? exit;
    const id = this.freshId();
    const operands = [this.type('TypePointer', STORAGE.function, type.result), id, STORAGE.function];
    this.added.set(first, [{ op: 'Variable', operands }, ...(this.added.get(first) ?? [])]);
    if (name) this.names.push({ op: 'Name', operands: [id, ...stringWords(Buffer.from(name))] });
    return id;
  }

  finish(): Uint8Array {
    this.removeUnused();
    return assemble(this.bytes, this);
  }

  private declare(op: Op, type: readonly number[], operands: readonly number[]): number {
    const key = `${op} ${type.join()} ${operands.join()}`;
    let id = this.declared.get(key);
    if (id !== undefined) return id;
    this.declared.set(key, (id = this.freshId()));
    const [{ definition }] = [...this.module.functions.values()] as [SpirvFunction];
    this.addBefore(definition, { op, operands: [...type, id, ...operands] });
    return id;
  }

  private removeUnused(): void {
    const { module, removed } = this;
    const code = new Set(allCode(module));
    const uses = new Map<number, number>();
    const count = (id: number, change: number): number => uses.set(id, (uses.get(id) ?? 0) + change).get(id) ?? 0;
    for (const each of code) for (const id of idOperands(each)) count(id, 1);
    for (const { operands } of [...this.added.values()].flat()) for (const word of operands) count(word, 1);
    for (const gone of removed) {
      for (const id of idOperands(gone)) {
        const definition = module.definition(id);
        if (count(id, -1) === 0 && code.has(definition) && isRepeatable(module, definition)) removed.add(definition);
      }
    }
  }
}
