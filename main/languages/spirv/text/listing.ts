/** For a module without its source: its declarations and functions, written out in the manner of GLSL. */
import { Rejection } from '../../../ir/error.ts';
import { indexSource, type Source, type Span } from '../../../ir/source.ts';
import { DECORATION, IMAGE_FORMATS, MODE, STORAGE } from '../binary/enumerants.ts';
import { operand, type Instruction, type SourceLine } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import { isResource } from '../names.ts';
import { bodiesOf, endsInJump, type Step, type Test } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { literalBits, operationIn } from '../semantics/constants.ts';
import { ExpressionWriter, literalText } from './expression-writer.ts';
import { START, type ModuleText } from './module-text.ts';
import { scalarIn } from '../type-names.ts';

const HEADER = '// Listed from SPIR-V that does not carry its source. Compile with -g to see that instead.';
const DEEPEST_INDENT = 32;
const CONSTANTS_A_LINE = 12;

export function describeRejection({ message, unsupported }: Rejection): string {
  return `// ${message.replace(/\s+/g, ' ')}${unsupported ? ' is not supported' : ''}.`;
}

export class Listing extends ExpressionWriter implements ModuleText {
  readonly source: Source;
  private readonly failures = new Map<SpirvFunction, Rejection>();
  /** Those that a jump has to name, since it does not leave the innermost loop or switch. */
  private readonly labels = new Map<number, string>();
  private readonly continued = new Set<number>();
  private indent = 0;
  private origin: SourceLine | null = null;

  constructor(reading: Reading) {
    super(reading);
    const { module } = reading;
    this.write(`${HEADER}\n`);
    const kinds = (...ops: readonly string[]): Instruction[] => module.globals.filter(({ op }) => ops.includes(op));
    const variables = kinds('Variable').filter(({ operands }) => operands[0] !== STORAGE.input);
    const hidden = new Set(
      variables.map((each) => reading.names.contentsOf(each)).map((each) => each.isUnwrapped && each.type),
    );
    const isListed = ({ op, type }: Instruction): boolean =>
      op.startsWith('Spec') || (op.startsWith('ConstantComposite') && module.definition(type).op !== 'TypeVector');
    this.section(module.globals.filter(isListed), (constant) => this.constant(constant));
    for (const struct of kinds('TypeStruct'))
      if (!hidden.has(struct)) this.section([struct], () => this.struct(struct));
    this.section(variables, (variable) => this.variable(variable));
    for (const whole of module.functions.values()) {
      const failure = this.attempt(() => this.function(whole));
      if (failure) this.failures.set(whole, failure);
    }
    this.source = { ...indexSource(this.parts.splice(0).join('')), isListing: true };
  }

  declaration(id: number): Span {
    return this.spans.get(id) ?? START;
  }

  extent(whole: SpirvFunction): Span {
    const failure = this.failures.get(whole);
    if (failure) throw failure;
    return this.spans.get(whole) ?? START;
  }

  statement(step: Step | Test): Span {
    return this.spans.get(step) ?? START;
  }

  spanOf(instruction: Instruction): Span | undefined {
    return this.spans.get(instruction);
  }

  /** What cannot be read is left out, with the reason in its place. */
  private attempt(work: () => void): Rejection | undefined {
    const [parts, length] = [this.parts.length, this.length];
    try {
      return void work();
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      const note = `\n${describeRejection(error)}\n`;
      this.parts.splice(parts, Infinity, note);
      [this.length, this.indent] = [length + note.length, 0];
      return new Rejection(error.message, length + 1, error.unsupported);
    }
  }

  private section(items: readonly Instruction[], each: (item: Instruction) => void): void {
    if (items.length > 0) this.write('\n');
    for (const item of items) this.attempt(() => each(item));
  }

  private line(work: string | (() => void), comment = ''): void {
    this.write('  '.repeat(Math.min(this.indent, DEEPEST_INDENT)));
    if (typeof work === 'string') this.write(work);
    else work();
    this.write(`${comment && `  // ${comment}`}\n`);
  }

  private declared(id: number): string {
    const { module, names } = this.reading;
    const { op, type } = module.definition(id);
    return this.typeText((op === 'Variable' && module.pointeeOf(id)) || module.definition(type), names.of(id));
  }

  private constant(constant: Instruction): void {
    const { module } = this.reading;
    const { op, result, operands } = constant;
    const specId = module.decoration(result, DECORATION.specId);
    const isLong = operands.length > CONSTANTS_A_LINE;
    this.write(`${specId === undefined ? '' : `layout(constant_id = ${specId}) `}const ${this.declared(result)} = `);
    if (op === 'SpecConstantOp') this.expression(operationIn(constant));
    else if (op.includes('Composite')) {
      this.write('{');
      this.list(operands, (part, i) => {
        if (isLong && i % CONSTANTS_A_LINE === 0) this.write('\n  ');
        this.value(part);
      });
      this.write(isLong ? '\n}' : '}');
    } else {
      const bits = op === 'SpecConstant' ? literalBits(operands) : BigInt(op === 'SpecConstantTrue');
      this.write(literalText(scalarIn(module.typeOf(result)) ?? 'u32', bits));
    }
    this.write(';\n');
  }

  private struct({ result, operands }: Instruction): void {
    const { module, names } = this.reading;
    this.line(`struct ${names.of(result)} {`);
    operands.forEach((type, i) => {
      const offset = module.decoration(result, DECORATION.offset, i);
      const order = module.has(result, DECORATION.rowMajor, i) ? 'row_major ' : '';
      const member = this.typeText(module.definition(type), names.ofMember(result, i));
      this.line(`  ${order}${member};`, offset === undefined ? '' : `at byte ${offset}`);
    });
    this.line('};');
  }

  private qualifiers(variable: Instruction, type: Instruction): string {
    const { module } = this.reading;
    const { result, operands } = variable;
    if (operands[0] === STORAGE.pushConstant) return 'layout(push_constant) uniform ';
    if (!isResource(variable)) return operands[0] === STORAGE.workgroup ? 'shared ' : '';
    const [set = 0, binding] = [DECORATION.descriptorSet, DECORATION.binding].map((each) =>
      module.decoration(result, each),
    );
    const format = type.op === 'TypeImage' && IMAGE_FORMATS[type.operands[6] ?? 0];
    const isBuffer = operands[0] === STORAGE.storageBuffer || module.has(type.result, DECORATION.bufferBlock);
    const isCoherent = module.isCoherent(result) || module.isCoherent(type.result, 0);
    const layout = `layout(set = ${set}, binding = ${binding}${format ? `, ${format}` : ''})`;
    return `${layout} ${isCoherent ? 'coherent ' : ''}${isBuffer ? 'buffer' : 'uniform'} `;
  }

  private variable(variable: Instruction): void {
    const { module, names } = this.reading;
    const { result, operands } = variable;
    const { type, array, isUnwrapped } = names.contentsOf(variable);
    const count = array ? (/\[.*?\]/.exec(this.typeText(array))?.[0] ?? '') : '';
    const shown = isUnwrapped ? module.definition(operand(type, 0)) : type;
    this.line(() =>
      this.mark(result, () => {
        this.write(this.qualifiers(variable, type) + this.typeText(shown, names.of(result) + count));
        this.initializer(operands[1] ?? null);
      }),
    );
  }

  private initializer(value: number | null): void {
    if (value !== null) {
      this.write(' = ');
      this.value(value);
    }
    this.write(';');
  }

  private workgroupSize(entry: number): void {
    const { module } = this.reading;
    const mode = module.sizeModes.get(entry);
    if (!mode && !module.sizeConstant) return;
    const parts = module.sizeConstant?.operands ?? mode?.operands.slice(2) ?? [];
    this.write('layout(');
    this.list(parts.slice(0, 3), (part, axis) => {
      this.write(`local_size_${'xyz'[axis]} = `);
      if (!module.sizeConstant && mode?.operands[1] === MODE.localSize) this.write(String(part));
      else this.value(part);
    });
    this.write(') in;\n');
  }

  private function(whole: SpirvFunction): void {
    const { definition, parameters } = whole;
    const { steps, folding } = this.reading.outline(whole);
    this.folding = folding;
    this.findLabels(steps, 0, 0);
    this.write('\n');
    if (this.reading.names.isEntryPoint(definition.result)) this.workgroupSize(definition.result);
    this.mark(whole, () => {
      this.mark(definition.result, () => this.write(this.declared(definition.result)));
      this.write(`(${parameters.map(({ result }) => this.declared(result)).join(', ')}) {\n`);
      this.body(steps);
      this.write('}');
    });
    this.write('\n');
  }

  private findLabels(steps: readonly Step[], loop: number, breakable: number): void {
    for (const step of steps) {
      if (step.kind === 'continue') this.continued.add(step.label);
      const isFar =
        (step.kind === 'break' && step.label !== breakable) || (step.kind === 'continue' && step.label !== loop);
      if (isFar && !this.labels.has(step.label)) this.labels.set(step.label, `label${this.labels.size + 1}`);
      const own = step.kind === 'loop' || step.kind === 'switch' ? step.label : breakable;
      for (const body of bodiesOf(step)) this.findLabels(body, step.kind === 'loop' ? step.label : loop, own);
    }
  }

  private body(steps: readonly Step[]): void {
    this.indent++;
    for (const step of steps) this.step(step);
    this.indent--;
  }

  /** The line of the original, where the module has lines and no text. */
  private originOf({ at: { from } }: Step): string {
    if (!from || (from.file === this.origin?.file && from.line === this.origin.line)) return '';
    this.origin = from;
    const file = this.reading.module.debug.string(from.file).split(/[\\/]/).at(-1) ?? '';
    return `${file.replace(/[\s\p{C}]/gu, ' ').slice(0, 80)}:${from.line}`;
  }

  private step(step: Step): void {
    const label = 'body' in step || step.kind === 'switch' ? this.labels.get(step.label) : undefined;
    this.line(() => {
      if (label) this.write(`${label}: `);
      this.mark(step, () => this.head(step));
    }, this.originOf(step));
    if (step.kind === 'if') {
      this.body(step.accept);
      if (step.reject.length > 0) this.line('} else {');
      this.body(step.reject);
    } else if (step.kind === 'switch') this.arms(step);
    else if (step.kind === 'block') this.body(step.body);
    else if (step.kind === 'loop') {
      this.body(step.body);
      const isApart = this.continued.has(step.label) && step.continuing.length > 0;
      if (isApart) this.line('} continuing {');
      this.body(step.continuing);
    } else return;
    this.line('}');
  }

  private arms({ selector, arms }: Extract<Step, { kind: 'switch' }>): void {
    const scalar = scalarIn(this.reading.module.typeOf(selector)) ?? 'u32';
    for (const { values, isDefault, body } of arms) {
      if (isDefault && body.length === 0) continue;
      this.line(
        [...values.map((value) => `case ${literalText(scalar, value)}:`), ...(isDefault ? ['default:'] : [])].join(' '),
      );
      this.body(body);
      if (!endsInJump(body)) this.line('  break;');
    }
  }

  private head(step: Step): void {
    const { module, names } = this.reading;
    switch (step.kind) {
      case 'run':
        return this.run(step.at);
      case 'declare':
        this.write(this.declared(step.variable.result));
        return this.initializer(step.value);
      case 'hold':
        this.write(this.typeText(module.definition(step.phi.type), `next_${names.of(step.phi.result)}`));
        return this.initializer(step.value);
      case 'assign':
        this.write(names.of(step.phi.result));
        return step.value === null ? this.write(` = next_${names.of(step.phi.result)};`) : this.initializer(step.value);
      case 'if':
      case 'loop': {
        const { test } = step;
        this.write(step.kind === 'if' ? 'if (' : 'while (');
        if (test) this.mark(test, () => this.test(test));
        return this.write(test ? ') {' : 'true) {');
      }
      case 'switch':
        this.write('switch (');
        this.value(step.selector);
        return this.write(') {');
      case 'block':
        return this.write('{');
      case 'return':
        this.write(step.value === null ? 'return' : 'return ');
        if (step.value !== null) this.value(step.value);
        return this.write(';');
      default:
        return this.write(`${[step.kind, this.labels.get(step.label)].filter(Boolean).join(' ')};`);
    }
  }

  private run(instruction: Instruction): void {
    const { op, result, form } = instruction;
    if (op === 'Store' || op === 'CopyMemory') {
      this.mark(instruction, () => this.place(operand(instruction, 0)));
      return this.initializer(operand(instruction, 1));
    }
    if (result && (form !== 'acting' || this.folding?.isUsed(result))) this.write(`${this.declared(result)} = `);
    this.expression(instruction);
    this.write(';');
  }
}
