/** The instructions of one function as the IR's expressions. function.ts puts them in statements. */
import type { DataType } from '../../../../shared/data-type.ts';
import type { Expression, KernelFunction, NamedValue, Statement, Variable } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { runtimeArrayOf, VOID, type TextureType } from '../../../ir/types.ts';
import { rootOf } from '../../../ir/walk.ts';
import { DECORATION, STORAGE } from '../binary/enumerants.ts';
import { idOperands, invalid, nameOfOp, operand, refuse, type Instruction } from '../binary/instruction.ts';
import { isIdOperand } from '../binary/opcodes.ts';
import { isPath, type Folding } from '../outline/folding.ts';
import type { Reading } from '../reading.ts';
import { isConstant, type Constants } from './constants.ts';
import type { Globals } from './globals.ts';
import { GLSL_OPERATIONS, split } from './glsl.ts';
import { IMAGE_OPERATIONS } from './images.ts';
import { isNumeric, mismatch, Nodes } from './nodes.ts';
import { apply, OPERATIONS } from './operations.ts';
import { addressOf, advanced, load, moved, passed, referenceOf, stepInto, store, type Pointer } from './pointers.ts';
import { isSampling, sampled } from './sampling.ts';
import { SUBGROUP_OPERATIONS } from './subgroups.ts';
import type { Synchronization } from './synchronization.ts';

/** What the functions of one kernel share. */
export interface KernelScope {
  readonly reading: Reading;
  readonly constants: Constants;
  readonly globals: Globals;
  readonly synchronization: Synchronization;
  callee(id: number): KernelFunction;
  /** For what has no id in the module. */
  freshId(): number;
  /** Runs what is one level deeper in statements or calls. */
  nested<T>(work: () => T): T;
}

type Unplaced<T> = T extends unknown ? Omit<T, 'span'> : never;

export class Values extends Nodes {
  protected override foldsFloats = false;
  /** Those of the innermost sequence so far. */
  protected statements: Statement[] = [];
  protected statementSpan: Span = this.span;
  protected readonly named = new Map<number, Expression>();
  /** Those of the function, with its phis. */
  protected readonly variables = new Map<number, Pointer>();

  constructor(
    protected readonly scope: KernelScope,
    protected readonly folding: Folding,
  ) {
    super(scope.constants.types, scope.constants.budget);
  }

  override shared(value: Expression): Expression {
    return ['constant', 'value', 'input'].includes(value.kind) ? value : this.let(this.scope.freshId(), null, value);
  }

  protected readonly emit = (statement: Unplaced<Statement>): void => {
    this.spend(1);
    this.statements.push({ ...statement, span: this.statementSpan } as Statement);
  };

  protected let(id: number, name: string | null, initializer: Expression): Expression {
    const value: NamedValue = { id, name, type: initializer.type, span: this.statementSpan };
    this.emit({ kind: 'let', value, initializer });
    return initializer.kind === 'constant' ? initializer : this.node({ kind: 'value', value, type: value.type });
  }

  protected pointerToVariable(variable: Variable): Pointer {
    const { type, space, access, span } = variable;
    return { kind: 'memory', reference: { kind: 'variable', variable, type, space, access, span } };
  }

  protected valueType(id: number): DataType {
    const type = this.types.ofValue(id);
    return runtimeArrayOf(type) ? invalid('a value has no fixed size') : type;
  }

  protected value(id: number): Expression {
    const { reading, constants } = this.scope;
    const definition = reading.module.definition(id);
    const known = this.named.get(id) ?? (isConstant(definition) ? constants.of(id) : undefined);
    if (known) return { ...known, span: this.statementSpan };
    const type = this.valueType(definition.type);
    const phi = definition.op === 'Phi' && this.variables.get(id);
    if (phi) return load(this, this.here(phi), type);
    // What is left is defined only on a branch that specialization has ruled out, so nothing gets to this use.
    return this.folding.inline(id) ? this.as(this.expression(definition), type) : constants.zero(type);
  }

  /** Emits what has no value. */
  protected expression(instruction: Instruction): Expression {
    const { module } = this.scope.reading;
    const { op, operands, result } = instruction;
    const at = (index: number): number => operand(instruction, index);
    if (module.decoration(result, DECORATION.roundingMode)) refuse('Rounding other than to the nearest');
    if (isPath(module, instruction)) return addressOf(this, referenceOf(this, this.pointer(result, instruction)));
    if (op.startsWith('Atomic')) {
      const reference = referenceOf(this, this.pointer(at(0), instruction));
      const values = this.operands(instruction, operands.slice(3));
      return this.scope.synchronization.atomic(this, instruction, reference, values);
    }
    if (op.startsWith('Image')) return this.onImage(instruction);
    if (module.isPrintf(instruction)) return this.print(instruction);
    switch (op) {
      case 'Undef':
        return this.scope.constants.zero(this.valueType(instruction.type));
      case 'Load':
        return load(this, this.pointer(at(0), instruction), this.valueType(instruction.type));
      case 'ArrayLength':
        return this.arrayLength(stepInto(this, this.pointer(at(0), instruction), this.u32(at(1))));
      case 'FunctionCall':
        return this.call(instruction);
      case 'ControlBarrier':
      case 'MemoryBarrier':
        return this.barrier(instruction);
      default:
        return this.computed(instruction);
    }
  }

  protected store(pointer: Pointer, value: Expression): void {
    store(this, pointer, value, this.emit);
  }

  /** What it refers to gets the span of its `user`. */
  protected pointer(id: number, user: Instruction): Pointer {
    const pointer = this.follow(id, user);
    if (pointer.kind !== 'memory' || !this.scope.synchronization.isCoherent(user)) return pointer;
    return { ...pointer, reference: { ...pointer.reference, isCoherent: true } };
  }

  private here(pointer: Pointer): Pointer {
    return pointer.kind === 'memory' ? { ...pointer, reference: { ...pointer.reference, span: this.span } } : pointer;
  }

  private moveTo(instruction: Instruction): void {
    this.span = this.scope.reading.text.spanOf(instruction) ?? this.statementSpan;
  }

  /** Leaves the span at the instruction, for the node that is made of them. */
  private operands(instruction: Instruction, ids: readonly number[]): Expression[] {
    const values = ids.map((id) => this.value(id));
    this.moveTo(instruction);
    return values;
  }

  private follow(id: number, user: Instruction): Pointer {
    const { module } = this.scope.reading;
    const definition = module.definition(id);
    const { op, operands } = definition;
    const isAddress = module.storageOf(id) === STORAGE.physical;
    if (op === 'ImageTexelPointer') refuse('An atomic on an image');
    if (op === 'SampledImage' || !isPath(module, definition)) return this.root(definition, user);
    if (!this.folding.inline(id)) invalid(`%${id} belongs to another function`);
    let pointer = this.follow(operand(definition, 0), user);
    if (!op.endsWith('AccessChain')) return pointer;
    const indices = this.operands(user, operands.slice(1));
    if (op.includes('Ptr')) {
      const elements = indices.shift() ?? mismatch();
      const base = operand(definition, 0);
      const stride = module.decoration(module.definition(base).type, DECORATION.arrayStride) ?? 0;
      pointer = isAddress
        ? this.addressed(moved(this, addressOf(this, referenceOf(this, pointer)), elements, stride), base)
        : advanced(this, pointer, elements);
    }
    return indices.reduce((outer, index) => stepInto(this, outer, index), pointer);
  }

  private root(definition: Instruction, user: Instruction): Pointer {
    const { reading, globals } = this.scope;
    const { op, result } = definition;
    if (op === 'SampledImage') return this.follow(reading.module.earlier(definition, 0).result, user);
    if (reading.module.storageOf(result) === STORAGE.physical)
      return this.addressed(this.operands(user, [result])[0] as Expression, result);
    this.moveTo(user);
    const own = this.variables.get(result);
    if (own && op !== 'Phi') return this.here(own);
    if (op === 'Variable') return globals.pointerTo(this, definition);
    return reading.module.isReference(result) ? refuse('A pointer that is chosen as the kernel runs') : mismatch();
  }

  /** `id` has the pointer's type. */
  private addressed(address: Expression, id: number): Pointer {
    const type = this.types.data(this.scope.reading.module.pointeeOf(id)?.result ?? 0);
    const place = { type, space: 'storage', access: 'read-write', span: this.span } as const;
    return {
      kind: 'memory',
      reference: { kind: 'addressed', address: this.as(address, this.types.scalar('u64')), ...place },
    };
  }

  private arrayLength(pointer: Pointer): Expression {
    const reference = pointer.kind === 'memory' ? pointer.reference : mismatch();
    const { type, space, access } = reference;
    if (type.kind !== 'array' || type.count !== null || rootOf(reference).kind === 'addressed') mismatch();
    const address = this.node({
      kind: 'address',
      reference,
      type: { kind: 'pointer', name: type.name, space, access, target: type },
    });
    return this.builtin('arrayLength', this.types.scalar('u32'), address);
  }

  private image(id: number, user: Instruction): Expression & { type: TextureType } {
    const image = load(this, this.pointer(id, user), VOID);
    return image.type.kind === 'texture' ? (image as Expression & { type: TextureType }) : mismatch();
  }

  private onImage(instruction: Instruction): Expression {
    const operation = IMAGE_OPERATIONS[instruction.op];
    if (!operation && !isSampling(instruction)) refuse(nameOfOp(instruction));
    const [id = 0, ...rest] = idOperands(instruction);
    const values = this.operands(instruction, rest);
    const image = this.image(id, instruction);
    if (operation) return operation(this, instruction, image, values);
    const { module } = this.scope.reading;
    let pair = module.definition(id);
    while (pair.op === 'CopyObject') pair = module.earlier(pair, 0);
    const sampler = pair.op === 'SampledImage' ? this.sampler(operand(pair, 1), instruction) : undefined;
    return sampled(this, instruction, image, sampler, values);
  }

  private sampler(id: number, user: Instruction): Expression {
    const sampler = load(this, this.pointer(id, user), VOID);
    return sampler.type.kind === 'sampler' ? sampler : mismatch();
  }

  private call(instruction: Instruction): Expression {
    const [id = 0, ...given] = instruction.operands;
    const callee = this.scope.callee(id);
    if (given.length !== callee.parameters.length) invalid(`a call to ${callee.name} has ${given.length} arguments`);
    const args = callee.parameters.map(({ type }, i) => {
      const argument = given[i] as number;
      if (type.kind === 'pointer') return passed(this, this.pointer(argument, instruction), type);
      if (type.kind === 'sampler') return this.sampler(argument, instruction);
      return this.as(type.kind === 'texture' ? this.image(argument, instruction) : this.value(argument), type);
    });
    this.moveTo(instruction);
    return this.node({ kind: 'call', callee, args, type: callee.returnType });
  }

  private print(instruction: Instruction): Expression {
    const format = this.scope.reading.module.debug.bytes(operand(instruction, 2)).toString();
    const args = this.operands(instruction, instruction.operands.slice(3));
    if (!args.every(({ type }) => isNumeric(type))) refuse('Printing what is not a scalar or a vector');
    return this.node({ kind: 'print', format, args, type: VOID });
  }

  private barrier(instruction: Instruction): Expression {
    const { reading, synchronization } = this.scope;
    this.moveTo(instruction);
    const [name = 'barrier'] =
      /^\w*barrier\w*/i.exec(reading.text.source.code.slice(this.span.start, this.span.end)) ?? [];
    return synchronization.barrier(this, instruction, name);
  }

  private computed(instruction: Instruction): Expression {
    const { module } = this.scope.reading;
    const { op, operands } = instruction;
    const extended = module.glslOp(instruction);
    if (extended === 'Modf' || extended === 'Frexp') {
      const [x] = this.operands(instruction, [operand(instruction, 2)]) as [Expression];
      const [fraction, other] = split(this, extended === 'Modf' ? 'modf' : 'frexp', x);
      this.store(this.pointer(operand(instruction, 3), instruction), other);
      return fraction;
    }
    const operation = extended ? GLSL_OPERATIONS[extended] : (OPERATIONS[op] ?? SUBGROUP_OPERATIONS[op]);
    if (!operation)
      refuse(op === 'ExtInst' ? (extended ?? module.instructionSet(instruction).slice(0, 80)) : nameOfOp(instruction));
    const literals = operands.filter((_, i) => !isIdOperand(op, i));
    const values = this.operands(instruction, idOperands(instruction));
    return apply(this, operation, { type: this.valueType(instruction.type), values, literals });
  }
}
