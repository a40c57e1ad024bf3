import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import type { AnyScalar } from '../../ir/scalars.ts';
import { STORAGE } from './binary/enumerants.ts';
import { invalid, operand, refuse, type Instruction } from './binary/instruction.ts';
import type { Module } from './binary/module.ts';
import type { Names } from './names.ts';
import { scalarName, type Dialect } from './dialect.ts';

/** Of types, and of constants made of constants. */
export const MOST_NESTING = 200;

const DIMENSIONS = ['1D', '2D', '3D', 'Cube', '2DRect', 'Buffer'];
const ENCODINGS: Readonly<Record<number, string>> = { 0: 'bfloat16_t', 4214: 'floate4m3_t', 4215: 'floate5m2_t' };

/** A float in another encoding than IEEE's is taken as its bits. */
export function scalarIn(type: Instruction | undefined): AnyScalar | undefined {
  if (type?.op === 'TypeBool') return 'bool';
  if (type?.op !== 'TypeInt' && type?.op !== 'TypeFloat') return undefined;
  const [bits, second] = type.operands;
  const kind = type.op === 'TypeInt' ? (second ? 'i' : 'u') : second === undefined ? 'f' : 'u';
  const scalar = `${kind}${bits}`;
  return scalar in SCALAR_SIZES ? (scalar as AnyScalar) : invalid(`%${type.result} has ${bits} bits`);
}

export class TypeNames {
  constructor(
    private readonly module: Module,
    private readonly names: Names,
    private readonly dialect: Dialect,
  ) {}

  /** What goes before a variable's name, and what after. `lengthOf` spells the constant that counts an array. */
  around(type: Instruction, lengthOf: (id: number) => string, depth = 0): [before: string, after: string] {
    const { module, dialect } = this;
    if (depth > MOST_NESTING) refuse(`A type nested over ${MOST_NESTING} deep`);
    const inner = (index: number): [string, string] =>
      this.around(module.definition(operand(type, index)), lengthOf, depth + 1);
    switch (type.op) {
      case 'TypeArray':
      case 'TypeRuntimeArray': {
        const [before, after] = inner(0);
        return [before, `[${type.op === 'TypeArray' ? lengthOf(operand(type, 1)) : ''}]${after}`];
      }
      case 'TypePointer':
        return [`${inner(1).join('')}${type.operands[0] === STORAGE.physical ? '*' : '&'}`, ''];
      case 'TypeVector':
        return [dialect.vector(this.component(type), operand(type, 1)), ''];
      case 'TypeMatrix': {
        const column = module.earlier(type, 0);
        return [dialect.matrix(this.component(column), operand(type, 1), operand(column, 1)), ''];
      }
      case 'TypeSampledImage':
        return [inner(0)[0].replace('texture', 'sampler'), ''];
      default:
        return [this.simple(type), ''];
    }
  }

  private component(type: Instruction): AnyScalar {
    return scalarIn(this.module.earlier(type, 0)) ?? invalid(`%${type.result} is not made of scalars`);
  }

  private simple(type: Instruction): string {
    const { op, operands, result } = type;
    const scalar = scalarIn(type);
    if (scalar) return (op === 'TypeFloat' && ENCODINGS[operands[1] ?? -1]) || scalarName(scalar);
    if (op === 'TypeStruct') return this.names.of(result);
    if (op === 'TypeImage') {
      const [, dimension = 0, , isArrayed, isMultisampled, use] = operands;
      const prefix = this.component(type).charAt(0).replace('f', '');
      const shape = `${DIMENSIONS[dimension] ?? ''}${isMultisampled ? 'MS' : ''}${isArrayed ? 'Array' : ''}`;
      return `${prefix}${use === 2 ? 'image' : 'texture'}${shape}`;
    }
    if (op === 'TypeVoid' || op === 'TypeSampler') return op.slice('Type'.length).toLowerCase();
    return op.startsWith('Type') ? op.slice('Type'.length) : `Type${result}`;
  }
}
