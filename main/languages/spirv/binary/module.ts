/**
 * A module's words as instructions, sorted into its sections. It is untrusted: nothing here is sized by a number that
 * it states, and what an id means is checked where it is used.
 */
import { formatBytes } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { DebugInfo } from './debug-info.ts';
import { BUILT_INS, capabilityName, DECORATION, GL_COMPUTE, MODE, STORAGE, type BuiltIn } from './enumerants.ts';
import { invalid, nameOfOp, operand, refuse, stringOperand, type Instruction } from './instruction.ts';
import { GLSL_OPS, OPCODES, type Form, type GlslOp, type Op } from './opcodes.ts';

const MAGIC = 0x07230203;
export const HEADER_WORDS = 5;
export const BOUND_WORD = 3;
/** A group gives each of its decorations to each of its targets. */
const MOST_GROUP_DECORATIONS = 64;

const EXITS: ReadonlySet<Op> = new Set<Op>([
  ...(['Branch', 'BranchConditional', 'Switch', 'Return', 'ReturnValue', 'Unreachable', 'Kill'] as const),
  ...(['TerminateInvocation', 'IgnoreIntersectionKHR', 'TerminateRayKHR', 'EmitMeshTasksEXT'] as const),
]);
const IGNORED: ReadonlySet<Op> = new Set<Op>(['Nop', 'AssumeTrueKHR', 'DecorateString', 'MemberDecorateString']);

export interface Block {
  readonly label: Instruction;
  readonly phis: Instruction[];
  readonly body: Instruction[];
  merge: Instruction | null;
  exit: Instruction;
}

export interface SpirvFunction {
  readonly definition: Instruction;
  readonly parameters: Instruction[];
  readonly variables: Instruction[];
  /** By label. The first is where it starts. */
  readonly blocks: Map<number, Block>;
}

export interface EntryPoint {
  readonly name: string;
  readonly function: number;
}

export function isSpirv(bytes: Uint8Array): boolean {
  if (bytes.length < 4) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset, 4);
  return view.getUint32(0, true) === MAGIC || view.getUint32(0, false) === MAGIC;
}

export function wordsOf(bytes: Uint8Array): Uint32Array {
  if (bytes.length > LIMITS.moduleBytes) refuse(`A SPIR-V module of over ${formatBytes(LIMITS.moduleBytes)}`);
  if (bytes.length % 4 !== 0) invalid(`its ${bytes.length} bytes are not whole words`);
  if (bytes.length < 4 * HEADER_WORDS) invalid('it ends within its header');
  const words = new Uint32Array(new Uint8Array(bytes).buffer);
  if (words[0] !== MAGIC) Buffer.from(words.buffer).swap32();
  return words;
}

export class Module {
  readonly debug = new DebugInfo((id) => this.definitions.get(id)?.operands[0] ?? 0);
  /** Its capabilities and its extensions. */
  readonly needs = new Set<string>();
  /** Those for compute. */
  readonly entryPoints: EntryPoint[] = [];
  /** By entry point, the execution mode that gives its workgroup size. A constant that is decorated so overrides it. */
  readonly sizeModes = new Map<number, Instruction>();
  sizeConstant: Instruction | null = null;
  /** The entry points that round floats toward zero. */
  readonly truncating = new Set<number>();
  /** Types, constants and variables. */
  readonly globals: Instruction[] = [];
  readonly functions = new Map<number, SpirvFunction>();
  readonly definitions = new Map<number, Instruction>();
  /** Every id is below it. */
  readonly bound: number;
  memoryModel = 0;
  private readonly instructionSets = new Map<number, string>();
  /** By id, or by `${struct} ${member}`. Each has its first operand. */
  private readonly decorations = new Map<number | string, Map<number, number>>();
  private function: SpirvFunction | null = null;
  private block: Block | null = null;

  /** @throws Rejection */
  constructor(bytes: Uint8Array) {
    const words = wordsOf(bytes);
    this.bound = words[BOUND_WORD] as number;
    for (let position = HEADER_WORDS, length: number; position < words.length; position += length) {
      length = (words[position] as number) >>> 16;
      if (length === 0) invalid(`the instruction at word ${position} has no length`);
      if (position + length > words.length) invalid(`it ends within the instruction at word ${position}`);
      this.add(this.decode(words, position, position + length));
    }
    if (this.function) invalid('it ends within a function');
  }

  definition(id: number): Instruction {
    return this.definitions.get(id) ?? invalid(`%${id} is used and never defined`);
  }

  /** An operand's, which has to come before the instruction. That leaves no cycles. */
  earlier(user: Instruction, index: number): Instruction {
    const definition = this.definition(operand(user, index));
    if (definition.position >= user.position) invalid(`%${definition.result} is used before it is defined`);
    return definition;
  }

  /** Its first operand, or 0 if it has none. */
  decoration(id: number, decoration: number, member?: number): number | undefined {
    return this.decorations.get(member === undefined ? id : `${id} ${member}`)?.get(decoration);
  }

  has(id: number, decoration: number, member?: number): boolean {
    return this.decoration(id, decoration, member) !== undefined;
  }

  /** What is volatile is coherent too. */
  isCoherent(id: number, member?: number): boolean {
    return this.has(id, DECORATION.coherent, member) || this.has(id, DECORATION.volatile, member);
  }

  builtIn(id: number): BuiltIn | undefined {
    return (BUILT_INS as Record<number, BuiltIn>)[this.decoration(id, DECORATION.builtIn) ?? -1];
  }

  /** The instruction that declares a value's type. */
  typeOf(id: number): Instruction | undefined {
    return this.definitions.get(this.definitions.get(id)?.type ?? 0);
  }

  pointeeOf(id: number): Instruction | undefined {
    return this.definitions.get(this.typeOf(id)?.operands[1] ?? 0);
  }

  /** Of a pointer. */
  storageOf(id: number): number | undefined {
    const type = this.typeOf(id);
    return type?.op === 'TypePointer' || type?.op === 'TypeUntypedPointerKHR' ? type.operands[0] : undefined;
  }

  /** Whether a value only stands for a variable or a part of one: a pointer without an address, an image or a sampler. */
  isReference(id: number): boolean {
    const { op, operands } = this.typeOf(id) ?? {};
    if (op === 'TypePointer') return operands?.[0] !== STORAGE.physical;
    return op === 'TypeImage' || op === 'TypeSampler' || op === 'TypeSampledImage';
  }

  instructionSet(instruction: Instruction): string {
    return this.instructionSets.get(operand(instruction, 0)) ?? invalid('an extended instruction is of no set');
  }

  glslOp(instruction: Instruction): GlslOp | undefined {
    const isGlsl = instruction.op === 'ExtInst' && this.instructionSet(instruction) === 'GLSL.std.450';
    return isGlsl ? GLSL_OPS[operand(instruction, 1)] : undefined;
  }

  /** Its operands after the set and the instruction's number are the format, which is a string, and the values. */
  isPrintf(instruction: Instruction): boolean {
    return instruction.op === 'ExtInst' && this.instructionSet(instruction) === 'NonSemantic.DebugPrintf';
  }

  private decode(words: Uint32Array, position: number, end: number): Instruction {
    const opcode = (words[position] as number) & 0xffff;
    const { op = 'Unknown', form = this.formOfUnknown(words.subarray(position + 1, end)) } = OPCODES.get(opcode) ?? {};
    const first = position + (form === 'bare' ? 1 : form === 'untyped' ? 2 : 3);
    if (first > end) invalid(`the ${nameOfOp({ op, opcode })} at word ${position} has too few operands`);
    const operands: number[] = [];
    for (let at = first; at < end; at++) operands.push(words[at] as number);
    const type = first === position + 3 ? (words[position + 1] as number) : 0;
    const result = form === 'bare' ? 0 : (words[first - 1] as number);
    if (form !== 'bare' && result === 0) invalid(`the ${nameOfOp({ op, opcode })} at word ${position} has no id`);
    return { op, opcode, form, type, result, operands, position, from: this.debug.line };
  }

  /** A module with an extension that is not known here is still reflected and listed. */
  private formOfUnknown([first = 0, second = 0]: Uint32Array): Form {
    const isNew = (id: number): boolean => id !== 0 && !this.definitions.has(id);
    if (this.definitions.get(first)?.form === 'untyped' && isNew(second)) return 'acting';
    return !this.function && this.globals.length > 0 && isNew(first) ? 'untyped' : 'bare';
  }

  private add(instruction: Instruction): void {
    const { op, result } = instruction;
    if (this.definitions.has(result)) invalid(`%${result} is defined twice`);
    if (result) this.definitions.set(result, instruction);
    if (IGNORED.has(op) || this.debug.take(instruction)) return;
    if (op === 'ExtInst' || op === 'ExtInstWithForwardRefsKHR') {
      const set = this.instructionSet(instruction);
      if (/^(NonSemantic\.Shader|OpenCL)\.DebugInfo/.test(set)) return this.debug.takeExtended(instruction);
      if (set.startsWith('NonSemantic.') && !(this.block && this.isPrintf(instruction))) return;
    }
    if (this.function) this.addToFunction(this.function, instruction);
    else this.addToModule(instruction);
  }

  private decorationsOf(target: number | string): Map<number, number> {
    const decorations = this.decorations.get(target) ?? new Map<number, number>();
    this.decorations.set(target, decorations);
    return decorations;
  }

  private addToModule(instruction: Instruction): void {
    const { op, result, operands } = instruction;
    const at = (index: number): number => operand(instruction, index);
    switch (op) {
      case 'Capability':
        return void this.needs.add(capabilityName(at(0)));
      case 'Extension':
        return void this.needs.add(stringOperand(instruction, 0));
      case 'ExtInstImport':
        return void this.instructionSets.set(result, stringOperand(instruction, 0));
      case 'MemoryModel':
        return void (this.memoryModel = at(1));
      case 'EntryPoint':
        if (at(0) === GL_COMPUTE) this.entryPoints.push({ function: at(1), name: stringOperand(instruction, 2) });
        return;
      case 'ExecutionMode':
      case 'ExecutionModeId':
        if (at(1) === MODE.localSize || at(1) === MODE.localSizeId) this.sizeModes.set(at(0), instruction);
        else if (at(1) === MODE.roundTowardZero) this.truncating.add(at(0));
        return;
      case 'Decorate':
      case 'DecorateId':
        return void this.decorationsOf(at(0)).set(at(1), operands[2] ?? 0);
      case 'MemberDecorate':
        return void this.decorationsOf(`${at(0)} ${at(1)}`).set(at(2), operands[3] ?? 0);
      case 'GroupDecorate':
      case 'GroupMemberDecorate': {
        const group = [...this.decorationsOf(at(0))];
        if (group.length > MOST_GROUP_DECORATIONS) invalid('a group has too many decorations');
        for (let i = 1; i < operands.length; i += op === 'GroupDecorate' ? 1 : 2) {
          const target = this.decorationsOf(op === 'GroupDecorate' ? at(i) : `${at(i)} ${at(i + 1)}`);
          for (const [decoration, value] of group) target.set(decoration, value);
        }
        return;
      }
      case 'Function':
        this.function = { definition: instruction, parameters: [], variables: [], blocks: new Map() };
        return void this.functions.set(result, this.function);
      default:
        if (result && op !== 'DecorationGroup') this.globals.push(instruction);
        if (op.endsWith('ConstantComposite') && this.builtIn(result) === 'gl_WorkGroupSize')
          this.sizeConstant = instruction;
    }
  }

  private addToFunction({ parameters, variables, blocks }: SpirvFunction, instruction: Instruction): void {
    const { op, result, position } = instruction;
    const { block } = this;
    const misplaced = (): never => invalid(`the ${nameOfOp(instruction)} at word ${position} is out of place`);
    if (!block) {
      if (op === 'FunctionEnd') this.function = this.debug.line = null;
      else if (op === 'FunctionParameter' && blocks.size === 0) parameters.push(instruction);
      else if (op !== 'Label') misplaced();
      else
        blocks.set(result, (this.block = { label: instruction, phis: [], body: [], merge: null, exit: instruction }));
    } else if (instruction.form === 'untyped' || /^Function(End|Parameter)?$/.test(op)) misplaced();
    else if (op === 'Phi') block.phis.push(instruction);
    else if (op === 'Variable') variables.push(instruction);
    else if (op === 'LoopMerge' || op === 'SelectionMerge') block.merge = instruction;
    else if (!EXITS.has(op)) block.body.push(instruction);
    else [block.exit, this.block] = [instruction, null];
  }
}
