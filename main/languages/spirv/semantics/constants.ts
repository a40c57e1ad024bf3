/** A module's types and constants under one specialization. Each is worked out when it is first needed. */
import type { DataType } from '../../../../shared/data-type.ts';
import { formatBytes } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import type { Constant, Expression } from '../../../ir/ir.ts';
import { exactly } from '../../../ir/primitives.ts';
import { bitsOf, fit, unsignedOf, type AnyScalar, type ScalarValue } from '../../../ir/scalars.ts';
import { heldAs, isInteger } from '../../../ir/types.ts';
import type { Value } from '../../../ir/values.ts';
import type { Entry } from '../../language.ts';
import { DECORATION, MODE } from '../binary/enumerants.ts';
import { invalid, nameOfOp, operand, refuse, type Instruction } from '../binary/instruction.ts';
import { isIdOperand, OPCODES, type Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { MOST_NESTING } from '../type-names.ts';
import { mismatch, Nodes, partCount } from './nodes.ts';
import { apply, OPERATIONS } from './operations.ts';
import { Types } from './types.ts';

export function isConstant({ op }: Instruction): boolean {
  return op === 'Undef' || /^(Spec)?Constant/.test(op);
}

export function fromBits(scalar: AnyScalar, bits: bigint): ScalarValue {
  if (scalar === 'bool') return bits !== 0n;
  const unsigned = unsignedOf(bitsOf(scalar));
  return exactly('bitcast', unsigned, scalar)(fit(unsigned, BigInt.asUintN(bitsOf(scalar), bits)));
}

export function literalBits([low = 0, high = 0]: readonly number[]): bigint {
  return (BigInt(high) << 32n) | BigInt(low);
}

/** The instruction that an OpSpecConstantOp holds. */
export function operationIn(instruction: Instruction): Instruction {
  const opcode = operand(instruction, 0);
  const op: Op = OPCODES.get(opcode)?.op ?? 'Unknown';
  return { ...instruction, op, opcode, operands: instruction.operands.slice(1) };
}

export class Constants {
  readonly types: Types;
  /** The work so far, of these and of all the kernel's functions. */
  readonly budget = { spent: 0 };
  private readonly nodes: Nodes;
  private readonly known = new Map<number, Constant>();
  private readonly zeros = new Map<DataType, Value>();
  private depth = 0;

  constructor(
    private readonly reading: Reading,
    private readonly overrides: Entry['overrides'],
  ) {
    this.types = new Types(reading, (id) => this.integer(id));
    this.nodes = new Nodes(this.types, this.budget);
  }

  of(id: number): Constant {
    let constant = this.known.get(id);
    if (constant) return constant;
    if (this.depth >= MOST_NESTING) refuse(`A constant nested over ${MOST_NESTING} deep`);
    this.depth++;
    try {
      const value = this.make(this.reading.module.definition(id));
      constant = value.kind === 'constant' ? value : invalid(`%${id} is not a constant`);
    } finally {
      this.depth--;
    }
    this.known.set(id, constant);
    return constant;
  }

  /** A length, a scope or the like. */
  integer(id: number): number {
    const { type, value } = this.of(id);
    return isInteger(type) && Number(value) >= 0 ? Number(value) : invalid(`%${id} is not a count`);
  }

  zero(type: DataType): Constant {
    if (type.size > LIMITS.ownMemoryBytes) refuse(`A constant of over ${formatBytes(LIMITS.ownMemoryBytes)}`);
    return this.nodes.constant(type, this.zeroValue(type));
  }

  workgroupSize(entry: number): [number, number, number] {
    const { sizeConstant: decorated, sizeModes } = this.reading.module;
    const mode = sizeModes.get(entry);
    const along = (axis: number): number => {
      if (decorated) return Number(this.asVector(decorated)[axis]);
      if (!mode) invalid('the entry point has no workgroup size');
      return mode.operands[1] === MODE.localSize ? operand(mode, 2 + axis) : this.integer(operand(mode, 2 + axis));
    };
    const size: [number, number, number] = [along(0), along(1), along(2)];
    return size.includes(0) ? invalid(`the workgroup size is ${size.join(' x ')}`) : size;
  }

  private asVector({ result }: Instruction): readonly Value[] {
    return (this.nodes.as(this.of(result), this.types.vector('u32', 3)) as Constant).value as readonly Value[];
  }

  private zeroValue(type: DataType): Value {
    if (type.kind === 'scalar') return fit(heldAs(type), 0);
    let value = this.zeros.get(type);
    if (value) return value;
    this.nodes.spend(partCount(type));
    value =
      type.kind === 'struct'
        ? type.members.map((member) => this.zeroValue(member.type))
        : new Array<Value>(partCount(type)).fill(this.zeroValue(type.element));
    this.zeros.set(type, value);
    return value;
  }

  /** Its bits, if the pipeline gives any. */
  private specialized(id: number): bigint | undefined {
    const specId = this.reading.module.decoration(id, DECORATION.specId);
    const given = specId === undefined ? undefined : this.overrides[specId];
    if (given === undefined) return undefined;
    return /^-?\d+$/.test(String(given)) ? BigInt(given) : invalid(`constant ${specId} is given ${given} as its bits`);
  }

  private make(instruction: Instruction): Expression {
    const { nodes, reading } = this;
    const { op, result, operands } = instruction;
    if (!isConstant(instruction)) invalid(`%${result} is not a constant`);
    const type = this.types.ofValue(instruction.type);
    const isSpecial = op.startsWith('Spec');
    const kind = isSpecial ? op.slice('Spec'.length) : op;
    if (kind === 'Undef' || kind === 'ConstantNull') return this.zero(type);
    if (kind === 'Constant' || kind === 'ConstantTrue' || kind === 'ConstantFalse') {
      if (type.kind !== 'scalar' || !!type.isBool === (kind === 'Constant')) mismatch();
      const own = kind === 'Constant' ? literalBits(operands) : BigInt(kind === 'ConstantTrue');
      const bits = (isSpecial ? this.specialized(result) : undefined) ?? own;
      return { ...nodes.constant(type, fromBits(heldAs(type), bits)), usesOverride: isSpecial };
    }
    const inner = kind === 'ConstantOp' ? operationIn(instruction) : instruction;
    const composite = kind === 'ConstantComposite' ? 'CompositeConstruct' : 'CompositeConstructReplicateEXT';
    const operation = OPERATIONS[kind.includes('Composite') ? composite : inner.op];
    if (!operation) refuse(`${nameOfOp(inner)} in a constant`);
    if (type.size > LIMITS.ownMemoryBytes) refuse(`A constant of over ${formatBytes(LIMITS.ownMemoryBytes)}`);
    const values = inner.operands.flatMap((_, i) =>
      isIdOperand(inner.op, i) ? this.of(reading.module.earlier(inner, i).result) : [],
    );
    return apply(nodes, operation, { type, values, literals: inner.operands.slice(values.length) });
  }
}
