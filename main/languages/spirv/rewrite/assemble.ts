/** The words of a module with a patch in it. */
import type { Instruction } from '../binary/instruction.ts';
import { BOUND_WORD, HEADER_WORDS, wordsOf } from '../binary/module.ts';
import { OPCODES, type Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { CHANGED_FILE } from '../text/embedded-files.ts';
import { allCode } from './code.ts';
import type { Line, SourceLines } from './source-lines.ts';

/** An instruction may have 65,535 words. */
const LONGEST_TEXT_BYTES = 2 ** 17;
const NUMBERS = new Map(Array.from(OPCODES, ([opcode, { op }]) => [op, opcode]));
const BEFORE_NAMES = /^(Capability|Extension|ExtInstImport|MemoryModel|EntryPoint|ExecutionMode\w*|String|Source\w*)$/;

export interface Added {
  readonly op: Op;
  /** They start with its type and its result, if it has them. */
  readonly operands: readonly number[];
  readonly line?: Line;
}

export interface Patch {
  readonly reading: Reading;
  readonly source: SourceLines | null;
  /** By the instruction that they go before. */
  readonly added: ReadonlyMap<Instruction, readonly Added[]>;
  readonly removed: ReadonlySet<Instruction>;
  readonly names: readonly Added[];
  /** A copy gets its original's decorations. */
  readonly copies: readonly (readonly [original: number, copy: number])[];
  /** For each block that was cut in pieces, the piece that now leaves it. */
  readonly lastLabels: ReadonlyMap<number, { readonly id: number }>;
  freshId(): number;
}

export function stringWords(text: Buffer): number[] {
  const words = new Uint32Array(1 + (text.length >> 2));
  Buffer.from(words.buffer).set(text);
  return [...words];
}

/** A file that stands in for those that the module was compiled from. */
function changedFile(id: number, text: string): Added[] {
  const bytes = Buffer.from(text);
  const parts = Array.from({ length: Math.ceil(bytes.length / LONGEST_TEXT_BYTES) }, (_, i): Added => {
    const part = stringWords(bytes.subarray(i * LONGEST_TEXT_BYTES, (i + 1) * LONGEST_TEXT_BYTES));
    return i === 0 ? { op: 'Source', operands: [0, 0, id, ...part] } : { op: 'SourceContinued', operands: part };
  });
  return [{ op: 'String', operands: [id, ...stringWords(Buffer.from(CHANGED_FILE))] }, ...parts];
}

class Assembler {
  readonly words: number[] = [];
  private readonly known: ReadonlyMap<number, Instruction>;
  /** The ids that nothing defines any more. */
  private readonly gone = new Set<number>();
  private readonly changed: ReturnType<SourceLines['finish']> | undefined;
  private readonly file: number;
  private line = 0;
  private lastOp: Op = 'Nop';
  private hasNames = false;
  private isInEarlierChange = false;

  constructor(private readonly patch: Patch) {
    const { module } = patch.reading;
    const known = [...module.definitions.values(), ...allCode(module)];
    this.known = new Map(known.map((instruction) => [instruction.position, instruction]));
    for (const { result } of patch.removed) this.gone.add(result);
    for (const { op, operands } of [...patch.added.values()].flat())
      if (op === 'Load' || op.startsWith('Atomic')) this.gone.delete(operands[1] ?? 0);
    this.gone.delete(0);
    this.changed = patch.source?.finish();
    this.file = patch.freshId();
  }

  take(position: number, opcode: number, operands: readonly number[]): void {
    const { patch, changed } = this;
    const op = OPCODES.get(opcode)?.op ?? 'Unknown';
    if (!this.hasNames && !BEFORE_NAMES.test(op)) {
      this.hasNames = true;
      for (const each of [...(changed ? changedFile(this.file, changed.text) : []), ...patch.names]) this.add(each);
    }
    const instruction = this.known.get(position);
    const line = patch.source?.numbered(patch.reading.files?.lineOf(instruction?.from ?? null));
    for (const each of (instruction && patch.added.get(instruction)) ?? []) {
      if (each.op !== 'Label') this.moveTo(each.line ?? line);
      this.add(each);
    }
    for (const [original, copy] of op === 'Decorate' ? patch.copies : [])
      if (original === operands[0]) this.add({ op, operands: [copy, ...operands.slice(1)] });
    if (this.isDropped(op, operands, instruction)) return;
    if (instruction?.from && op !== 'Label') this.moveTo(line);
    const own = (word: number, i: number): number => (i > 2 && i % 2 === 1 && patch.lastLabels.get(word)?.id) || word;
    this.add({ op, operands: op === 'Phi' ? operands.map(own) : operands }, opcode);
  }

  private isDropped(op: Op, operands: readonly number[], instruction: Instruction | undefined): boolean {
    const { module } = this.patch.reading;
    if (op !== 'SourceContinued')
      this.isInEarlierChange = op === 'Source' && module.debug.string(operands[2] ?? 0) === CHANGED_FILE;
    if (this.isInEarlierChange || (instruction && this.patch.removed.has(instruction))) return true;
    if (op === 'Line' || op === 'NoLine' || (instruction && module.debug.isLine(instruction))) return !!this.changed;
    if (instruction && module.debug.holds(instruction)) return operands.slice(4).some((id) => this.gone.has(id));
    return /^(Name|Decorate\w*)$/.test(op) && this.gone.has(operands[0] ?? 0);
  }

  /** Nothing may come between a merge instruction and its branch. */
  private moveTo(line: Line | undefined): void {
    const number = this.changed?.numbers.get(line) ?? 0;
    if (number === this.line || this.lastOp.endsWith('Merge')) return;
    this.add({ op: 'Line', operands: [this.file, (this.line = number), 0] });
  }

  private add({ op, operands }: Added, opcode = NUMBERS.get(op) ?? 0): void {
    this.lastOp = op;
    this.words.push(((operands.length + 1) << 16) | opcode);
    for (const word of operands) this.words.push(word);
  }
}

export function assemble(bytes: Uint8Array, patch: Patch): Uint8Array {
  const words = wordsOf(bytes);
  const assembler = new Assembler(patch);
  assembler.words.push(...words.subarray(0, HEADER_WORDS));
  for (let at = HEADER_WORDS, length: number; at < words.length; at += length) {
    length = (words[at] as number) >>> 16;
    assembler.take(at, (words[at] as number) & 0xffff, [...words.subarray(at + 1, at + length)]);
  }
  assembler.words[BOUND_WORD] = patch.freshId();
  return new Uint8Array(Uint32Array.from(assembler.words).buffer);
}
