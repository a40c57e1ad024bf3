/**
 * How a kernel loads and stores its buffers, and what it does with the values, without running it. Calls are followed
 * into their callees, so pointers and values keep their origin through `let`, `var` and parameters.
 */
import type { Slot } from '../../../shared/findings.ts';
import { unsupported, withLocatedErrors } from '../error.ts';
import { alwaysExits, mayExit } from './exits.ts';
import { ADDRESS_GROUP } from '../ir.ts';
import type { BuiltinInput, Expression, Kernel, NamedValue, Reference, Statement, Variable } from '../ir.ts';
import { elementOf, memberOf, wholeOf, type VariablePart } from './parts.ts';
import { operation, type Condition, type Quantity } from './quantities.ts';
import type { Span } from '../source.ts';
import { isInteger, scalarOf } from '../types.ts';
import { partsOf } from '../values.ts';
import { childrenOf, rootOf, walk } from '../walk.ts';

export interface ResourceAccess extends VariablePart {
  /** An atomic that reads and writes is one of each. */
  readonly kind: 'load' | 'store';
  readonly span: Span;
  /** What holds whenever it runs. */
  readonly conditions: readonly Condition[];
}

/** A loaded value that is only copied, or tested against zero, has no consumer. */
export interface Consumption extends VariablePart {
  /** `masked`: as a number, but after bit operations. `bits`: by `bitcast` or an unpacking builtin. */
  readonly as: 'number' | 'masked' | 'bits';
  /** Of the load. */
  readonly span: Span;
  readonly consumerSpan: Span;
}

export interface KernelAccesses {
  readonly accesses: readonly ResourceAccess[];
  readonly consumptions: readonly Consumption[];
}

/** Loaded bytes that a value holds. */
interface Origin {
  readonly place: VariablePart;
  readonly span: Span;
  /** The value is laid out like the place, so a part of one is that part of the other. */
  readonly isWhole: boolean;
  readonly isMasked: boolean;
}

/** What is known of a value. */
interface Known {
  readonly origins: readonly Origin[];
  readonly quantity: Quantity;
  /** A vector's components. */
  readonly parts?: readonly Quantity[];
  readonly target?: VariablePart;
  readonly isBitcast?: boolean;
  /** What holds when a boolean is true, and when it is false. */
  readonly implies?: readonly [readonly Condition[], readonly Condition[]];
}

/** Calls can double the work with every function. Real kernels take a few thousand steps. */
const MAX_STEPS = 500_000;
const MAX_ORIGINS = 64;
const BIT_OPERATION = /^([&|^~]|<<|>>|extractBits|insertBits|reverseBits|count\w+|first\w+Bit|subgroup(And|Or|Xor))$/;
const UNPACKING = /^(unpack|dot4)/;
const MOVING = /^(subgroup(Broadcast|Shuffle)|quad|textureStore)/;
const COMPARING = /^([<>]=?|[=!]=|min|max)$/;

function unknown(origins: readonly Origin[] = []): Known {
  return { origins, quantity: { kind: 'unknown' } };
}

function constant(value: number): Quantity {
  return { kind: 'constant', value };
}

function mixed(values: readonly Known[], isMasked = false): Origin[] {
  const origins = values.flatMap((value) => value.origins).slice(0, MAX_ORIGINS);
  return origins.map((origin) => ({ ...origin, isWhole: false, isMasked: isMasked || origin.isMasked }));
}

function implied({ implies }: Known, outcome: boolean): readonly Condition[] {
  return implies?.[outcome ? 0 : 1] ?? [null];
}

function joined(isAnd: boolean, left: Known, right: Known): Known {
  const both = [...implied(left, isAnd), ...implied(right, isAnd)].slice(0, MAX_ORIGINS);
  return { ...unknown(), implies: isAnd ? [both, [null]] : [[null], both] };
}

function comparison(operator: string, a: Quantity, b: Quantity): Known['implies'] {
  if (!/^[<>]=?$/.test(operator)) return undefined;
  const [left, right] = operator.startsWith('<') ? [a, b] : [b, a];
  const isStrict = operator.length === 1;
  return [[{ left, right, gap: isStrict ? 1 : 0 }], [{ left: right, right: left, gap: isStrict ? 0 : 1 }]];
}

function inputValue(input: BuiltinInput): Known {
  const along = (axis: number): Quantity => ({ kind: 'input', input, axis });
  return { origins: [], quantity: along(0), parts: [0, 1, 2].map(along) };
}

function loaded(place: VariablePart, span: Span, isMasked = false): Known {
  const { variable, offset, repeats, type } = place;
  const origins = [{ place, span, isWhole: true, isMasked }];
  const scalar = scalarOf(type)?.scalar;
  if (repeats.length > 0 || isMasked || (scalar !== 'u32' && scalar !== 'i32' && scalar !== 'f32'))
    return unknown(origins);
  const word = (index: number): Quantity => ({ kind: 'word', variable, offset: offset + 4 * index, scalar });
  if (type.kind === 'vector') return { ...unknown(origins), parts: [0, 1, 2, 3].map(word) };
  return type.kind === 'scalar' ? { origins, quantity: word(0) } : unknown(origins);
}

/** A part of a value. An origin that cannot be narrowed is dropped, which errs toward silence. */
function narrowed(base: Known, narrow: (place: VariablePart) => VariablePart): Known {
  const parts = base.origins
    .filter(({ isWhole }) => isWhole)
    .map(({ place, span, isMasked }) => loaded(narrow(place), span, isMasked));
  return parts.length === 1 && parts[0] ? parts[0] : unknown(parts.flatMap(({ origins }) => origins));
}

function indexed(base: Known, index: Quantity): Known {
  const part = narrowed(base, (place) => elementOf(place, index));
  const quantity = index.kind === 'constant' ? base.parts?.[index.value] : undefined;
  return quantity ? { ...part, quantity } : part;
}

class Tracer implements KernelAccesses {
  readonly accesses: ResourceAccess[] = [];
  readonly consumptions: Consumption[] = [];
  private readonly values = new Map<NamedValue, Known>();
  /** What the kernel's own variables hold. */
  private readonly variables = new Map<Variable, Known>();
  private readonly reassigned = new Set<Variable>();
  private conditions: readonly Condition[] = [];
  private returned: Known[] = [];
  private steps = 0;

  constructor({ functions, entryPoint }: Kernel) {
    walk(
      functions.flatMap(({ body }) => body),
      (node) => {
        const root = node.kind === 'store' || node.kind === 'address' ? rootOf(node.reference) : null;
        if (root?.kind === 'variable') this.reassigned.add(root.variable);
      },
    );
    this.block(entryPoint.body);
  }

  private under<T>(conditions: readonly Condition[], work: () => T): T {
    const outer = this.conditions;
    this.assume(conditions);
    const result = work();
    this.conditions = outer;
    return result;
  }

  private assume(conditions: readonly Condition[]): void {
    // After one that is not understood, more of them tell nothing.
    if (!this.conditions.includes(null)) this.conditions = [...this.conditions, ...conditions];
  }

  private block(body: readonly Statement[], conditions: readonly Condition[] = []): void {
    this.under(conditions, () => body.forEach((statement) => this.statement(statement)));
  }

  /** Where paths meet, a variable may hold the value of either. */
  private forgetQuantities(): void {
    for (const variable of this.reassigned) {
      const known = this.variables.get(variable);
      if (known) this.variables.set(variable, unknown(known.origins));
    }
  }

  private statement(node: Statement): void {
    switch (node.kind) {
      case 'block':
        if (node.label === undefined) return node.body.forEach((statement) => this.statement(statement));
        this.block(node.body);
        this.forgetQuantities();
        break;
      case 'let':
        return void this.values.set(node.value, this.value(node.initializer));
      case 'var': {
        const { initializer } = node.variable;
        return void this.variables.set(node.variable, initializer ? this.value(initializer) : unknown());
      }
      case 'store':
        return this.store(this.place(node.reference), this.value(node.value), node.reference.span);
      case 'evaluate':
        return void this.value(node.expression);
      case 'return':
        return void (node.value && this.returned.push(this.value(node.value)));
      case 'if': {
        const test = this.value(node.condition);
        this.block(node.accept, implied(test, true));
        this.block(node.reject, implied(test, false));
        if (alwaysExits(node.accept) && !mayExit(node.reject)) return this.assume(implied(test, false));
        if (alwaysExits(node.reject) && !mayExit(node.accept)) return this.assume(implied(test, true));
        break;
      }
      case 'switch':
        this.consume([this.value(node.selector)], node.selector.span);
        for (const { body } of node.cases) this.block(body, [null]);
        break;
      case 'loop': {
        this.forgetQuantities();
        const test = node.condition ? implied(this.value(node.condition), true) : [];
        const mayEndEarly =
          node.breakIf !== null ||
          mayExit(
            [...node.body.slice(1), ...node.continuing],
            (exit) => exit.kind !== 'continue' || exit.label !== node.label,
          );
        this.block([...node.body, ...node.continuing], mayEndEarly ? [null] : test);
        if (node.breakIf) this.under([null], () => node.breakIf && this.value(node.breakIf));
        this.forgetQuantities();
        break;
      }
      default:
        return;
    }
    if (mayExit([node])) this.assume([null]);
  }

  private place(node: Reference): VariablePart {
    switch (node.kind) {
      case 'variable':
        return node.element ? this.unfollowed(node, node.element) : wholeOf(node.variable);
      case 'addressed':
        return this.unfollowed(node, node.address);
      case 'view':
        return this.unfollowed(node, ...(childrenOf(node) as Expression[]));
      case 'member-reference':
        return memberOf(this.place(node.base), node.member);
      case 'index-reference':
        return elementOf(this.place(node.base), this.index(node.index));
      case 'dereference':
        return this.value(node.pointer).target ?? unsupported(node.span, 'A pointer of unknown origin');
    }
  }

  /** Where it lies is only known as the kernel runs. */
  private unfollowed({ type, space, access, span }: Reference, ...choosers: Expression[]): VariablePart {
    for (const chooser of choosers) this.value(chooser);
    return wholeOf({ id: 0, name: '', type, space, access, slot: null, initializer: null, span });
  }

  private index(node: Expression): Quantity {
    const index = this.value(node);
    this.consume([index], node.span);
    return index.quantity;
  }

  private load(node: Reference): Known {
    const place = this.place(node);
    if (place.variable.slot) return this.loadResource(place, node.span);
    const held = this.variables.get(place.variable) ?? unknown();
    const part = (step: Reference): Known => {
      if (step.kind === 'member-reference') return narrowed(part(step.base), (at) => memberOf(at, step.member));
      if (step.kind !== 'index-reference') return step.type === place.variable.type ? held : unknown();
      const { index } = step;
      return indexed(part(step.base), index.kind === 'constant' ? constant(Number(index.value)) : unknown().quantity);
    };
    return part(node);
  }

  private loadResource(place: VariablePart, span: Span): Known {
    if (place.variable.space === 'handle') return unknown();
    this.accesses.push({ ...place, kind: 'load', span, conditions: this.conditions });
    return loaded(place, span);
  }

  private store(place: VariablePart, value: Known, span: Span): void {
    const { variable } = place;
    if (variable.slot) return void this.accesses.push({ ...place, kind: 'store', span, conditions: this.conditions });
    const isWhole = place.path === variable.name;
    const isCertain = this.conditions.length === 0 && isWhole;
    const earlier = isCertain ? [] : (this.variables.get(variable)?.origins ?? []);
    const origins = [...earlier, ...(isWhole ? value.origins : [])].slice(0, MAX_ORIGINS);
    this.variables.set(variable, isCertain ? value : unknown(origins));
  }

  private consume(values: readonly Known[], consumerSpan: Span, as: 'number' | 'bits' = 'number'): void {
    for (const { place, span, isMasked } of values.flatMap(({ origins }) => origins)) {
      this.consumptions.push({ ...place, as: isMasked && as === 'number' ? 'masked' : as, span, consumerSpan });
    }
  }

  private value(node: Expression): Known {
    if (++this.steps > MAX_STEPS)
      unsupported(node.span, `A kernel of over ${MAX_STEPS} operations, counting each call,`);
    switch (node.kind) {
      case 'constant': {
        if (!isInteger(scalarOf(node.type) ?? node.type)) return unknown();
        const parts =
          node.type.kind === 'array' && !node.type.isMatrix
            ? []
            : partsOf(node.value).map((part) => constant(Number(part)));
        return { origins: [], quantity: parts[0] ?? unknown().quantity, parts };
      }
      case 'value':
        return this.values.get(node.value) ?? unknown();
      case 'input':
        return inputValue(node.input);
      case 'load':
        return this.load(node.reference);
      case 'address':
        return { ...unknown(), target: this.place(node.reference) };
      case 'atomic':
        return this.atomic(node);
      case 'barrier':
        return unknown();
      case 'print':
        for (const argument of node.args) this.value(argument);
        return unknown();
      case 'member':
        return narrowed(this.value(node.base), (place) => memberOf(place, node.member));
      case 'index':
        return indexed(this.value(node.base), this.index(node.index));
      case 'swizzle': {
        const base = this.value(node.base);
        const parts = node.components.map((component) => indexed(base, constant(component)));
        return { ...unknown(mixed(parts)), parts: parts.map(({ quantity }) => quantity) };
      }
      case 'splat':
        return unknown(mixed([this.value(node.operand)]));
      case 'construct':
        return unknown(mixed(node.parts.map((part) => this.value(part))));
      case 'bitcast':
        this.consume([this.value(node.operand)], node.span, 'bits');
        return { ...unknown(), isBitcast: true };
      case 'convert': {
        const operand = this.value(node.operand);
        const [from, to] = [node.operand.type, node.type].map((type) => scalarOf(type) ?? type);
        // Between i32 and u32 the bits stay as they are, and a bool only tests for zero.
        if (from && to && isInteger(from) && isInteger(to)) return operand;
        if (!scalarOf(node.type)?.isBool) this.consume([operand], node.span);
        return to && isInteger(to) ? { ...operand, origins: [] } : unknown();
      }
      case 'logical': {
        const left = this.value(node.left);
        const isAnd = node.operator === '&&';
        const right = this.under(implied(left, isAnd), () => this.value(node.right));
        return joined(isAnd, left, right);
      }
      case 'call':
        return this.call(node);
      case 'builtin':
        if (node.name === 'select') return this.select(node.args);
        return this.apply(node.name, node);
      case 'matrix-product':
        return this.apply('matrix-product', node);
      default:
        return this.apply(node.operator, node);
    }
  }

  private call({ callee, args }: Extract<Expression, { kind: 'call' }>): Known {
    const given = args.map((argument) => this.value(argument));
    callee.parameters.forEach((parameter, i) => this.values.set(parameter, given[i] ?? unknown()));
    const outer = this.returned;
    const results: Known[] = (this.returned = []);
    this.block(callee.body);
    this.returned = outer;
    const [only] = results;
    return only && results.length === 1
      ? only
      : unknown(results.flatMap(({ origins }) => origins).slice(0, MAX_ORIGINS));
  }

  /** Both sides run, but what the one not chosen loads does not matter. */
  private select([otherwise, chosen, condition]: readonly Expression[]): Known {
    const test = condition ? this.value(condition) : unknown();
    const sides = [otherwise, chosen].map((side, i) =>
      this.under(implied(test, i === 1), () => (side ? this.value(side) : unknown())),
    );
    return unknown(sides.flatMap(({ origins }) => origins).slice(0, MAX_ORIGINS));
  }

  /** An operator or a builtin. */
  private apply(name: string, node: Expression): Known {
    const operands = (childrenOf(node) as readonly Expression[]).map((operand) => this.value(operand));
    const [first = unknown(), second = unknown(), third] = operands;
    if (name === 'arrayLength' && first.target)
      return { origins: [], quantity: { kind: 'length', variable: first.target.variable } };
    if (first.target) return unknown();
    if (name === '!') return { ...unknown(), implies: [implied(first, false), implied(first, true)] };
    if ((name === '&' || name === '|') && node.type.kind === 'scalar' && node.type.isBool)
      return joined(name === '&', first, second);
    if (MOVING.test(name)) return unknown(first.origins);

    const isScalar = node.type.kind === 'scalar' && isInteger(node.type);
    const computed =
      name === 'clamp' && third
        ? operation('min', operation('max', first.quantity, second.quantity), third.quantity)
        : operation(name, first.quantity, second.quantity);
    const quantity = isScalar ? computed : unknown().quantity;
    if (BIT_OPERATION.test(name)) return { origins: mixed(operands, true), quantity };

    const isZero = ({ quantity: term }: Known): boolean => term.kind === 'constant' && term.value === 0;
    const isEquality = name === '==' || name === '!=';
    const comparesBits =
      (COMPARING.test(name) && operands.some(({ isBitcast }) => isBitcast)) ||
      ((isEquality || name === '>') && operands.some(isZero)) ||
      (isEquality && operands.every(({ origins }) => origins.length > 0));
    if (!comparesBits) this.consume(operands, node.span, UNPACKING.test(name) ? 'bits' : 'number');
    const implies = node.type.kind === 'scalar' ? comparison(name, first.quantity, second.quantity) : undefined;
    return { origins: [], quantity, implies };
  }

  private atomic({ operation: name, reference, args, span }: Extract<Expression, { kind: 'atomic' }>): Known {
    const place = this.place(reference);
    const operands = args.map((operand) => this.value(operand));
    const isArithmetic = name === '+' || name === '-';
    if (isArithmetic) this.consume(operands, span);
    if (!place.variable.slot) return unknown();
    const old = name === 'store' ? unknown() : this.loadResource(place, span);
    if (name !== 'load') this.store(place, unknown(), span);
    if (isArithmetic) this.consume([old], span);
    // Other threads may change it, so it is no fixed quantity.
    return name === 'load' || name === 'exchange' ? unknown(old.origins) : unknown();
  }
}

/** Whether the accesses to a slot are found: not to an array of descriptors, nor through a view or an address. */
export function isFollowed({ globals }: Kernel, { group, binding }: Slot): boolean {
  return (
    group !== ADDRESS_GROUP &&
    !globals.some(
      ({ slot, count, type }) =>
        (count !== undefined || type.kind === 'buffer') && slot?.group === group && slot.binding === binding,
    )
  );
}

/** @throws UnsupportedError for a kernel that is too large to follow. */
export function findAccesses(kernel: Kernel): KernelAccesses {
  const { accesses, consumptions } = withLocatedErrors(kernel.source.code, () => new Tracer(kernel));
  return { accesses, consumptions };
}
