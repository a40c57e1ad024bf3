import { formatBytes, formatCount } from '../../../shared/format.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { Arithmetic } from './arithmetic.ts';
import { BarrierRun } from './barrier-run.ts';
import { isBitFunction, type Primitive } from '../primitives.ts';
import type { Rules } from '../rules.ts';
import { bitsOf, type AnyScalar } from '../scalars.ts';
import { unsupported } from '../error.ts';
import type { BarrierSemantics, Variable } from '../ir.ts';
import type { Span } from '../source.ts';
import type { Type } from '../types.ts';
import type { Value } from '../values.ts';
import { isShared } from './program.ts';
import type {
  Atom,
  Barrier,
  Input,
  Instruction,
  LaneOperation,
  Memory,
  MemorySpace,
  Register,
  AccessSite,
} from './program.ts';

/** Collects a program's instructions, and hands out its registers, memories and sites. */
export class Builder extends Arithmetic {
  readonly registers: Register[] = [];
  readonly memories: Memory[] = [];
  readonly sites: AccessSite[] = [];
  readonly barriers: Barrier[] = [];
  readonly fences: Barrier[] = [];
  readonly loops: Span[] = [];
  usesSubgroups = false;
  /** Of the expression being lowered. */
  span: Span = { start: 0, end: 0 };
  callers: readonly Span[] = [];
  private body: Instruction[] = [];
  private innermostLoop: number | null = null;
  private labels = 0;
  private emitted = 0;
  private readonly ownBytes = { local: 0, workgroup: 0 };
  private barrierRun: BarrierRun | null = null;

  constructor(readonly rules: Rules) {
    super();
  }

  private limit(operations: number): void {
    if (operations > LIMITS.operations)
      unsupported(this.span, `A kernel of over ${formatCount(LIMITS.operations)} operations, counting each call,`);
  }

  emit(instruction: Instruction): void {
    this.limit(++this.emitted);
    this.body.push(instruction);
  }

  /** The instructions that `work` emits. */
  collect(work: () => void): Instruction[] {
    const outer = this.body;
    const inner = (this.body = []);
    work();
    this.body = outer;
    return inner;
  }

  register(scalar: AnyScalar): Register {
    const register = { id: this.registers.length, scalar };
    // A load gives up to four at once.
    this.limit(this.registers.push(register) / 4);
    return register;
  }

  memory(space: MemorySpace, type: Type, variable: Variable | null, value: Value | null = null): Memory {
    if ((space === 'local' || space === 'workgroup') && 'size' in type) {
      if ((this.ownBytes[space] += type.size) > LIMITS.ownMemoryBytes) {
        const owner = space === 'local' ? 'thread' : 'workgroup';
        unsupported(
          variable?.span ?? this.span,
          `Over ${formatBytes(LIMITS.ownMemoryBytes)} of memory for one ${owner}`,
        );
      }
    }
    const memory = { id: this.memories.length, space, type, variable, value };
    this.memories.push(memory);
    return memory;
  }

  site(described: Omit<AccessSite, 'id' | 'span' | 'callers' | 'loop'>): AccessSite {
    if (described.memory && isShared(described.memory.space)) this.barrierRun = null;
    const site = {
      ...described,
      id: this.sites.length,
      span: this.span,
      callers: this.callers,
      loop: this.innermostLoop,
    };
    this.limit(this.sites.push(site));
    return site;
  }

  set(target: Register, primitive: Primitive, args: readonly Atom[]): Register {
    this.emit({ op: 'set', target, primitive, args, span: this.span });
    return target;
  }

  protected apply(primitive: Primitive, args: readonly Atom[], to: AnyScalar): Atom {
    if (isBitFunction(primitive) && bitsOf(to) !== 32) unsupported(this.span, `${primitive} of ${to}`);
    return this.set(this.register(to), primitive, args);
  }

  input(input: Input, axis = 0): Atom {
    const target = this.register('u32');
    this.usesSubgroups ||= input === 'subgroup_size';
    this.emit({ op: 'input', target, input, axis });
    return target;
  }

  /** Subgroups are runs of consecutive seats. */
  lane(): Atom {
    return this.op('%', this.input('seat'), this.input('subgroup_size'));
  }

  lanes(operation: LaneOperation, args: readonly Atom[], results: readonly AnyScalar[]): Atom[] {
    const targets = results.map((scalar) => this.register(scalar));
    this.usesSubgroups = true;
    this.emit({ op: 'lanes', targets, operation, args });
    return targets;
  }

  barrier(semantics: BarrierSemantics, isImplicit = false): void {
    const { waitsFor } = semantics;
    const orders = (this.barrierRun ??= new BarrierRun()).add(semantics);
    const barrier = { ...semantics, orders, span: this.span, isImplicit, sitesBefore: this.sites.length };
    this.usesSubgroups ||= waitsFor === 'subgroup';
    (waitsFor ? this.barriers : this.fences).push(barrier);
    this.emit({ op: 'barrier', barrier });
  }

  branch(condition: Atom, accept: () => void, reject: () => void = () => {}): void {
    this.emit({ op: 'if', condition, accept: this.apart(accept), reject: this.apart(reject) });
  }

  /** Collects instructions that may run more or less often than those around them. */
  private apart(work: () => void): Instruction[] {
    this.barrierRun = null;
    const body = this.collect(work);
    this.barrierRun = null;
    return body;
  }

  /** `leave` emits a jump to the block's end. */
  block(work: (leave: () => void) => void): void {
    const label = this.labels++;
    let isLeft = false;
    const leave = (): void => {
      isLeft = true;
      this.emit({ op: 'break', label });
    };
    const body = this.collect(() => work(leave));
    if (isLeft) this.barrierRun = null;
    this.emit({ op: 'block', label, body });
  }

  loop(span: Span, work: (leave: () => void) => void): void {
    const outer = this.innermostLoop;
    const id = (this.innermostLoop = this.loops.push(span) - 1);
    this.block((leave) => this.emit({ op: 'loop', id, body: this.apart(() => work(leave)) }));
    this.innermostLoop = outer;
  }
}
