/** Writes a listing's text, expression by expression, and keeps where each instruction went. */
import { formatBytes } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { formatScalar } from '../../../../shared/scalars.ts';
import { bitsOf, kindOf, type AnyScalar } from '../../../ir/scalars.ts';
import type { Span } from '../../../ir/source.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { operand, refuse, type Instruction } from '../binary/instruction.ts';
import { isPath, type Folding } from '../outline/folding.ts';
import type { Test } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { fromBits, literalBits } from '../semantics/constants.ts';
import { scalarName } from '../dialect.ts';
import { BINDING, callOf, INFIXES, OPPOSITES, PREFIXES, signOf } from './spelling.ts';
import { scalarIn } from '../type-names.ts';

const COMPONENTS = 'xyzw';

export function literalText(scalar: AnyScalar, bits: bigint): string {
  const value = fromBits(scalar, bits);
  if (scalar === 'bool' || typeof value === 'boolean') return String(value);
  const isMask = kindOf(scalar) === 'uint' && value > 0xffff && /000|fff|(..)\1/.test(value.toString(16));
  if (isMask) return `0x${value.toString(16)}`;
  const text = formatScalar(value, scalar);
  return kindOf(scalar) === 'float' && /^-?\d+$/.test(text) ? `${text}.0` : text;
}

export class ExpressionWriter {
  readonly spans = new Map<unknown, Span>();
  protected readonly parts: string[] = [];
  protected length = 0;
  /** Of the function being written. */
  protected folding: Folding | null = null;
  /** The block of the variable that was last written, if its only member goes by the variable's name. */
  private unwrapped: Instruction | null = null;

  constructor(protected readonly reading: Reading) {}

  protected write(text: string): void {
    if (this.length + text.length > LIMITS.moduleBytes) refuse(`A listing of over ${formatBytes(LIMITS.moduleBytes)}`);
    this.parts.push(text);
    this.length += text.length;
  }

  protected mark(key: unknown, work: () => void): void {
    const start = this.length;
    work();
    this.spans.set(key, { start, end: this.length });
  }

  protected list<T>(items: readonly T[], each: (item: T, index: number) => void): void {
    items.forEach((item, i) => {
      if (i > 0) this.write(', ');
      each(item, i);
    });
  }

  /** With a name between its two parts, if one is given. */
  protected typeText(type: Instruction, name?: string): string {
    const [before, after] = this.reading.typeNames.around(type, (id) => this.scalarText(id));
    return name === undefined ? before + after : `${before} ${name}${after}`;
  }

  /** `binding` is how tightly what is around it binds. */
  protected value(id: number, binding = 0): void {
    const { module } = this.reading;
    const inline = this.folding?.inline(id);
    const definition = module.definition(id);
    const isVector = definition.op === 'ConstantComposite' && module.typeOf(id)?.op === 'TypeVector';
    if (inline) this.expression(inline, binding);
    else if (definition.op === 'ConstantNull') this.write(`${this.typeText(module.definition(definition.type))}(0)`);
    else if (!isVector) this.write(this.scalarText(id));
    else {
      const parts = definition.operands.slice(0, 16).map((part) => this.scalarText(part));
      const shown = new Set(parts).size === 1 ? parts.slice(0, 1) : parts;
      this.write(`${this.typeText(module.definition(definition.type))}(${shown.join(', ')})`);
    }
  }

  protected test({ value, isNegated }: Test): void {
    if (!isNegated) return this.value(value);
    const inline = this.folding?.inline(value);
    if (inline?.op === 'LogicalNot') return this.value(operand(inline, 0));
    // A comparison with a NaN and its opposite are both false.
    const opposite = inline && !/^FOrd[LG]/.test(inline.op) && OPPOSITES[INFIXES.get(inline.op)?.sign ?? ''];
    if (inline && opposite) return this.mark(inline, () => this.infix(inline, opposite, BINDING.comparison));
    this.write('!');
    this.value(value, BINDING.prefix);
  }

  /** What a pointer points to. Gives its type. */
  protected place(id: number): Instruction | undefined {
    const { module, names } = this.reading;
    const path = this.folding?.inline(id);
    if (path && isPath(module, path)) return this.path(path);
    const definition = module.definition(id);
    const isAddress = module.storageOf(id) === STORAGE.physical;
    this.write(isAddress ? '(*' : '');
    this.value(id, BINDING.prefix);
    this.write(isAddress ? ')' : '');
    const contents = definition.op === 'Variable' ? names.contentsOf(definition) : null;
    this.unwrapped = contents?.isUnwrapped ? contents.type : null;
    return module.pointeeOf(id);
  }

  protected expression(instruction: Instruction, around = 0): void {
    const { op } = instruction;
    const isAddress =
      op.endsWith('AccessChain') && this.reading.module.storageOf(instruction.result) === STORAGE.physical;
    const infix = INFIXES.get(op);
    const prefix = isAddress ? '&' : PREFIXES[op];
    const binding = infix?.binding ?? (prefix ? BINDING.prefix : op === 'Select' ? BINDING.choice : BINDING.postfix);
    const isBracketed = binding < around || (binding === BINDING.bits && around > 0);
    if (isBracketed) this.write('(');
    this.mark(instruction, () => {
      if (infix) return this.infix(instruction, infix.sign, binding);
      if (prefix) this.write(prefix);
      if (prefix && !isAddress) this.value(operand(instruction, 0), BINDING.postfix);
      else this.other(instruction, around);
    });
    if (isBracketed) this.write(')');
  }

  private scalarText(id: number): string {
    const { module, names } = this.reading;
    const { op, operands } = module.definition(id);
    const scalar = op === 'Constant' && scalarIn(module.typeOf(id));
    if (scalar) return literalText(scalar, literalBits(operands));
    if (op === 'ConstantTrue' || op === 'ConstantFalse') return String(op === 'ConstantTrue');
    return op === 'Undef' ? 'undefined' : names.of(id);
  }

  /** With a conversion where the instruction reads it with another sign than its type has. */
  private signed(id: number, sign: ReturnType<typeof signOf>, binding: number): void {
    const { module, dialect } = this.reading;
    const type = module.typeOf(id);
    const scalar = sign && scalarIn(type?.op === 'TypeVector' ? module.definitions.get(type.operands[0] ?? 0) : type);
    const isPlain = module.definition(id).op === 'Constant' && (module.definition(id).operands[0] ?? 0) < 2 ** 31;
    if (!scalar || !/^[iu]/.test(scalar) || scalar.startsWith(sign) || isPlain) return this.value(id, binding);
    const read = `${sign}${bitsOf(scalar)}` as AnyScalar;
    this.write(`${type?.op === 'TypeVector' ? dialect.vector(read, operand(type, 1)) : scalarName(read)}(`);
    this.value(id);
    this.write(')');
  }

  private infix(instruction: Instruction, sign: string, binding: number): void {
    const { op } = instruction;
    const isChained = binding === BINDING.sum || binding === BINDING.product;
    const tighter = binding === BINDING.bits ? BINDING.prefix : binding + 1;
    this.signed(operand(instruction, 0), signOf(op), isChained ? binding : tighter);
    this.write(` ${sign} `);
    this.signed(operand(instruction, 1), op.startsWith('Shift') ? undefined : signOf(op), tighter);
  }

  /** `index` is a literal, or else the id of a value. Gives the part's type. */
  private part(whole: Instruction | undefined, index: number, isLiteral: boolean): Instruction | undefined {
    const { module, names } = this.reading;
    const constant = isLiteral ? undefined : module.definition(index);
    const known = isLiteral ? index : constant?.op === 'Constant' ? constant.operands[0] : undefined;
    if (whole?.op === 'TypeStruct') {
      if (whole !== this.unwrapped || isLiteral) this.write(`.${names.ofMember(whole.result, known ?? 0)}`);
      this.unwrapped = null;
      return module.definitions.get(whole.operands[known ?? 0] ?? 0);
    }
    if (whole?.op === 'TypeVector' && COMPONENTS[known ?? -1]) this.write(`.${COMPONENTS[known ?? 0]}`);
    else {
      const { unwrapped } = this;
      this.write('[');
      if (isLiteral) this.write(String(index));
      else this.value(index);
      this.write(']');
      this.unwrapped = unwrapped;
    }
    return module.definitions.get(whole?.operands[0] ?? 0);
  }

  private path(path: Instruction): Instruction | undefined {
    const { module } = this.reading;
    const { op, operands } = path;
    const base = operand(path, 0);
    if (op === 'SampledImage' || op === 'ImageTexelPointer') return void this.call(path);
    const isAddress = module.storageOf(base) === STORAGE.physical && !this.folding?.inline(base)?.op.endsWith('Chain');
    // An address is shown as GLSL's references are.
    if (isAddress) this.value(base, BINDING.postfix);
    let type = isAddress ? module.pointeeOf(base) : this.place(base);
    if (!op.endsWith('AccessChain')) return type;
    if (op.includes('Ptr')) this.part(undefined, operand(path, 1), false);
    for (const index of operands.slice(op.includes('Ptr') ? 2 : 1)) type = this.part(type, index, false);
    return type;
  }

  private call(instruction: Instruction, name?: string, given?: readonly number[]): void {
    const { module } = this.reading;
    const call = name === undefined ? callOf(module, instruction) : { name, args: given ?? instruction.operands };
    const sign = signOf(module.glslOp(instruction) ?? instruction.op);
    this.write(`${call.name}(`);
    this.list(call.args, (arg, i) => {
      if (typeof arg === 'string') this.write(arg);
      else if (i === 0 && instruction.op.startsWith('Atomic')) this.place(arg);
      else this.signed(arg, i === 0 || instruction.op === 'ExtInst' ? sign : undefined, 0);
    });
    this.write(')');
  }

  private other(instruction: Instruction, around: number): void {
    const { module, names } = this.reading;
    const { op, operands, type } = instruction;
    const at = (index: number): number => operand(instruction, index);
    if (isPath(module, instruction)) return void this.path(instruction);
    if (op.includes('Convert') || op.startsWith('CompositeConstruct'))
      return this.call(instruction, this.typeText(module.definition(type)));
    switch (op) {
      case 'Load':
        return void this.place(at(0));
      case 'CopyObject':
      case 'CopyLogical':
      case 'ExpectKHR':
        return this.value(at(0), around);
      case 'Undef':
        return this.write('undefined');
      case 'Bitcast': {
        const name = this.typeText(module.definition(type));
        const isOfIntegers = [module.typeOf(at(0)), module.definition(type)].every((side) => side?.op === 'TypeInt');
        return this.call(instruction, isOfIntegers ? name : `bitcast<${name}>`);
      }
      case 'FunctionCall':
        return this.call(instruction, names.of(at(0)), operands.slice(1));
      case 'Select':
        return [' ? ', ' : ', ''].forEach((after, i) => {
          this.value(at(i), BINDING.logic);
          this.write(after);
        });
      case 'ArrayLength': {
        const block = this.place(at(0));
        if (!this.unwrapped) this.part(block, at(1), true);
        return this.write('.length()');
      }
      case 'VectorExtractDynamic':
        this.value(at(0), BINDING.postfix);
        return void this.part(undefined, at(1), false);
      case 'CompositeExtract':
        this.value(at(0), BINDING.postfix);
        return void operands.slice(1).reduce((whole, index) => this.part(whole, index, true), module.typeOf(at(0)));
      case 'VectorShuffle': {
        const count = module.typeOf(at(0))?.operands[1] ?? 0;
        if (at(0) !== at(1) || operands.slice(2).some((index) => index >= Math.min(count, 4))) break;
        this.value(at(0), BINDING.postfix);
        return this.write(
          `.${operands
            .slice(2)
            .map((index) => COMPONENTS[index])
            .join('')}`,
        );
      }
    }
    this.call(instruction);
  }
}
