/** The names, files and lines that a module carries, in core instructions or in NonSemantic.Shader.DebugInfo. */
import { SOURCE_LANGUAGES } from './enumerants.ts';
import { operand, stringBytes, stringOperand, type Instruction, type SourceLine } from './instruction.ts';

const DEBUG = {
  compilationUnit: 1,
  globalVariable: 18,
  declare: 28,
  value: 29,
  source: 35,
  sourceContinued: 102,
  line: 103,
} as const;

const LONGEST_NAME = 1024;

export class DebugInfo {
  readonly names = new Map<number, string>();
  /** By `${struct} ${member}`. */
  readonly memberNames = new Map<string, string>();
  /** By the id of the file's name. A character may be split between two parts. */
  readonly texts = new Map<number, Buffer[]>();
  language: string | null = null;
  /** The last that was given. It outlasts its block, since it is the best there is for what follows. */
  line: SourceLine | null = null;
  private readonly strings = new Map<number, Buffer>();
  private readonly nodes = new Map<number, Instruction>();
  private continued: Buffer[] = [];

  constructor(private readonly constantAt: (id: number) => number) {}

  /** A name, so only its start. */
  string(id: number): string {
    return this.bytes(id).toString('utf8', 0, LONGEST_NAME);
  }

  /** Gives whether the instruction is one of those that only inform a debugger. */
  take(instruction: Instruction): boolean {
    const at = (index: number): number => operand(instruction, index);
    switch (instruction.op) {
      case 'String':
        this.strings.set(instruction.result, stringBytes(instruction, 0));
        return true;
      case 'Name':
        this.names.set(at(0), stringOperand(instruction, 1));
        return true;
      case 'MemberName':
        this.memberNames.set(`${at(0)} ${at(1)}`, stringOperand(instruction, 2));
        return true;
      case 'Source':
        this.language ??= SOURCE_LANGUAGES[at(0)] ?? null;
        if (instruction.operands.length > 3) this.addText(at(2), stringBytes(instruction, 3));
        return true;
      case 'SourceContinued':
        this.continued.push(stringBytes(instruction, 0));
        return true;
      case 'Line':
        this.line = { file: at(0), line: at(1), column: at(2) };
        return true;
      default:
        return ['NoLine', 'SourceExtension', 'ModuleProcessed'].includes(instruction.op);
    }
  }

  /** An instruction of the extended set, where numbers are given as the ids of constants. */
  takeExtended(instruction: Instruction): void {
    const [, kind, first = 0, second = 0, , fourth = 0] = instruction.operands;
    this.nodes.set(instruction.result, instruction);
    const firstOf = (node: number): number => this.nodes.get(node)?.operands[2] ?? 0;
    const name = (id: number, string: number): void => {
      if (!this.names.has(id) && this.strings.has(string)) this.names.set(id, this.string(string));
    };
    if (kind === DEBUG.source && second) this.addText(first, this.bytes(second));
    else if (kind === DEBUG.sourceContinued) this.continued.push(this.bytes(first));
    else if (kind === DEBUG.compilationUnit) this.language ??= SOURCE_LANGUAGES[this.constantAt(fourth)] ?? null;
    else if (kind === DEBUG.line)
      this.line = { file: firstOf(first), line: this.constantAt(second), column: this.constantAt(fourth) };
    else if (kind === DEBUG.globalVariable) name(instruction.operands[9] ?? 0, first);
    // With indices, it is the value of a part of the variable.
    else if ((kind === DEBUG.declare || kind === DEBUG.value) && instruction.operands.length === 5)
      name(second, firstOf(first));
  }

  /** Whether it is an instruction of the extended set. */
  holds(instruction: Instruction): boolean {
    return this.nodes.get(instruction.result) === instruction;
  }

  isLine(instruction: Instruction): boolean {
    return this.holds(instruction) && instruction.operands[1] === DEBUG.line;
  }

  private addText(file: number, text: Buffer): void {
    this.continued = [text];
    if (text.length > 0 && !this.texts.has(file)) this.texts.set(file, this.continued);
  }

  bytes(id: number): Buffer {
    return this.strings.get(id) ?? Buffer.alloc(0);
  }
}
