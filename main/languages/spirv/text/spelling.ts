/** What a listing calls each instruction: GLSL's operator or function where it has one. */
import { LINE_BREAK } from '../../../ir/source.ts';
import type { SharedSpace } from '../../../ir/ir.ts';
import { idOperands, nameOfOp, operand, type Instruction } from '../binary/instruction.ts';
import { acquiredBy, releasedBy, spacesIn, threadScope } from '../binary/memory-semantics.ts';
import type { Module } from '../binary/module.ts';
import { isIdOperand, OPCODES, type Op } from '../binary/opcodes.ts';

/** How tightly each kind of expression binds. Shifts and bit operations always get brackets, which people forget. */
export const BINDING = { choice: 1, logic: 2, comparison: 3, bits: 4, sum: 5, product: 6, prefix: 7, postfix: 8 };

const INFIX: readonly (readonly [RegExp, string, number])[] = [
  [/^[IF]Add$/, '+', BINDING.sum],
  [/^[IF]Sub$/, '-', BINDING.sum],
  [/^[IF]Mul$|Times/, '*', BINDING.product],
  [/^[USF]Div$/, '/', BINDING.product],
  [/^(UMod|[SF]Rem)$/, '%', BINDING.product],
  [/^ShiftLeft/, '<<', BINDING.bits],
  [/^ShiftRight/, '>>', BINDING.bits],
  [/^BitwiseAnd/, '&', BINDING.bits],
  [/^BitwiseOr/, '|', BINDING.bits],
  [/^BitwiseXor/, '^', BINDING.bits],
  [/^(I|Logical|FOrd)Equal$/, '==', BINDING.comparison],
  [/^(I|Logical|FUnord)NotEqual$/, '!=', BINDING.comparison],
  [/^([US]|FOrd)LessThan$/, '<', BINDING.comparison],
  [/^([US]|FOrd)LessThanEqual$/, '<=', BINDING.comparison],
  [/^([US]|FOrd)GreaterThan$/, '>', BINDING.comparison],
  [/^([US]|FOrd)GreaterThanEqual$/, '>=', BINDING.comparison],
  [/^LogicalAnd$/, '&&', BINDING.logic],
  [/^LogicalOr$/, '||', BINDING.logic],
];

export const INFIXES: ReadonlyMap<Op, { readonly sign: string; readonly binding: number }> = new Map(
  [...OPCODES.values()].flatMap(({ op }) => {
    const [, sign, binding] = INFIX.find(([names]) => names.test(op)) ?? [];
    return sign && binding ? [[op, { sign, binding }] as const] : [];
  }),
);

export const PREFIXES: Readonly<Partial<Record<Op, string>>> = {
  SNegate: '-',
  FNegate: '-',
  Not: '~',
  LogicalNot: '!',
};

export const OPPOSITES: Readonly<Record<string, string>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};

/** How an instruction reads its integers, where that matters. */
export function signOf(op: string): 'i' | 'u' | undefined {
  if (/^S(Div|Rem|Mod|Less|Greater|Convert|Min|Max|Clamp|Abs)|^ConvertSToF|^ShiftRightArith|^BitFieldS/.test(op))
    return 'i';
  return /^U(Div|Mod|Less|Greater|Convert|Min|Max|Clamp)|^ConvertUToF|^ShiftRightLog|^BitFieldU/.test(op)
    ? 'u'
    : undefined;
}

const NAMES: Readonly<Record<string, string>> = {
  BitFieldSExtract: 'bitfieldExtract',
  BitFieldUExtract: 'bitfieldExtract',
  BitFieldInsert: 'bitfieldInsert',
  BitReverse: 'bitfieldReverse',
  CompositeInsert: 'insert',
  VectorInsertDynamic: 'insert',
  VectorShuffle: 'shuffle',
  ImageRead: 'imageLoad',
  ImageWrite: 'imageStore',
  ImageFetch: 'texelFetch',
  ImageQuerySize: 'imageSize',
  ImageQuerySizeLod: 'textureSize',
  MatrixInverse: 'inverse',
  AtomicCompareExchange: 'atomicCompSwap',
};
const SPACE_WORDS: Readonly<Record<SharedSpace, string>> = { storage: 'Buffer', workgroup: 'Shared', texture: 'Image' };
const SCANS = ['', 'Inclusive', 'Exclusive', 'Clustered'];

/** An argument is an id, or a word to show as it is. */
export interface Call {
  readonly name: string;
  readonly args: readonly (number | string)[];
}

function lowerFirst(name: string): string {
  return name.charAt(0).toLowerCase() + name.slice(1);
}

function functionName(op: string): string {
  return NAMES[op] ?? lowerFirst(op.replace(/^[FSUN](?=Abs|Sign|Min|Max|Clamp|Mix|Mod)/, ''));
}

function barrierCall({ op }: Instruction, constant: (index: number) => number): Call {
  const isControl = op === 'ControlBarrier';
  const [scope, spaces] = [threadScope(constant(0)), spacesIn(constant(isControl ? 2 : 1))];
  const words = spaces.map((space) => SPACE_WORDS[space]);
  if (isControl && scope === 'subgroup') return { name: 'subgroupBarrier', args: [] };
  if (isControl && words.join() === 'Shared') return { name: 'barrier', args: [] };
  if (isControl) return { name: 'controlBarrier', args: words.map(lowerFirst) };
  const name = { subgroup: 'subgroupMemoryBarrier', workgroup: 'groupMemoryBarrier', device: 'memoryBarrier' }[
    scope ?? 'device'
  ];
  if (words.length === 1) return { name: `${name}${words.join()}`, args: [] };
  return { name, args: words.length === 3 ? [] : words.map(lowerFirst) };
}

function atomicCall(instruction: Instruction, constant: (index: number) => number): Call {
  const { op, operands } = instruction;
  const values = op.includes('Compare') ? operands.slice(4).reverse() : operands.slice(3);
  const order = [acquiredBy(constant(2)).length > 0 && 'acquire', releasedBy(constant(2)).length > 0 && 'release'];
  const name = functionName(op.replace(/^Atomic[IF](?=[A-Z])|EXT$/g, (found) => (found === 'EXT' ? '' : 'Atomic')));
  return { name, args: [operand(instruction, 0), ...values, ...order.filter((word) => word !== false)] };
}

/** For whatever has no operator. */
export function callOf(module: Module, instruction: Instruction): Call {
  const { op, operands } = instruction;
  const constant = (index: number): number => module.definition(operand(instruction, index)).operands[0] ?? 0;
  if (op === 'ControlBarrier' || op === 'MemoryBarrier') return barrierCall(instruction, constant);
  if (op.startsWith('Atomic')) return atomicCall(instruction, constant);
  if (module.isPrintf(instruction)) {
    const format = JSON.stringify(module.debug.string(operand(instruction, 2))).replace(LINE_BREAK, ' ');
    return { name: 'debugPrintfEXT', args: [format, ...operands.slice(3)] };
  }
  if (op === 'ExtInst')
    return {
      name: functionName(module.glslOp(instruction) ?? `Extended${operands[1]}`),
      args: idOperands(instruction),
    };
  if (op.startsWith('GroupNonUniform')) {
    const scan = isIdOperand(op, 1) ? '' : (SCANS[operand(instruction, 1)] ?? 'Partitioned');
    const name = op.replace(/^GroupNonUniform([IF](?=Add|Mul|Min|Max)|Bitwise|Logical)?/, '');
    return { name: `subgroup${scan}${name}`, args: idOperands(instruction).slice(1) };
  }
  const isId = (word: number, i: number): boolean => isIdOperand(op, i) && module.definitions.has(word);
  const args = operands.map((word, i) => (isId(word, i) ? word : String(word)));
  return { name: op === 'Unknown' ? nameOfOp(instruction) : functionName(op), args };
}
