/** Compiles a lowered kernel to JavaScript. The code holds numbers and fixed words, and none of the shader's text. */
import { isBigInteger } from '../../ir/scalars.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import {
  atomsOf,
  bodiesOf,
  everyInstruction,
  type Atom,
  type Barrier,
  type Instruction,
  type Program,
  type Scope,
} from '../../ir/lowered/program.ts';
import type { Operation } from '../../ir/lowered/flows.ts';
import type { Span } from '../../ir/source.ts';
import { CarriedBits } from './carried-bits.ts';
import { stretchesOf } from '../../ir/lowered/stretches.ts';
import type { Flavour, Print, ShadowShifts, SourceStep } from '../flavour.ts';
import { MemoryCode, strayCode, viewDeclarations } from './memory-code.ts';
import type { Code } from './code.ts';
import { makeResumable, type Resumable } from './resumable.ts';
import { atomCode, isFloat, natural, ScalarCode } from './scalar-code.ts';
import { UnwrittenFlags } from './unwritten-code.ts';

/** What a thread returns, besides the number of a pause. A loop that ran out of work gives `OUT_OF_WORK - id`. */
export const FINISHED = -1;
export const DIVERGED = -2;
export const OUT_OF_WORK = -3;

/** Places in a workgroup's `facts`. */
export const FACT = {
  workgroup_id: 0,
  num_workgroups: 3,
  subgroup_size: 6,
  groupStart: 7,
  storage: 8,
  workgroup: 9,
  /** After `DIVERGED`: where in the order a thread stopped apart, the pause of those before it, and its own. */
  parting: 10,
} as const;
export const FACTS = FACT.parting + 3;
/** The values that one thread hands to a subgroup operation, or gets from a texture. */
export const EXCHANGE_SLOTS = 10;

export type Pause =
  | { readonly kind: 'barrier' | 'subgroup-barrier'; readonly barrier: Barrier }
  | { readonly kind: 'lanes'; readonly instruction: Extract<Instruction, { op: 'lanes' }> }
  /** The end of an iteration: a subgroup's threads wait for each other there, and a polling thread gives way. */
  | { readonly kind: 'join' | 'poll'; readonly loop: number };

/** Runs the threads in a stretch of `order` from a pause, or from 0, to the next. They have to end up in one place. */
export type Threads = (order: Int32Array, from: number, to: number, pc: number) => number;

export interface CompiledKernel {
  readonly source: string;
  /** By number; the first entry is unused. */
  readonly pauses: readonly (Pause | null)[];
  readonly steps: readonly SourceStep[];
  readonly prints: readonly Print[];
  /** The operations that `nans.made` is told of, by number. */
  readonly floatSpans: readonly Span[];
  /** Those that go through hooks. */
  readonly operations: readonly Operation[];
  readonly savedSlots: number;
  /** The operations outside any loop. */
  readonly weight: number;
  instantiate(environment: object): Threads;
}

function weigh(body: readonly Instruction[]): number {
  const own = (instruction: Instruction): number =>
    instruction.op === 'step' || instruction.op === 'loop'
      ? 0
      : 1 + bodiesOf(instruction).reduce((sum, inner) => sum + weigh(inner), 0);
  return body.reduce((sum, instruction) => sum + own(instruction), 0);
}

function registersIn(scope: Scope | null): Atom[] {
  const atoms: Atom[] = [];
  for (let at = scope; at; at = at.outer)
    if (typeof at.value !== 'string' && !('memory' in at.value)) atoms.push(...atomsOf(at.value));
  return atoms;
}

function slotCode({ scalar }: Atom, base: string, slot: number): string {
  return `${isBigInteger(scalar) ? 'longExchange' : 'exchange'}[${base} + ${slot}]`;
}

class Generator {
  readonly pauses: (Pause | null)[] = [null];
  readonly steps: SourceStep[] = [];
  readonly prints: Print[] = [];
  readonly floatSpans: Span[] = [];
  readonly operations: Operation[] = [];
  /** The last compare-exchange, whose next operation says whether it matched. */
  private exchanged: Atom | undefined;
  /** Registers that are worked out afresh each time that a thread goes on, which is cheaper than saving them. */
  readonly inputs = new Map<string, string>();
  readonly scalars: ScalarCode;
  private readonly memory: MemoryCode;
  private readonly unwritten: UnwrittenFlags;
  private readonly pollingLoops: ReadonlySet<number>;

  constructor(
    private readonly program: Program,
    private readonly flavour: Flavour,
    shifts: ShadowShifts,
  ) {
    this.scalars = new ScalarCode(new CarriedBits(program));
    this.unwritten = new UnwrittenFlags(program, flavour, this.scalars);
    this.pollingLoops = atomicRoles(program).pollingLoops;
    const pauses =
      this.pollingLoops.size > 0 ||
      program.barriers.length > 0 ||
      [...everyInstruction(program.body)].some(({ op }) => op === 'lanes');
    this.memory = new MemoryCode(
      program,
      flavour,
      shifts,
      this.scalars,
      pauses,
      program.kernel.rules.outOfBounds === 'undefined',
    );
  }

  all(body: readonly Instruction[]): Code[] {
    if (!this.flavour.observesStretches) return body.flatMap((instruction) => this.one(instruction));
    return body.flatMap((instruction) => {
      const stretch = stretchesOf(this.program).startingAt.get(instruction);
      return [stretch ? `observer.stretch(${stretch.id}, t);` : [], this.one(instruction)].flat();
    });
  }

  private pause(pause: Pause): Code {
    return { pause: this.pauses.push(pause) - 1 };
  }

  private fromExchange(targets: readonly Atom[], base: string): string {
    const value = (target: Atom, i: number): string => {
      const slot = slotCode(target, base, i);
      return target.scalar === 'bool' ? `${slot} !== 0` : this.scalars.fit(slot, target.scalar);
    };
    return targets.map((target, i) => `${atomCode(target)} = ${value(target, i)};`).join(' ');
  }

  private toExchange(args: readonly Atom[], base: string): string {
    return args.map((arg, i) => `${slotCode(arg, base, i)} = ${natural(atomCode(arg), arg.scalar)};`).join(' ');
  }

  private set(instruction: Extract<Instruction, { op: 'set' }>): string {
    const { target, primitive, args, span } = instruction;
    const bits = this.scalars.bits.follow(instruction, args.map(atomCode));
    const name = atomCode(target);
    const code = `${name} = ${this.scalars.operation(primitive, args, target.scalar)};${bits}`;
    const passesOn = ['move', 'select', 'bitcast', 'min', 'max'].includes(primitive);
    const { hooks, tagsNans, tagsInfinities, failsExchanges } = this.flavour;
    if (failsExchanges && args[0] === this.exchanged) {
      this.exchanged = undefined;
      return `${code} ${name} &&= !host.hasFailed;`;
    }
    if (hooks && target.scalar !== 'bool') {
      const values = [target, ...args.slice(0, 3)].map((atom) => natural(atomCode(atom), atom.scalar));
      const call = `hooks[${this.operations.push(instruction) - 1}](t, ${values.join(', ')})`;
      return `${code} ${name} = ${target.scalar === 'u32' ? `${call} | 0` : call};`;
    }
    if (!tagsNans || !isFloat(target.scalar) || passesOn) return code;
    const operands = args.map((arg) => `Number(${natural(atomCode(arg), arg.scalar)})`).join(', ');
    const made = `nans.${primitive === '*' ? 'product' : 'made'}(${this.floatSpans.push(span) - 1}, t, ${name}, ${operands})`;
    return `${code} if (${name}${tagsInfinities ? ` - ${name} !== 0` : ` !== ${name}`}) ${name} = ${made};`;
  }

  private input({ input, axis }: Extract<Instruction, { op: 'input' }>): string {
    const [x, y, z] = this.program.kernel.workgroupSize;
    const index = this.flavour.reversesSeats ? `(${x * y * z - 1} - t)` : 't';
    if (input === 'seat') return 't';
    if (input === 'local_invocation_index') return index;
    if (input !== 'local_invocation_id') return `facts[${FACT[input] + axis}]`;
    const [below, size] = [
      [1, x],
      [x, y],
      [x * y, z],
    ][axis] as [number, number];
    return size === 1 ? '0' : size === x * y * z ? index : `((${index} / ${below}) | 0) % ${size}`;
  }

  private loop({ id, body }: Extract<Instruction, { op: 'loop' }>): Code[] {
    const observed = (isIteration: boolean): string[] =>
      this.flavour.observesLoops ? [`observer.loop(${id}, t, ${isIteration});`] : [];
    const pausesBefore = this.pauses.length;
    const inner = [
      `if ((spent += ${1 + weigh(body)}) > allowed) { work[0] += spent; return ${OUT_OF_WORK - id}; }`,
      ...observed(true),
      ...this.all(body),
    ];
    if (this.pollingLoops.has(id)) inner.push(this.pause({ kind: 'poll', loop: id }));
    else if (
      this.pauses.slice(pausesBefore).some((pause) => pause?.kind === 'lanes' || pause?.kind === 'subgroup-barrier')
    )
      inner.push(this.pause({ kind: 'join', loop: id }));
    return [...observed(false), { head: 'for (;;)', isLoop: true, body: inner }];
  }

  private one(instruction: Instruction): Code | Code[] {
    const own = `t * ${EXCHANGE_SLOTS}`;
    switch (instruction.op) {
      case 'set':
        return this.set(instruction) + this.unwritten.afterSet(instruction);
      case 'input':
        this.inputs.set(atomCode(instruction.target), this.input(instruction));
        return [];
      case 'length':
        return `${atomCode(instruction.target)} = length${instruction.memory.id};`;
      case 'load':
      case 'store':
      case 'update':
        if (instruction.op === 'update' && instruction.update === 'compare') this.exchanged = instruction.target;
        return this.memory.access(instruction);
      case 'zero':
        return this.memory.zero(instruction.memory);
      case 'undefine':
        return 'space' in instruction.held
          ? this.memory.undefine(instruction.held)
          : this.unwritten.undefine(instruction.held);
      case 'stray': {
        const { site, targets, index, count, isOfView } = instruction;
        const limit = typeof count === 'number' ? String(count) : natural(atomCode(count), count.scalar);
        return strayCode(site.id, targets, natural(atomCode(index), index.scalar), limit, this.scalars, isOfView);
      }
      case 'barrier': {
        const { barrier } = instruction;
        // One thread runs at a time, so a fence has nothing to do but be seen.
        if (!barrier.waitsFor)
          return this.flavour.observesFences ? `observer.fence(${this.program.fences.indexOf(barrier)}, t);` : [];
        return this.pause({ kind: barrier.waitsFor === 'workgroup' ? 'barrier' : 'subgroup-barrier', barrier });
      }
      case 'print': {
        if (!this.flavour.observesPrints) return [];
        const values = instruction.args.map((atom) => natural(atomCode(atom), atom.scalar));
        return `observer.print(${this.prints.push(instruction) - 1}, t, [${values.join(', ')}]);`;
      }
      case 'lanes':
        return [
          this.toExchange(instruction.args, own),
          this.pause({ kind: 'lanes', instruction }),
          this.fromExchange(instruction.targets, own),
        ];
      case 'texel':
        return `${this.toExchange(instruction.args, own)} host.${instruction.sampling ? 'sample' : 'texel'}(${instruction.site.id}, t); ${this.fromExchange(instruction.targets, own)}`;
      case 'texture-size':
        return `host.textureSize(${instruction.memory.id}, t, ${atomCode(instruction.level)}); ${this.fromExchange(instruction.targets, own)}`;
      case 'if':
        return {
          condition: atomCode(instruction.condition),
          accept: this.all(instruction.accept),
          reject: this.all(instruction.reject),
        };
      case 'loop':
        return this.loop(instruction);
      case 'block':
        return { head: `block${instruction.label}:`, isLoop: false, body: this.all(instruction.body) };
      case 'break':
        return `break block${instruction.label};`;
      case 'step': {
        if (!this.flavour.observesSteps) return [];
        const id = this.steps.push(instruction) - 1;
        const values = registersIn(instruction.scope).map((atom) =>
          this.unwritten.orNull(atom, natural(atomCode(atom), atom.scalar)),
        );
        return `if (observer.wantsValues(${id}, t)) observer.step(${id}, t, [${values.join(', ')}]);`;
      }
    }
  }
}

/** The threads of a workgroup run in a loop inside one function, so that what they share is fetched once for all. */
function sourceOf(program: Program, generator: Generator, { code, slots, spilled }: Resumable): string {
  const { inputs, scalars } = generator;
  const threads = program.kernel.workgroupSize.reduce((product, length) => product * length);
  const mentioned = new Set(code.match(/\w+/g));
  const views = program.memories.flatMap(({ id }) => viewDeclarations(mentioned, id));
  const eachSpace = (line: (suffix: string, fact: number) => string): string =>
    `${line('S', FACT.storage)} ${line('W', FACT.workgroup)}`;
  return `'use strict';
const { views, facts, work, exchange, longExchange, flagged, host, leftovers, observer, nans, marks, hooks } = environment;
const castI = new Int32Array(1), castF = new Float32Array(castI.buffer);
const spilled = [${spilled.join()}];
${scalars.library.map((_, i) => `const lib${i} = library[${i}];`).join('\n')}
return function run(order, from, to, start) {
${views.join('\n')}
const { savedI, savedF, savedL } = environment;
const groupStart = facts[${FACT.groupStart}], allowed = work[1] - work[0];
${eachSpace((s, fact) => `const phase${s} = facts[${fact}], several${s} = (phase${s} + ${threads}) | 0;`)}
let spent = 0, reached = 0;
for (let k = from; k < to; k++) {
const t = order[k], saved = Math.imul(t, ${slots});
${eachSpace((s) => `const me${s} = (phase${s} + t) | 0;`)}
${Array.from(inputs, ([name, value]) => (mentioned.has(name) ? `const ${name} = ${value};` : '')).join(' ')}
let pc = start, next = ${FINISHED};
thread: {
${code}
}
if (k > from && next !== reached) { facts.set([k, reached, next], ${FACT.parting}); reached = ${DIVERGED}; break; }
reached = next;
}
work[0] += spent;
return reached;
};`;
}

function generate(program: Program, flavour: Flavour, shifts: ShadowShifts): CompiledKernel {
  const generator = new Generator(program, flavour, shifts);
  const resumable = makeResumable(generator.all(program.body), generator.inputs);
  const { library } = generator.scalars;
  const source = sourceOf(program, generator, resumable);
  const factory = new Function('environment', 'library', source) as (
    environment: object,
    library: unknown[],
  ) => Threads;
  // V8 would optimize a function's only closure for itself alone, and then again for the next run's.
  factory({}, library);
  const { pauses, steps, prints, floatSpans, operations } = generator;
  return {
    source,
    pauses,
    steps,
    prints,
    floatSpans,
    operations,
    savedSlots: resumable.slots,
    weight: weigh(program.body),
    instantiate: (environment) => factory(environment, library),
  };
}

const compiled = new WeakMap<Program, Map<string, CompiledKernel>>();

export function compileForCpu(program: Program, flavour: Flavour, shifts: ShadowShifts = []): CompiledKernel {
  const flavours = compiled.get(program) ?? new Map<string, CompiledKernel>();
  const key = JSON.stringify([flavour, shifts]);
  compiled.set(program, flavours);
  if (!flavours.has(key)) flavours.set(key, generate(program, flavour, shifts));
  return flavours.get(key) as CompiledKernel;
}
