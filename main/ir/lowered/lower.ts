/** From the typed IR to a `Program`. */
import type { DataType } from '../../../shared/data-type.ts';
import { Lru } from '../../../shared/lru.ts';
import { treeOf } from '../fold.ts';
import { compute } from './computations.ts';
import { isPure } from '../builtins.ts';
import { withLocatedErrors } from '../error.ts';
import type { Expression, Kernel, KernelFunction, NamedValue, Reference, Statement, Variable } from '../ir.ts';
import type { Span } from '../source.ts';
import { isIndexable, type Type } from '../types.ts';
import type { Value } from '../values.ts';
import { childrenOf } from '../walk.ts';
import { literal } from './arithmetic.ts';
import { Builder } from './builder.ts';
import { atomic, callBuiltin, lowerInput } from './builtin-calls.ts';
import { addressedVariables, elementsOf, type Descriptor } from './descriptors.ts';
import { fold } from './expansions.ts';
import { allocate, asIndex, holdsArray, isPlace, load, nameOf, partOf, read, store, wholeOf, zero } from './places.ts';
import type { Lowered, Place } from './places.ts';
import {
  atomsOf,
  type Atom,
  type Memory,
  type MemoryPlace,
  type MemorySpace,
  type Program,
  type Scope,
  type Tree,
} from './program.ts';
import { inWords, viewOf } from './views.ts';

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
  /** The buffers that an address may lead to. Null if the kernel follows none. */
  reach: readonly Memory[] | null = null;
  /** By label. A function is never inside itself, so its labels are free again when it is next inlined. */
  private readonly jumps = { break: new Map<number, () => void>(), continue: new Map<number, () => void>() };
  private readonly places = new Map<Variable, Place>();
  private readonly arrays = new Map<Variable, ReadonlyMap<number, Memory>>();
  private readonly temporaries = new Set<Lowered>();
  private readonly values = new Map<NamedValue, Lowered>();
  private readonly constants = new Map<Value, MemoryPlace>();
  private moduleScope: Scope | null = null;
  private scope: Scope | null = null;
  private lastStep: Span | null = null;

  constructor(
    private readonly kernel: Kernel,
    private readonly descriptors: readonly Descriptor[] | undefined,
  ) {
    this.b = new Builder(kernel.rules);
  }

  run(): void {
    const { kernel, descriptors } = this;
    for (const variable of kernel.globals) {
      if (variable.space === 'private' || variable.space === 'function') this.declare(variable);
      else if (variable.count === undefined)
        this.places.set(variable, {
          ...wholeOf(this.memoryOf(inWords(kernel, variable))),
          type: variable.type as DataType,
        });
      else {
        const elements = [...elementsOf(variable, descriptors)];
        this.arrays.set(variable, new Map(elements.map(([index, element]) => [index, this.memoryOf(element)])));
      }
    }
    this.reach = addressedVariables(kernel, descriptors)?.map((variable) => this.memoryOf(variable)) ?? null;
    this.moduleScope = this.scope;
    this.inline(kernel.entryPoint, []);
  }

  private memoryOf(variable: Variable): Memory {
    const { space, type } = variable;
    return this.b.memory(space === 'handle' ? 'texture' : (space as MemorySpace), type, variable);
  }

  private name(name: string | null, type: Type, value: Lowered): void {
    if (name === null || type.kind === 'texture' || type.kind === 'sampler') return;
    if (type.kind === 'pointer' && this.temporaries.has(value)) return this.name(name, type.target, value);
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
    if (variable.isTemporary) this.temporaries.add(place);
    else this.name(name, type, place);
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
            values.map((value) => b.op('==', selector, literal(selector.scalar, value))),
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
      // Where a statement is a whole line, a loop may have no other.
      this.lastStep = null;
      if (condition) b.branch(b.op('!', test(condition)), leave);
      this.jumps.break.set(label, leave);
      this.labelled('continue', label, () => this.sequence(body, exits));
      this.sequence(continuing, exits);
      if (breakIf) b.branch(test(breakIf), leave);
    });
    this.scope = scope;
  }

  private place(node: Reference): Place {
    const place = this.locate(node);
    return node.isCoherent && 'memory' in place ? { ...place, isCoherent: true } : place;
  }

  private locate(node: Reference): Place {
    const { b } = this;
    /** Until it is known which memory it is in. */
    const unsettled = (variable: Variable | null): MemoryPlace =>
      wholeOf({ id: -1, space: 'storage', type: node.type, variable, value: null });
    switch (node.kind) {
      case 'variable': {
        const elements = this.arrays.get(node.variable);
        if (!elements || !node.element) return this.places.get(node.variable) as Place;
        return { ...unsettled(node.variable), choice: { index: asIndex(b, this.atom(node.element)), elements } };
      }
      case 'addressed': {
        const [place, reach] = [unsettled(null), this.reach ?? []];
        return { ...place, memory: reach[0] ?? place.memory, from: { address: this.atom(node.address), reach } };
      }
      case 'view': {
        const [buffer, offset] = [this.value(node.buffer) as MemoryPlace, this.atom(node.offset)];
        return viewOf(b, buffer, node.type, offset, node.size && this.atom(node.size));
      }
      case 'dereference':
        return this.value(node.pointer) as Place;
      case 'member-reference':
        return partOf(this.place(node.base), node.member.index);
      case 'index-reference':
        return partOf(this.place(node.base), asIndex(b, this.atom(node.index)));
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
        b.span = node.span;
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
        return atomic(b, node, place, this.operands<Atom>(node, node.args));
      }
      case 'barrier':
        b.span = node.span;
        b.barrier(node.semantics);
        return [];
      case 'print': {
        const { format, span } = node;
        const [args, types] = [atomsOf(this.operands(node, node.args)), node.args.map(({ type }) => type as DataType)];
        b.emit({ op: 'print', format, types, args, span, depth: b.callers.length });
        return [];
      }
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

const lowered = new WeakMap<Kernel, Lru<string, Program>>();

/**
 * @param descriptors A launch's. Without them, addresses lead nowhere and an array has the elements that it declares.
 * @throws UnsupportedError
 */
export function lowerKernel(kernel: Kernel, descriptors?: readonly Descriptor[]): Program {
  const known = lowered.get(kernel) ?? new Lru(8);
  lowered.set(kernel, known);
  return known.get(JSON.stringify(descriptors ?? null), () => {
    const lowering = new Lowering(kernel, descriptors);
    const body = withLocatedErrors(kernel.source.code, () => lowering.b.collect(() => lowering.run()));
    const { registers, memories, sites, barriers, fences, loops, usesSubgroups } = lowering.b;
    return {
      kernel,
      body,
      registers,
      memories,
      sites,
      barriers,
      fences,
      loops,
      usesSubgroups,
      usesAddresses: !!lowering.reach,
    };
  });
}
