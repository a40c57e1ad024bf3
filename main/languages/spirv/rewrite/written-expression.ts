/** A GLSL expression that a user has typed, as IR. It can only read. */
import jsep from 'jsep';
import type { BuiltinName } from '../../../ir/builtins.ts';
import type { Expression } from '../../../ir/ir.ts';
import { isComparison, type BinaryOperator } from '../../../ir/primitives.ts';
import { bitsOf, kindOf, type AnyScalar } from '../../../ir/scalars.ts';
import { isIndexable, type Type } from '../../../ir/types.ts';
import { messageOf } from '../../../../shared/errors.ts';
import { CannotRewrite } from '../../rewriter.ts';
import { scalarName } from '../dialect.ts';
import { heldIn, mismatch, widthOf, type Nodes } from '../semantics/nodes.ts';
import { load, stepInto, type Pointer } from '../semantics/pointers.ts';

export type Resolver = (name: string) => Pointer | undefined;
export class UnknownName extends CannotRewrite {}

const NUMBER = /(?<![\w.])(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)[uf]?(?!\w)/gi;
const SCALARS: readonly AnyScalar[] = [
  'bool',
  'i8',
  'u8',
  'i16',
  'u16',
  'i32',
  'u32',
  'i64',
  'u64',
  'f16',
  'f32',
  'f64',
];
const VECTORS: Readonly<Record<string, AnyScalar>> = {
  bvec: 'bool',
  ivec: 'i32',
  uvec: 'u32',
  vec: 'f32',
  dvec: 'f64',
};
const BITCASTS = new Map<string, AnyScalar>([
  ['floatBitsToInt', 'i32'],
  ['floatBitsToUint', 'u32'],
  ['intBitsToFloat', 'f32'],
  ['uintBitsToFloat', 'f32'],
  ...SCALARS.map((scalar) => [`bitcast_${scalarName(scalar)}`, scalar] as const),
]);
const ARITHMETIC = ['+', '-', '*', '/', '%'];
const BITWISE = ['&', '|', '^', '<<', '>>'];

interface Signature {
  readonly builtin: BuiltinName;
  readonly count: number;
  readonly takes: 'number' | 'float' | 'bool';
  /** Where that is not the arguments' own type. */
  readonly gives?: 'scalar' | 'bool';
}

const group = (names: string, signature: Omit<Signature, 'builtin'>): [string, Signature][] =>
  names
    .split(' ')
    .map((builtin) => [
      builtin.toLowerCase().replace('infinite', 'inf'),
      { ...signature, builtin: builtin as BuiltinName },
    ]);
const FUNCTIONS = new Map([
  ...group('abs', { count: 1, takes: 'number' }),
  ...group('min max', { count: 2, takes: 'number' }),
  ...group('clamp', { count: 3, takes: 'number' }),
  ...group('floor ceil trunc fract sqrt exp exp2 log log2 sin cos tan tanh', { count: 1, takes: 'float' }),
  ...group('pow', { count: 2, takes: 'float' }),
  ...group('length', { count: 1, takes: 'float', gives: 'scalar' }),
  ...group('dot distance', { count: 2, takes: 'float', gives: 'scalar' }),
  ...group('isNan isInfinite', { count: 1, takes: 'float', gives: 'bool' }),
  ...group('all any', { count: 1, takes: 'bool', gives: 'scalar' }),
]);

export class WrittenExpression {
  constructor(
    private readonly n: Nodes,
    private readonly resolve: Resolver,
  ) {}

  read(text: string): Expression {
    // The parser knows JavaScript's numbers alone, and no angle brackets.
    const plain = text.replace(NUMBER, '"$&"').replace(/\bbitcast<(\w+)>/g, 'bitcast_$1');
    let tree: jsep.Expression;
    try {
      tree = jsep(plain);
    } catch (error) {
      throw new CannotRewrite(
        `\`${text}\` is not an expression (${messageOf(error).replace(/ at character \d+$/, '')})`,
      );
    }
    return this.value(tree);
  }

  test(value: Expression): Expression {
    if (value.type.kind !== 'scalar' || heldIn(value.type) !== 'bool')
      throw new CannotRewrite(`a condition has to be a bool, and this is ${value.type.name}`);
    return value;
  }

  private value(given: jsep.Expression): Expression {
    const { n } = this;
    const node = given as jsep.CoreExpression;
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'boolean'
          ? n.constant(n.types.scalar('bool'), node.value)
          : this.number(String(node.value));
      case 'Identifier':
      case 'MemberExpression':
        return this.loaded(this.place(node));
      case 'UnaryExpression': {
        const { operator } = node;
        const operand = this.value(node.argument);
        if (operator === '!' || operator === '~')
          return n.unary(operator, n.read(operand, operator === '!' ? 'bool' : 'int'));
        if (heldIn(operand.type) === 'bool') mismatch();
        return operator === '-' ? n.unary('-', operand) : operand;
      }
      case 'BinaryExpression':
        return this.binary(node.operator, this.value(node.left), this.value(node.right));
      case 'CallExpression':
        return this.call(node);
      default:
        throw new CannotRewrite('the expression and the condition must each be one expression, without `?:`');
    }
  }

  private number(text: string): Expression {
    const isWhole = /^(0x[\da-f]+|\d+)u?$/i.test(text);
    const digits = isWhole ? text.replace(/u$/i, '').replace(/^0(?=\d)/, '0o') : text.replace(/f$/i, '');
    const value = Number(digits);
    if (Number.isNaN(value) || !text) throw new CannotRewrite(`${text} is not a number`);
    const scalar = !isWhole ? 'f32' : value >= 2 ** 32 ? 'i64' : /u$/i.test(text) || value >= 2 ** 31 ? 'u32' : 'i32';
    return this.n.number(this.n.types.scalar(scalar), scalar === 'i64' ? BigInt(digits) : value);
  }

  private loaded(pointer: Pointer): Expression {
    return load(this.n, pointer, this.typeAt(pointer));
  }

  private typeAt(pointer: Pointer): Type {
    if (pointer.kind === 'value') return pointer.value.type;
    if (pointer.kind === 'column' || this.n.types.holdsRowMajor(pointer.reference.type as never))
      throw new CannotRewrite('it has a matrix that is stored by rows');
    return pointer.reference.type;
  }

  private place(given: jsep.Expression): Pointer {
    const { n } = this;
    const node = given as jsep.CoreExpression;
    if (node.type === 'Identifier') {
      const known = this.resolve(node.name);
      if (!known) throw new UnknownName(`${node.name} is not declared there, or the compiler has left it out`);
      return known;
    }
    if (node.type !== 'MemberExpression') return { kind: 'value', value: this.value(node) };
    const base = this.place(node.object);
    if (node.computed && (base.kind === 'descriptors' || isIndexable(this.typeAt(base))))
      return stepInto(n, base, this.value(node.property));
    const type = base.kind === 'value' ? base.value.type : base.reference.type;
    const name = node.computed ? '[]' : (node.property as jsep.Identifier).name;
    const member = type.kind === 'struct' ? type.members.findIndex((each) => each.name === name) : -1;
    if (member >= 0) return stepInto(n, base, n.u32(member));
    const components = [...name].map((letter) => 'xyzwrgba'.indexOf(letter) % 4);
    if (type.kind !== 'vector' || components.length > 4 || components.some((i) => i < 0 || i >= type.count))
      throw new CannotRewrite(`${type.name} has no ${name}`);
    const parts = components.map((i) => this.loaded(stepInto(n, base, n.u32(i))));
    const whole = n.types.vector(heldIn(type), parts.length);
    return { kind: 'value', value: parts[1] ? n.construct(whole, parts) : (parts[0] as Expression) };
  }

  /** With GLSL's implicit conversions, and each scalar as wide as the vectors. */
  private alike(values: readonly Expression[], least: AnyScalar = 'bool'): Expression[] {
    const { n } = this;
    const scalars = values.map(({ type }) => heldIn(type));
    if (new Set(scalars.map((each) => each === 'bool')).size > 1) mismatch();
    const scalar = SCALARS[Math.max(...[least, ...scalars].map((each) => SCALARS.indexOf(each)))] as AnyScalar;
    const type = n.types.vector(scalar, Math.max(...values.map((value) => widthOf(value.type))));
    return values.map((value) => {
      const converted = n.convert(value, scalar);
      return value.type.kind === 'scalar' ? n.splat(converted, type) : n.as(converted, type);
    });
  }

  private binary(operator: string, a: Expression, b: Expression): Expression {
    const { n } = this;
    const bool = n.types.scalar('bool');
    if (operator === '&&' || operator === '||')
      return n.node({ kind: 'logical', operator, left: this.test(a), right: this.test(b), type: bool });
    const known = operator as BinaryOperator;
    if (![...ARITHMETIC, ...BITWISE].includes(operator) && !isComparison(known))
      throw new CannotRewrite(`GLSL has no ${operator}`);
    if (operator === '<<' || operator === '>>') {
      const count = n.convert(n.read(b, 'int'), 'u32');
      const type = n.shaped(a.type, 'u32');
      return n.binary(
        operator,
        n.read(a, 'int'),
        count.type.kind === 'scalar' ? n.splat(count, type) : n.as(count, type),
      );
    }
    const [left, right] = this.alike([a, b]) as [Expression, Expression];
    const [kind, isEquality] = [kindOf(heldIn(left.type)), operator === '==' || operator === '!='];
    if ((kind === 'bool' && !isEquality) || (kind === 'float' && BITWISE.includes(operator))) mismatch();
    const result = n.binary(known, left, right);
    return isEquality && left.type.kind === 'vector'
      ? n.builtin(operator === '==' ? 'all' : 'any', bool, result)
      : result;
  }

  private call({ callee, arguments: given }: jsep.CallExpression): Expression {
    const { n } = this;
    const node = callee as jsep.CoreExpression;
    if (node.type === 'MemberExpression' && node.property.name === 'length')
      return this.lengthOf(this.place(node.object));
    const name = node.type === 'Identifier' ? node.name : '';
    const args = given.map((each) => this.value(each));
    const [first = mismatch()] = args;

    const [, stem = '', width] = /^(\w*vec)([234])$/.exec(name) ?? [];
    const target = width ? VECTORS[stem] : SCALARS.find((scalar) => scalarName(scalar) === name);
    if (target) {
      const [type, parts] = [n.types.vector(target, Number(width ?? 1)), args.map((each) => n.convert(each, target))];
      return args.length === 1 && first.type.kind === 'scalar'
        ? n.splat(parts[0] as Expression, type)
        : n.construct(type, parts);
    }
    const bits = BITCASTS.get(name);
    if (bits) {
      const fits = args.length === 1 && bits !== 'bool' && bitsOf(heldIn(first.type)) === bitsOf(bits);
      return fits ? n.node({ kind: 'bitcast', operand: first, type: n.shaped(first.type, bits) }) : mismatch();
    }
    const signature = FUNCTIONS.get(name);
    if (!signature) throw new CannotRewrite(`it can call only conversions and ${[...FUNCTIONS.keys()].join(', ')}`);
    const { builtin, count, takes, gives } = signature;
    if (args.length !== count || (heldIn(first.type) === 'bool') !== (takes === 'bool')) mismatch();
    const operands = this.alike(args, takes === 'float' && kindOf(heldIn(first.type)) !== 'float' ? 'f32' : undefined);
    const { type } = operands[0] as Expression;
    const result = gives === 'bool' ? n.shaped(type, 'bool') : gives ? n.types.scalar(heldIn(type)) : type;
    return n.builtin(builtin, result, ...operands);
  }

  private lengthOf(pointer: Pointer): Expression {
    const { n } = this;
    const type = this.typeAt(pointer);
    if (!isIndexable(type)) mismatch();
    if (type.count !== null || pointer.kind !== 'memory') return n.number(n.types.scalar('i32'), type.count ?? 0);
    const { reference } = pointer;
    const { space, access } = reference;
    const address = n.node({
      kind: 'address',
      reference,
      type: { kind: 'pointer', name: '', space, access, target: type },
    });
    return n.convert(n.builtin('arrayLength', n.types.scalar('u32'), address), 'i32');
  }
}
