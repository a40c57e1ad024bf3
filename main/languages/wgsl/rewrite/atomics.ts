/** Declares a scalar atomic, and rewrites every access to it. WGSL has no atomic float, so that becomes its bits. */
import type { ExpressionElem } from 'wesl/core';
import { orShaderError, ShaderError } from '../../../ir/error.ts';
import type { Expression, Kernel, Reference, Statement } from '../../../ir/ir.ts';
import { isSameSpan, type Span } from '../../../ir/source.ts';
import { nodesOf } from '../../../ir/walk.ts';
import { CannotRewrite } from '../../rewriter.ts';
import { edited, indentOf, separatorAt, unusedName, type Quote, type TextEdit } from '../../text-edits.ts';
import { compileKernel } from '../compile.ts';
import { specifierOf } from '../semantics/type.ts';
import { attributeOf, nameOf, parseModule } from '../syntax/parse.ts';
import { isAccess, isRepeatable, pathToAccess, refuse, spellingOf, stepsOf, textOf } from './reading.ts';
import { listHolding, variableOf, writtenNodes } from './reading.ts';
import { isFreeStatement } from './statements.ts';

type Store = Extract<Statement, { kind: 'store' }>;

const CALLS: Readonly<Record<string, string>> = {
  '+': 'atomicAdd',
  '-': 'atomicSub',
  '&': 'atomicAnd',
  '|': 'atomicOr',
  '^': 'atomicXor',
  min: 'atomicMin',
  max: 'atomicMax',
};

/** The same for all elements of an array. */
function fieldOf(reference: Reference): string {
  const steps = stepsOf(reference).map((step) => (step.kind === 'member-reference' ? step.member.name : '[]'));
  return [variableOf(reference)?.name, ...steps].join('.');
}

function declaredType(kernel: Kernel, reference: Reference): Span {
  const { declarations } = parseModule(kernel.source.code);
  const declared = declarations.get(variableOf(reference)?.name ?? '');
  const partOf = (whole: ExpressionElem | undefined, step: Reference): ExpressionElem | undefined => {
    if (whole?.kind !== 'ref' && whole?.kind !== 'type') return undefined;
    const { name, args } = specifierOf(whole);
    const named = declarations.get(name);
    if (named?.kind === 'alias') return partOf(named.typeRef, step);
    if (named?.kind === 'struct' && step.kind === 'member-reference') return named.members[step.member.index]?.typeRef;
    return name === 'array' ? args[0] : undefined;
  };
  const type = stepsOf(reference).reduce(partOf, declared?.kind === 'gvar' ? declared.name.typeRef : undefined);
  const canBeAtomic = ['u32', 'i32', 'f32'].includes(reference.type.name);
  return type && canBeAtomic
    ? type
    : refuse(kernel, reference.span, 'is of a type or in a place that cannot be atomic');
}

/** The module's other entry points use the same declarations. */
function everyKernel(kernel: Kernel): Kernel[] {
  const { code } = kernel.source;
  return [...parseModule(code).declarations.values()].flatMap((node) => {
    if (node.kind !== 'fn' || !attributeOf(node, 'compute')) return [];
    if (nameOf(node) === kernel.entryPoint.name) return kernel;
    const other = orShaderError(() => compileKernel(code, nameOf(node), {}));
    return other instanceof ShaderError ? [] : other;
  });
}

class Conversion {
  private readonly code: string;

  constructor(private readonly kernel: Kernel) {
    this.code = kernel.source.code;
  }

  load({ type, span }: Reference): TextEdit {
    return { ...span, text: (quote) => fromBits(type.name, `atomicLoad(&${quote(span)})`) };
  }

  /** The loads in a store's value that are of its own place. */
  oldValues({ reference, value }: Store): Expression[] {
    const { kernel } = this;
    return nodesOf([value]).flatMap((node) =>
      node.kind === 'load' && spellingOf(kernel, node.reference) === spellingOf(kernel, reference) ? node : [],
    );
  }

  store(node: Store): TextEdit[] {
    const { reference, value, span } = node;
    const olds = this.oldValues(node);
    const call = { start: span.start, end: span.end - Number(this.code[span.end - 1] === ';') };
    const calling = (name: string, operand: (quote: Quote) => string): TextEdit[] => [
      { ...call, text: (quote) => `${name}(&${quote(reference.span)}, ${operand(quote)})` },
    ];
    const { name: type } = reference.type;
    if (olds.length === 0) return calling('atomicStore', (quote) => toBits(type, this.valueText(node, quote)));

    const operation = value.kind === 'binary' ? value.operator : value.kind === 'builtin' ? value.name : '';
    const operands = value.kind === 'binary' ? [value.left, value.right] : value.kind === 'builtin' ? value.args : [];
    const [old] = olds;
    const other =
      operands[0] === old ? operands[1] : operands[1] === old && operation !== '-' ? operands[0] : undefined;
    const name = CALLS[operation];
    if (name && other && type !== 'f32' && olds.length === 1)
      return calling(name, (quote) => (isSameSpan(other.span, span) ? '1' : quote(other.span)));
    return this.exchange(node, olds);
  }

  /** With the parentheses that the IR's span leaves out. */
  private valueText({ reference, span }: Store, quote: Quote): string {
    const start = this.code.indexOf('=', reference.span.end) + 1;
    return quote({ start, end: span.end }).replace(/;$/, '').trim();
  }

  private exchange(node: Store, olds: readonly Expression[]): TextEdit[] {
    const { code, kernel } = this;
    const { reference, value, span } = node;
    if (![reference, value].flatMap((part) => writtenNodes(kernel, part)).every(isRepeatable))
      refuse(kernel, span, 'has effects of its own, so it cannot be tried again in a loop');
    const old = unusedName(code, 'old');
    const current = fromBits(reference.type.name, old);
    const isCompound = value.kind === 'binary' && isSameSpan(value.left.span, reference.span);
    const operand = (quote: Quote): string =>
      isCompound && isSameSpan(value.right.span, span) ? '1' : this.valueText(node, quote);
    const separator = separatorAt(code, span);
    const inner = separator === ' ' ? separator : separator + indentOf(code);
    const text = (quote: Quote): string => {
      const place = `&${quote(reference.span)}`;
      const next = isCompound ? `${current} ${value.operator} (${operand(quote)})` : operand(quote);
      const attempt = `atomicCompareExchangeWeak(${place}, ${old}, ${toBits(reference.type.name, next)})`;
      return `loop {${inner}let ${old} = atomicLoad(${place});${inner}if (${attempt}.exchanged) { break; }${separator}}`;
    };
    const mentions = olds.filter((each) => !isSameSpan(each.span, reference.span));
    return [{ ...span, text }, ...mentions.map((each) => ({ ...each.span, text: current }))];
  }
}

function fromBits(type: string, text: string): string {
  return type === 'f32' ? `bitcast<f32>(${text})` : text;
}

/** `bitcast` would take a literal for an integer. */
function toBits(type: string, text: string): string {
  return type === 'f32' ? `bitcast<u32>(${/^[-\d.]+$/.test(text) ? `f32(${text})` : text})` : text;
}

/** `if (v > top) { top = v; }` as one statement. */
function asExtreme(kernel: Kernel, store: Span): TextEdit[] {
  const [branch, node] = pathToAccess(kernel, store).slice(-2);
  if (branch?.kind !== 'if' || node?.kind !== 'store' || branch.condition.kind !== 'binary') return [];
  const { operator, left, right } = branch.condition;
  const [place, value, ...sides] = [node.reference, node.value, left, right].map((each) => spellingOf(kernel, each));
  const isPlain =
    branch.accept.length === 1 && branch.reject.length === 0 && isFreeStatement(kernel.source.code, branch.span);
  const comparesThem = sides.includes(place as string) && sides.includes(value as string) && /^[<>]=?$/.test(operator);
  if (!isPlain || !comparesThem || !isRepeatable(branch.condition)) return [];
  const name = operator.startsWith('>') === (sides[0] === value) ? 'max' : 'min';
  const written = textOf(kernel, node.reference.span);
  return [{ ...branch.span, text: `${written} = ${name}(${written}, ${textOf(kernel, node.value.span)});` }];
}

/** `let slot = n; n = slot + 1;` with an update that names its place. */
function asUpdate(kernel: Kernel, store: Span): TextEdit[] {
  const node = pathToAccess(kernel, store).at(-1);
  if (node?.kind !== 'store' || node.value.kind !== 'binary' || node.value.operator !== '+') return [];
  const list = listHolding(kernel, node);
  const held = list[list.indexOf(node) - 1];
  const place = spellingOf(kernel, node.reference);
  if (held?.kind !== 'let' || held.initializer.kind !== 'load') return [];
  const old = [node.value.left, node.value.right].find((each) => each.kind === 'value' && each.value === held.value);
  const isOfPlace = spellingOf(kernel, held.initializer.reference) === place;
  return old && isOfPlace ? [{ ...old.span, text: textOf(kernel, node.reference.span) }] : [];
}

function requireAllKernels(kernel: Kernel, code: string): string {
  for (const { entryPoint } of everyKernel(kernel).filter((each) => each !== kernel)) {
    const changed = orShaderError(() => compileKernel(code, entryPoint.name, {}));
    if (changed instanceof ShaderError)
      throw new CannotRewrite(`with an atomic, ${entryPoint.name} would not compile: ${changed.message}`);
  }
  return code;
}

export function withAtomics(kernel: Kernel, stores: readonly Span[]): string {
  const joined = stores.flatMap((store) => [...asExtreme(kernel, store), ...asUpdate(kernel, store)]);
  // They still race, and are made atomic in the next round.
  if (joined.length > 0) return edited(kernel.source.code, joined);
  const conversion = new Conversion(kernel);
  const edits = new Map<string, TextEdit>();
  const add = (edit: TextEdit): unknown => edits.set(`${edit.start} ${edit.end}`, edit);
  const fields = new Set<string>();
  for (const span of stores) {
    const node = pathToAccess(kernel, span).at(-1);
    if (node?.kind !== 'store' || conversion.oldValues(node).length === 0)
      refuse(kernel, span, 'is not read and written in one statement');
    const { start, end } = declaredType(kernel, node.reference);
    add({ start, end, text: `atomic<${node.reference.type.name === 'i32' ? 'i32' : 'u32'}>` });
    fields.add(fieldOf(node.reference));
  }
  const accesses = nodesOf(everyKernel(kernel).flatMap(({ functions }) => functions.flatMap(({ body }) => body)))
    .filter(isAccess)
    .filter(({ reference }) => fields.has(fieldOf(reference)));
  const olds = new Set(accesses.flatMap((node) => (node.kind === 'store' ? conversion.oldValues(node) : [])));
  for (const node of accesses) {
    if (node.kind === 'store') conversion.store(node).forEach(add);
    else if (node.kind !== 'load')
      refuse(kernel, node.span, `takes the address of ${textOf(kernel, node.reference.span)}`);
    else if (!olds.has(node)) add(conversion.load(node.reference));
  }
  return requireAllKernels(kernel, edited(kernel.source.code, [...edits.values()]));
}
