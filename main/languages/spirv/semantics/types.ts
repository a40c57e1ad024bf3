/** SPIR-V's types as the IR's. A buffer's are laid out by its decorations, and the rest as compilers usually do. */
import { scalarType, type ArrayType, type DataType, type ScalarType } from '../../../../shared/data-type.ts';
import type { StructMember, StructType, VectorType } from '../../../../shared/data-type.ts';
import { formatBytes, formatCount } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import type { AnyScalar } from '../../../ir/scalars.ts';
import {
  heldAs,
  isMatrix,
  isStored,
  runtimeArrayOf,
  scalarOf,
  VOID,
  type AddressSpace,
  type TextureType,
  type Type,
} from '../../../ir/types.ts';
import { DECORATION, IMAGE_FORMATS, STORAGE } from '../binary/enumerants.ts';
import { invalid, operand, refuse, type Instruction } from '../binary/instruction.ts';
import type { Reading } from '../reading.ts';
import { scalarName } from '../dialect.ts';
import { MOST_NESTING, scalarIn } from '../type-names.ts';

/** Structs can share members, so a few can make a type that no walk would get through. */
const MOST_PARTS = 65_536;
const ROW_MAJOR = 'row_major ';
const DIMENSIONS: readonly TextureType['dimension'][] = ['1d', '2d', '3d', 'cube'];

/** How the matrices in a struct's member are laid out. */
interface MatrixLayout {
  readonly stride: number;
  readonly isRowMajor: boolean;
}

const SPACES: Readonly<Record<number, AddressSpace>> = {
  [STORAGE.uniformConstant]: 'handle',
  [STORAGE.uniform]: 'uniform',
  [STORAGE.workgroup]: 'workgroup',
  [STORAGE.private]: 'private',
  [STORAGE.function]: 'function',
  [STORAGE.pushConstant]: 'immediate',
  [STORAGE.storageBuffer]: 'storage',
};

export function spaceOf(storage: number): AddressSpace {
  return SPACES[storage] ?? refuse(`A pointer into storage class ${storage}`);
}

function roundUp(multiple: number, value: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export class Types {
  private readonly known = new Map<string | number, Type>();
  private readonly measures = new Map<
    DataType,
    { parts: number; depth: number; hasRows: boolean; hasBools: boolean }
  >();
  private readonly rowMajor = new Set<DataType>();
  private readonly turned = new Map<DataType, DataType>();
  private readonly coherent = new Set<StructMember>();
  private depth = 0;

  constructor(
    private readonly reading: Reading,
    private readonly lengthOf: (constant: number) => number,
  ) {}

  scalar(scalar: AnyScalar): ScalarType {
    const name = scalarName(scalar);
    return this.once(scalar, () =>
      scalar === 'bool' ? { ...scalarType('u32'), name, isBool: true } : { ...scalarType(scalar), name },
    );
  }

  /** A scalar, if `count` is 1. */
  vector(scalar: AnyScalar, count: number): ScalarType | VectorType {
    const element = this.scalar(scalar);
    if (count === 1) return element;
    return this.once(`${scalar} ${count}`, () => {
      const [name, size] = [this.reading.dialect.vector(scalar, count), count * element.size];
      return { kind: 'vector', name, element, count, size, align: count === 3 ? element.size : size };
    });
  }

  /** Such a matrix lies in memory, and in the IR's type, as an array of its rows. */
  isRowMajor(type: DataType): boolean {
    return this.rowMajor.has(type);
  }

  isCoherent(member: StructMember): boolean {
    return this.coherent.has(member);
  }

  holdsRowMajor(type: DataType): boolean {
    return this.measures.get(type)?.hasRows ?? false;
  }

  of(id: number, layout?: MatrixLayout): Type {
    const type = this.reading.module.definition(id);
    const hasLayout = layout && /Matrix|Array/.test(type.op);
    return this.once(hasLayout ? `%${id} ${layout.stride} ${layout.isRowMajor}` : id, () => {
      if (this.depth >= MOST_NESTING) refuse(`A type nested over ${MOST_NESTING} deep`);
      this.depth++;
      try {
        return this.make(type, layout);
      } finally {
        this.depth--;
      }
    });
  }

  /** One that can be stored. An address is a `u64`. */
  data(id: number, layout?: MatrixLayout): DataType {
    const type = this.of(id, layout);
    if (isStored(type)) return type;
    const isOpaque = type.kind === 'pointer' || type.kind === 'texture' || type.kind === 'sampler';
    return isOpaque ? refuse(`Keeping a ${type.kind} as a value`) : invalid(`%${id} is not the type of a value`);
  }

  /** That of a value, whose matrices are by columns wherever it came from. */
  ofValue(id: number): DataType {
    return this.byColumns(this.data(id));
  }

  /** What a variable holds, as users see it: one element of an array of descriptors, and a block's only member. */
  ofVariable(variable: Instruction): Type {
    const { type, isUnwrapped } = this.reading.names.contentsOf(variable);
    const whole = this.of(type.result);
    return (isUnwrapped && (whole as StructType).members[0]?.type) || whole;
  }

  /** Of an array of descriptors. Null if the launch decides. */
  countOf(array: Instruction): number | null {
    return array.op === 'TypeArray' ? this.lengthOf(operand(array, 1)) : null;
  }

  private once<T extends Type>(key: string | number, make: () => T): T {
    const type = this.known.get(key) ?? make();
    this.known.set(key, type);
    return type as T;
  }

  private byColumns(type: DataType): DataType {
    if (!this.holdsRowMajor(type) || type.kind === 'scalar' || type.kind === 'vector') return type;
    let turned = this.turned.get(type);
    if (turned) return turned;
    if (type.kind === 'struct') {
      let size = 0;
      const members = type.members.map(({ name, type: laid }) => {
        const member = { name, type: this.byColumns(laid), offset: roundUp(laid.align, size) };
        size = member.offset + member.type.size;
        return member;
      });
      turned = { ...type, members, size };
    } else if (isMatrix(type)) {
      const column = this.vector(heldAs(type.element.element), type.count);
      turned = {
        ...this.arrayOf(type.name.replace(ROW_MAJOR, ''), column, type.element.count, undefined),
        isMatrix: true,
      };
    } else turned = this.arrayOf(type.name, this.byColumns(type.element), type.count, undefined);
    this.turned.set(type, turned);
    return turned;
  }

  private nameOf(type: Instruction): string {
    return this.reading.typeNames.around(type, (id) => String(this.lengthOf(id))).join('');
  }

  private make(type: Instruction, layout: MatrixLayout | undefined): Type {
    const { module } = this.reading;
    const { op, result } = type;
    const scalar = scalarIn(type);
    if (scalar) {
      const name = this.nameOf(type);
      return name === scalarName(scalar) ? this.scalar(scalar) : { ...this.scalar(scalar), name };
    }
    switch (op) {
      case 'TypeVoid':
        return VOID;
      case 'TypeVector': {
        const [element, count] = [scalarIn(module.earlier(type, 0)), operand(type, 1)];
        if (count > 4) refuse(`A vector of ${count} components`);
        return element && count > 1 ? this.vector(element, count) : invalid(`%${result} is no vector`);
      }
      case 'TypeMatrix':
        return this.matrix(type, layout);
      case 'TypeArray':
      case 'TypeRuntimeArray':
        return this.array(type, layout);
      case 'TypeStruct':
        return this.struct(type);
      case 'TypePointer': {
        const name = this.nameOf(type);
        if (operand(type, 0) === STORAGE.physical) return { ...this.scalar('u64'), name };
        const space = spaceOf(operand(type, 0));
        const access = space === 'uniform' || space === 'immediate' ? 'read' : 'read-write';
        const target = this.of(module.earlier(type, 1).result);
        return { kind: 'pointer', name, space, access, target: isStored(target) ? this.byColumns(target) : target };
      }
      case 'TypeImage':
        return this.image(type);
      case 'TypeSampledImage':
        return { ...this.image(module.earlier(type, 0)), name: this.nameOf(type) };
      case 'TypeSampler':
        return { kind: 'sampler', name: 'sampler' };
      default:
        if (type.form !== 'untyped' || !/^(Type|Unknown)/.test(op)) invalid(`%${result} is not a type`);
        return { kind: 'buffer', name: this.nameOf(type) };
    }
  }

  private part(type: Instruction, index: number, layout?: MatrixLayout): DataType {
    const { module } = this.reading;
    const part = module.definition(operand(type, index));
    // A struct may hold the address of its own kind.
    return this.data(part.op === 'TypePointer' ? part.result : module.earlier(type, index).result, layout);
  }

  /** Such a type is in no buffer. naga gives it a layout all the same, in which a bool takes a byte. */
  private holdsBools(type: DataType): boolean {
    return this.measures.get(type)?.hasBools ?? scalarOf(type)?.isBool ?? false;
  }

  private measured<T extends DataType>(type: T, parts: readonly DataType[]): T {
    const measure = {
      parts: 1,
      depth: 1,
      hasRows: this.isRowMajor(type),
      hasBools: parts.some((part) => this.holdsBools(part)),
    };
    for (const part of parts) {
      const { parts: count = 1, depth = 0, hasRows = false } = this.measures.get(part) ?? {};
      measure.parts += count;
      measure.depth = Math.max(measure.depth, depth + 1);
      measure.hasRows ||= hasRows;
    }
    if (measure.depth > MOST_NESTING) refuse(`A type nested over ${MOST_NESTING} deep`);
    if (measure.parts > MOST_PARTS) refuse(`A type of over ${formatCount(MOST_PARTS)} parts`);
    if (type.size >= LIMITS.bindingBytes) refuse(`A type of ${formatBytes(LIMITS.bindingBytes)} or more`);
    this.measures.set(type, measure);
    return type;
  }

  /** The last element has no padding after it, since a binding need not have room for any. */
  private arrayOf(name: string, element: DataType, count: number | null, given: number | undefined): ArrayType {
    // A length that the pipeline is meant to set may be 0 by default.
    const stride = given ?? Math.max(element.align, roundUp(element.align, element.size));
    if (stride < Math.max(1, element.size) || stride >= LIMITS.bindingBytes)
      invalid(`the elements of ${name} have ${element.size} bytes, and a stride of ${stride}`);
    if (runtimeArrayOf(element)) invalid(`the elements of ${name} have no fixed size`);
    const size = count ? stride * (count - 1) + element.size : 0;
    return { kind: 'array', name, element, count, stride, size, align: element.align };
  }

  private array(type: Instruction, layout: MatrixLayout | undefined): ArrayType {
    const element = this.part(type, 0, layout);
    const count = this.countOf(type);
    const stride = this.holdsBools(element)
      ? undefined
      : this.reading.module.decoration(type.result, DECORATION.arrayStride);
    return this.measured(this.arrayOf(this.nameOf(type), element, count, stride), [element]);
  }

  private matrix(type: Instruction, layout: MatrixLayout | undefined): ArrayType {
    const [column, columns] = [this.part(type, 0), operand(type, 1)];
    if (column.kind !== 'vector' || columns < 2 || columns > 4) invalid(`%${type.result} is no matrix`);
    const name = this.nameOf(type);
    const laid = layout?.isRowMajor
      ? this.arrayOf(ROW_MAJOR + name, this.vector(heldAs(column.element), columns), column.count, layout.stride)
      : this.arrayOf(name, column, columns, layout?.stride);
    const matrix = { ...laid, isMatrix: true } as const;
    if (layout?.isRowMajor) this.rowMajor.add(matrix);
    return this.measured(matrix, [column]);
  }

  private struct(type: Instruction): StructType {
    const { module, names } = this.reading;
    const { result, operands } = type;
    const types = operands.map((_, index) => {
      const stride = module.decoration(result, DECORATION.matrixStride, index);
      const isRowMajor = module.has(result, DECORATION.rowMajor, index);
      return this.part(type, index, stride === undefined ? undefined : { stride, isRowMajor });
    });
    const isLaidOut = !types.some((member) => this.holdsBools(member));
    let [end, size, align] = [0, 0, 1];
    const members = types.map((member, index) => {
      if (runtimeArrayOf(member) && (index < operands.length - 1 || member.kind === 'struct'))
        refuse('A runtime-sized array that is not the last member of its block');
      const given = isLaidOut ? module.decoration(result, DECORATION.offset, index) : undefined;
      const offset = given ?? roundUp(member.align, end);
      end = offset + member.size;
      [size, align] = [Math.max(size, end), Math.max(align, member.align)];
      const laid = { name: names.ofMember(result, index), offset, type: member };
      if (module.isCoherent(result, index)) this.coherent.add(laid);
      return laid;
    });
    return this.measured({ kind: 'struct', name: names.of(result), members, size, align }, types);
  }

  private image(type: Instruction): TextureType {
    const channel = type.op === 'TypeImage' ? scalarIn(this.reading.module.earlier(type, 0)) : undefined;
    if (!channel || channel === 'bool') invalid(`%${type.result} is no image`);
    const isStorage = operand(type, 5) === 2;
    return {
      kind: 'texture',
      name: this.nameOf(type),
      usage: isStorage ? 'storage' : 'sampled',
      dimension: DIMENSIONS[operand(type, 1)] ?? '1d',
      arrayed: operand(type, 3) !== 0,
      multisampled: operand(type, 4) !== 0,
      channel: this.scalar(channel),
      format: IMAGE_FORMATS[operand(type, 6)] ?? null,
      access: isStorage ? 'read-write' : 'read',
    };
  }
}
