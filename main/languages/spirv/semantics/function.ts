/** One function's outline as the IR's statements. What specialization rules out is left out. */
import { Rejection } from '../../../ir/error.ts';
import type { Expression, KernelFunction, NamedValue, Statement, Variable } from '../../../ir/ir.ts';
import { fit } from '../../../ir/scalars.ts';
import { VOID, type Type } from '../../../ir/types.ts';
import { isJump } from '../../../ir/walk.ts';
import { holdsArray } from '../../../ir/lowered/places.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { invalid, operand, refuse, type Instruction } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import type { Outline } from '../outline/outline.ts';
import type { Step, Test } from '../outline/steps.ts';
import { heldIn, mismatch } from './nodes.ts';
import { load, type Pointer } from './pointers.ts';
import { Values, type KernelScope } from './values.ts';

type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

class Translation extends Values {
  /** By phi, the value that it is about to get. */
  private readonly held = new Map<Instruction, Expression>();
  private returnType: Type = VOID;

  constructor(
    scope: KernelScope,
    private readonly outline: Outline,
  ) {
    super(scope, outline.folding);
  }

  run(whole: SpirvFunction): KernelFunction {
    const { names, text } = this.scope.reading;
    const { result: id, type } = whole.definition;
    const span = text.extent(whole);
    this.span = this.statementSpan = text.declaration(id);
    this.returnType = this.types.of(type) === VOID ? VOID : this.valueType(type);
    const parameters = whole.parameters.map((parameter) => this.parameter(parameter));
    return {
      id,
      name: names.of(id),
      parameters,
      returnType: this.returnType,
      body: this.body(this.outline.steps),
      span,
    };
  }

  /** Null for one that the user cannot see in the text. */
  private shownName(id: number): string | null {
    const { names, hasSource } = this.scope.reading;
    return hasSource ? (names.given(id) ?? null) : names.of(id);
  }

  private parameter({ result: id, type: typeId }: Instruction): NamedValue {
    const declared = this.types.of(typeId);
    const isHandle = declared.kind === 'texture' || declared.kind === 'sampler';
    const type = declared.kind === 'pointer' || isHandle ? declared : this.valueType(typeId);
    const value = { id, name: this.shownName(id), type, span: this.span };
    const given = this.node({ kind: 'value', value, type });
    if (type.kind === 'pointer') {
      const { target, space, access } = type;
      const reference = { kind: 'dereference', pointer: given, type: target, space, access, span: this.span } as const;
      this.variables.set(id, { kind: 'memory', reference });
    } else if (isHandle) this.variables.set(id, { kind: 'value', value: given });
    else this.named.set(id, given);
    return value;
  }

  private collect(work: () => void): Statement[] {
    const { statements: outer, statementSpan } = this;
    const inner = (this.statements = []);
    this.scope.nested(work);
    [this.statements, this.statementSpan] = [outer, statementSpan];
    return inner;
  }

  private body(steps: readonly Step[]): Statement[] {
    return this.collect(() => this.sequence(steps));
  }

  private sequence(steps: readonly Step[]): void {
    for (const step of steps) {
      if (isJump(this.statements.at(-1))) return;
      this.span = this.statementSpan = this.scope.reading.text.statement(step);
      this.step(step);
    }
  }

  private step(step: Step): void {
    switch (step.kind) {
      case 'run':
        return this.instruction(step.at);
      case 'declare':
        return this.declare(step);
      case 'hold':
        return void this.held.set(step.phi, this.shared(this.value(step.value)));
      case 'assign': {
        const value = step.value === null ? (this.held.get(step.phi) as Expression) : this.value(step.value);
        const { kind, reference } = this.variables.get(step.phi.result) as Pointer & { kind: 'memory' };
        return this.store({ kind, reference: { ...reference, span: this.statementSpan } }, value);
      }
      case 'if': {
        const condition = this.test(step.test);
        if (condition.kind === 'constant')
          return this.scope.nested(() => this.sequence(condition.value ? step.accept : step.reject));
        return this.emit({ kind: 'if', condition, accept: this.body(step.accept), reject: this.body(step.reject) });
      }
      case 'switch':
        return this.switch(step);
      case 'loop':
        return this.loop(step);
      case 'block':
        return this.emit({ kind: 'block', label: step.label, body: this.body(step.body) });
      case 'return':
        return this.emit({
          kind: 'return',
          value: step.value === null ? null : this.as(this.value(step.value), this.returnType),
        });
      default:
        return this.emit({ kind: step.kind, label: step.label });
    }
  }

  private test({ value, isNegated }: Test): Expression {
    const condition = this.as(this.value(value), this.types.scalar('bool'));
    return isNegated ? this.unary('!', condition) : condition;
  }

  private instruction(instruction: Instruction): void {
    const { op, result, type } = instruction;
    const at = (index: number): number => operand(instruction, index);
    if (op === 'Store' || op === 'CopyMemory') {
      const target = this.pointer(at(0), instruction);
      const pointee = (): Type => this.valueType(this.scope.reading.module.pointeeOf(at(1))?.result ?? 0);
      const value = op === 'Store' ? this.value(at(1)) : load(this, this.pointer(at(1), instruction), pointee());
      return this.store(target, value);
    }
    const expression = this.expression(instruction);
    if (!result || !this.folding.isUsed(result)) {
      // Of a comparison and exchange, the whole result is dropped.
      const isPart = expression.kind === 'member' && expression.base.kind === 'atomic';
      return this.emit({ kind: 'evaluate', expression: isPart ? expression.base : expression });
    }
    this.named.set(result, this.let(result, this.shownName(result), this.as(expression, this.valueType(type))));
  }

  private declare({ variable: definition, value }: StepOf<'declare'>): void {
    const { module, names } = this.scope.reading;
    const { op, result: id } = definition;
    if (op === 'Variable' && module.storageOf(id) !== STORAGE.function) invalid(`%${id} is in the wrong storage class`);
    if (op === 'Phi' && module.isReference(id)) refuse('A pointer that is chosen as the kernel runs');
    const type = this.valueType(op === 'Phi' ? definition.type : (module.pointeeOf(id)?.result ?? 0));
    const initializer = value === null ? null : this.as(this.value(value), type);
    const variable: Variable = {
      ...{ id, name: names.of(id), type, space: 'function', access: 'read-write', slot: null, initializer },
      ...(this.shownName(id) === null && { isTemporary: true }),
      span: this.statementSpan,
    };
    // glslang copies a table into a variable each time that it is indexed.
    const isFixed = initializer?.kind === 'constant' && this.outline.unchanging.has(id);
    if (!isFixed || !holdsArray(type)) this.emit({ kind: 'var', variable });
    this.variables.set(id, isFixed ? { kind: 'value', value: initializer } : this.pointerToVariable(variable));
  }

  private switch({ label, selector: id, arms }: StepOf<'switch'>): void {
    const given = this.value(id);
    const selector = given.type.kind === 'scalar' ? this.read(given, 'int') : mismatch();
    const cases = arms.map((arm) => ({
      ...arm,
      values: arm.values.map((value) => fit(heldIn(selector.type), value) as number | bigint),
    }));
    if (selector.kind === 'constant') {
      const taken =
        cases.find(({ values }) => values.includes(selector.value as number)) ?? cases.find((arm) => arm.isDefault);
      return this.emit({ kind: 'block', label, body: this.body(taken?.body ?? []) });
    }
    const span = this.statementSpan;
    this.emit({
      kind: 'switch',
      label,
      selector,
      cases: cases.map((arm) => ({ ...arm, body: this.body(arm.body), span })),
    });
  }

  private loop({ label, test, body: steps, continuing }: StepOf<'loop'>): void {
    let condition = null as Expression | null;
    const body = this.collect(() => {
      if (test) {
        const span = (this.statementSpan = this.scope.reading.text.statement(test));
        condition = { ...this.test(test), span };
      }
      // A test that needs statements of its own comes after them.
      if (condition && this.statements.length > 0) {
        const leave = { kind: 'break', label, span: this.statementSpan } as const;
        this.emit({ kind: 'if', condition: this.unary('!', condition), accept: [leave], reject: [] });
        condition = null;
      }
      this.sequence(steps);
    });
    this.emit({ kind: 'loop', label, condition, body, continuing: this.body(continuing), breakIf: null });
  }
}

export function translateFunction(scope: KernelScope, whole: SpirvFunction): KernelFunction {
  const translation = new Translation(scope, scope.reading.outline(whole));
  try {
    return translation.run(whole);
  } catch (error) {
    if (!(error instanceof Rejection) || error.offset > 0) throw error;
    throw new Rejection(error.message, translation.span.start, error.unsupported);
  }
}
