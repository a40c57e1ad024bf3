/** From the typed IR to a `Program`. */
import type { DataType } from '../../../shared/data-type.ts';
import { treeOf } from '../fold.ts';
import { compute } from './computations.ts';
import { isPure } from '../builtins.ts';
import { withLocatedErrors } from '../error.ts';
import type { Expression, Kernel, KernelFunction, NamedValue, Reference, Statement, Variable } from '../ir.ts';
import type { Span } from '../source.ts';
import { isIndexable, type Type } from '../types.ts';
import type { Value } from '../values.ts';
import { childrenOf } from '../walk.ts';
import { Builder } from './builder.ts';
import { atomic, callBuiltin, lowerInput } from './builtin-calls.ts';
import { fold } from './expansions.ts';
import { allocate, asIndex, holdsArray, isPlace, load, nameOf, partOf, read, store, wholeOf, zero } from './places.ts';
import type { Lowered, Place } from './places.ts';
import { atomsOf, type Atom, type MemoryPlace, type Program, type Scope, type Tree } from './program.ts';

/** Where a function's `return` goes. */
interface Exits {
  readonly return: () => void;
  readonly result: Place | null;
}

function splat(atom: Tree, type: Type): Tree {
  return isIndexable(type) ? Array.from({ length: type.count ?? 0 }, () => splat(atom, type.element)) : atom;
}

class Lowering {
  readonly b: Builder;
  /** By label. A function is never inside itself, so its labels are free again when it is next inlined. */
  private readonly jumps = { break: new Map<number, () => void>(), continue: new Map<number, () => void>() };
  private readonly places = new Map<Variable, Place>();
  private readonly values = new Map<NamedValue, Lowered>();
  private readonly constants = new Map<Value, MemoryPlace>();
  private moduleScope: Scope | null = null;
  private scope: Scope | null = null;
  private lastStep: Span | null = null;

  constructor(private readonly kernel: Kernel) {
    this.b = new Builder(kernel.rules);
  }

  run(): void {
    const { b, kernel } = this;
    for (const variable of kernel.globals) {
      const { space, type } = variable;
      if (space === 'private' || space === 'function') this.declare(variable);
      else this.places.set(variable, wholeOf(b.memory(space === 'handle' ? 'texture' : space, type, variable)));
    }
    this.moduleScope = this.scope;
    this.inline(kernel.entryPoint, []);
  }

  private name(name: string | null, type: Type, value: Lowered): void {
    if (name === null || type.kind === 'texture' || type.kind === 'sampler') return;
    const shown = !isPlace(value)
      ? value
      : type.kind === 'pointer'
        ? nameOf(value)
        : 'root' in value
          ? value.root
          : value;
    this.scope = { name, type, value: shown, outer: this.scope };
  }

  private bind(named: NamedValue, value: Lowered): void {
    this.values.set(named, value);
    this.name(named.name, named.type, value);
  }

  private declare(variable: Variable): void {
    const { initializer, type, name, space, span } = variable;
    const value = initializer && this.value(initializer);
    const place = allocate(this.b, type as DataType, variable);
    this.b.span = span;
    if (value) store(this.b, place, value);
    else if (this.kernel.rules.zeroed.includes(space)) zero(this.b, place);
    else this.b.emit({ op: 'undefine', variable, held: 'root' in place ? place.root : place.memory });
    this.places.set(variable, place);
    this.name(name, type, place);
  }

  private step(span: Span): void {
    // One statement of the source may be several of the IR.
    if (span.start === this.lastStep?.start && span.end === this.lastStep.end) return;
    this.lastStep = span;
    this.b.emit({ op: 'step', span, scope: this.scope, depth: this.b.callers.length });
  }

  private inline(callee: KernelFunction, args: readonly Lowered[]): Lowered {
    const { b, scope, lastStep } = this;
    const { parameters, returnType, body, span } = callee;
    const result = returnType.kind === 'void' ? null : allocate(b, returnType as DataType, null);
    this.scope = this.moduleScope;
    parameters.forEach((parameter, i) => this.bind(parameter, args[i] as Lowered));
    b.block((leave) => {
      this.sequence(body, { return: leave, result });
      // At the closing brace, so that the last statement's effect can be seen.
      if (!result) this.step({ start: span.end - 1, end: span.end });
    });
    [this.scope, this.lastStep] = [scope, lastStep];
    return !result ? [] : 'root' in result ? result.root : result;
  }

  private sequence(body: readonly Statement[], exits: Exits): void {
    for (const statement of body) this.statement(statement, exits);
  }

  private scoped(body: readonly Statement[], exits: Exits): void {
    const { scope } = this;
    this.sequence(body, exits);
    this.scope = scope;
  }

  private statement(node: Statement, exits: Exits): void {
    const { b } = this;
    const isInput = node.kind === 'let' && node.initializer.kind === 'input';
    if (node.kind !== 'block' && node.kind !== 'loop' && !isInput) this.step(node.span);
    switch (node.kind) {
      case 'block':
        if (node.label === undefined) return this.scoped(node.body, exits);
        return this.labelled('break', node.label, () => this.scoped(node.body, exits));
      case 'let':
        return this.bind(node.value, this.value(node.initializer));
      case 'var':
        return this.declare(node.variable);
      case 'store': {
        const [place, value] = [this.place(node.reference), this.value(node.value)];
        b.span = node.reference.span;
        return store(b, place, value);
      }
      case 'evaluate':
        return void this.value(node.expression);
      case 'if':
        return b.branch(
          this.atom(node.condition),
          () => this.scoped(node.accept, exits),
          () => this.scoped(node.reject, exits),
        );
      case 'switch':
        return this.switch(node, exits);
      case 'loop':
        return this.loop(node, exits);
      case 'return':
        if (node.value && exits.result) store(b, exits.result, this.value(node.value));
        return exits.return();
      default:
        return this.jumps[node.kind].get(node.label)?.();
    }
  }

  private labelled(jump: 'break' | 'continue', label: number, work: (leave: () => void) => void): void {
    this.b.block((leave) => {
      this.jumps[jump].set(label, leave);
      work(leave);
    });
  }

  private switch(node: Extract<Statement, { kind: 'switch' }>, exits: Exits): void {
    const { b } = this;
    const selector = this.atom(node.selector);
    this.labelled('break', node.label, (leave) => {
      for (const { values, isDefault, body } of node.cases) {
        if (isDefault) continue;
        b.branch(
          fold('|')(
            b,
            values.map((value) => b.op('==', selector, value)),
          ),
          () => {
            this.scoped(body, exits);
            leave();
          },
        );
      }
      this.scoped(node.cases.find(({ isDefault }) => isDefault)?.body ?? [], exits);
    });
  }

  private loop(
    { label, condition, body, continuing, breakIf, span }: Extract<Statement, { kind: 'loop' }>,
    exits: Exits,
  ): void {
    const { b, scope } = this;
    const test = (node: Expression): Atom => {
      this.step(node.span);
      return this.atom(node);
    };
    b.loop(span, (leave) => {
      if (condition) b.branch(b.op('!', test(condition)), leave);
      this.jumps.break.set(label, leave);
      this.labelled('continue', label, () => this.sequence(body, exits));
      this.sequence(continuing, exits);
      if (breakIf) b.branch(test(breakIf), leave);
    });
    this.scope = scope;
  }

  private place(node: Reference): Place {
    switch (node.kind) {
      case 'variable':
        return this.places.get(node.variable) as Place;
      case 'dereference':
        return this.value(node.pointer) as Place;
      case 'member-reference':
        return partOf(this.place(node.base), node.member.index);
      case 'index-reference':
        return partOf(this.place(node.base), asIndex(this.b, this.atom(node.index)));
    }
  }

  private atom(node: Expression): Atom {
    return this.value(node) as Atom;
  }

  /** Leaves the builder at `node`, for what is emitted next. */
  private operands<T = Tree>(node: Expression, operands: readonly Expression[]): T[] {
    const values = operands.map((operand) => this.value(operand) as T);
    this.b.span = node.span;
    return values;
  }

  private constant(value: Value, type: Type): Lowered {
    if (!holdsArray(type)) return treeOf(value, type);
    if (!this.constants.has(value)) this.constants.set(value, wholeOf(this.b.memory('constant', type, null, value)));
    return this.constants.get(value) as MemoryPlace;
  }

  private part(base: Lowered, { type, span }: Expression, index: number | Atom): Lowered {
    const name = this.kernel.source.code.slice(span.start, span.end);
    const place = partOf(isPlace(base) ? base : { name, root: base, path: [], type: type as DataType }, index);
    const known = 'root' in place ? place.path[0] : undefined;
    return typeof known === 'number' ? ((base as readonly Tree[])[known] as Tree) : read(this.b, place);
  }

  private construct(node: Extract<Expression, { kind: 'construct' }>): Lowered {
    const parts = this.operands<Lowered>(node, node.parts);
    if (!holdsArray(node.type)) return node.type.kind === 'vector' ? atomsOf(parts as Tree[]) : (parts as Tree[]);
    const whole = allocate(this.b, node.type as DataType, null);
    parts.forEach((part, i) => store(this.b, partOf(whole, i), part));
    return whole;
  }

  private value(node: Expression): Lowered {
    const { b } = this;
    switch (node.kind) {
      case 'constant':
        return this.constant(node.value, node.type);
      case 'value':
        return this.values.get(node.value) as Lowered;
      case 'input':
        return lowerInput(b, node.input, this.kernel);
      case 'address':
        return this.place(node.reference);
      case 'load': {
        const place = this.place(node.reference);
        b.span = node.span;
        return node.reference.space === 'handle' ? place : load(b, place);
      }
      case 'atomic': {
        const place = this.place(node.reference) as MemoryPlace;
        return atomic(b, node.operation, place, this.operands<Atom>(node, node.args));
      }
      case 'barrier':
        b.span = node.span;
        b.barrier(node.semantics);
        return [];
      case 'logical': {
        const result = b.set(b.register('bool'), 'move', [this.atom(node.left)]);
        b.branch(node.operator === '&&' ? result : b.op('!', result), () =>
          b.set(result, 'move', [this.atom(node.right)]),
        );
        return result;
      }
      case 'splat':
        return splat(this.atom(node.operand), node.type);
      case 'construct':
        return this.construct(node);
      case 'member':
        return this.part(this.value(node.base), node.base, node.member.index);
      case 'index': {
        const [base, index] = this.operands<Lowered>(node, [node.base, node.index]);
        return this.part(base as Lowered, node.base, asIndex(b, index as Atom));
      }
      case 'swizzle': {
        const base = this.value(node.base) as readonly Atom[];
        return node.components.map((component) => base[component] as Atom);
      }
      case 'call': {
        const args = this.operands<Lowered>(node, node.args);
        const { callers } = b;
        b.callers = [...callers, node.span];
        const result = this.inline(node.callee, args);
        b.callers = callers;
        return result;
      }
      default: {
        const operands = this.operands<Lowered>(node, childrenOf(node) as readonly Expression[]);
        if (node.kind !== 'builtin' || isPure(node.name)) return compute(b, node, operands as Tree[]);
        return callBuiltin(b, node.name, operands, node.type);
      }
    }
  }
}

const lowered = new WeakMap<Kernel, Program>();

/** @throws UnsupportedError */
export function lowerKernel(kernel: Kernel): Program {
  const known = lowered.get(kernel);
  if (known) return known;
  const lowering = new Lowering(kernel);
  const body = withLocatedErrors(kernel.source.code, () => lowering.b.collect(() => lowering.run()));
  const { registers, memories, sites, barriers, loops, usesSubgroups } = lowering.b;
  const program = { kernel, body, registers, memories, sites, barriers, loops, usesSubgroups };
  lowered.set(kernel, program);
  return program;
}
