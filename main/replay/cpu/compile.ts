/** Compiles a lowered kernel to JavaScript. The code holds numbers and fixed words, and none of the shader's text. */
import { atomicRoles } from '../../wgsl/lowered/atomic-roles.ts';
import {
  atomsOf,
  bodiesOf,
  everyInstruction,
  type Atom,
  type Barrier,
  type Instruction,
  type Program,
  type Scope,
} from '../../wgsl/lowered/program.ts';
import type { Span } from '../../wgsl/source.ts';
import type { Flavour, Step } from './flavour.ts';
import { MemoryCode, strayCode } from './memory-code.ts';
import { makeResumable, type Code } from './resumable.ts';
import { atomCode, isFloat, natural, PRELUDE, REGISTER_NAME, ScalarCode } from './scalar-code.ts';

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
} as const;
/** The values that one thread hands to a subgroup operation, or gets from a texture. */
export const EXCHANGE_SLOTS = 8;

export type Pause =
  | { readonly kind: 'barrier'; readonly barrier: Barrier }
  | { readonly kind: 'lanes'; readonly instruction: Extract<Instruction, { op: 'lanes' }> }
  /** The end of an iteration: a subgroup's threads wait for each other there, and a polling thread gives way. */
  | { readonly kind: 'join' | 'poll'; readonly loop: number };

export interface Threads {
  /** Runs one thread from a pause, or from 0, to the next. */
  run(thread: number, pc: number): number;
  /** The same for all, which have to end up in one place. */
  runAll(order: Int32Array, pc: number): number;
}

export interface CompiledKernel {
  readonly source: string;
  /** By number; the first entry is unused. */
  readonly pauses: readonly (Pause | null)[];
  readonly steps: readonly Step[];
  /** The operations that `nans.made` is told of, by number. */
  readonly floatSpans: readonly Span[];
  readonly savedSlots: number;
  readonly screened: readonly number[];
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

class Generator {
  readonly pauses: (Pause | null)[] = [null];
  readonly steps: Step[] = [];
  readonly floatSpans: Span[] = [];
  readonly scalars = new ScalarCode();
  readonly memory: MemoryCode;
  private readonly pollingLoops: ReadonlySet<number>;

  constructor(
    private readonly program: Program,
    private readonly flavour: Flavour,
  ) {
    this.pollingLoops = atomicRoles(program).pollingLoops;
    const pauses =
      this.pollingLoops.size > 0 ||
      [...everyInstruction(program.body)].some(({ op }) => op === 'barrier' || op === 'lanes');
    this.memory = new MemoryCode(program, flavour, this.scalars, pauses);
  }

  all(body: readonly Instruction[]): Code[] {
    return body.flatMap((instruction) => this.one(instruction));
  }

  private pause(pause: Pause): Code {
    return { pause: this.pauses.push(pause) - 1 };
  }

  private fromExchange(targets: readonly Atom[], base: string): string {
    const value = ({ scalar }: Atom, i: number): string =>
      scalar === 'bool' ? `exchange[${base} + ${i}] !== 0` : this.scalars.fit(`exchange[${base} + ${i}]`, scalar);
    return targets.map((target, i) => `${atomCode(target)} = ${value(target, i)};`).join(' ');
  }

  private toExchange(args: readonly Atom[], base: string): string {
    return args.map((arg, i) => `exchange[${base} + ${i}] = +${natural(atomCode(arg), arg.scalar)};`).join(' ');
  }

  private set({ target, primitive, args, span }: Extract<Instruction, { op: 'set' }>): string {
    const name = atomCode(target);
    const code = `${name} = ${this.scalars.operation(primitive, args, target.scalar)};`;
    const passesOn = ['move', 'select', 'bitcast', 'min', 'max'].includes(primitive);
    if (!this.flavour.tagsNans || !isFloat(target.scalar) || passesOn) return code;
    return `${code} if (${name} !== ${name}) ${name} = nans.made(${this.floatSpans.push(span) - 1}, t, ${args.map(atomCode).join(', ')});`;
  }

  private input({ input, axis }: Extract<Instruction, { op: 'input' }>): string {
    if (input === 'local_invocation_index') return 't';
    if (input !== 'local_invocation_id') return `facts[${FACT[input] + axis}]`;
    const [x, y, z] = this.program.kernel.workgroupSize;
    const [below, size] = [
      [1, x],
      [x, y],
      [x * y, z],
    ][axis] as [number, number];
    return size === 1 ? '0' : size === x * y * z ? 't' : `((t / ${below}) | 0) % ${size}`;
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
    else if (this.pauses.slice(pausesBefore).some((pause) => pause?.kind === 'lanes'))
      inner.push(this.pause({ kind: 'join', loop: id }));
    return [...observed(false), { head: 'for (;;)', isLoop: true, body: inner }];
  }

  private one(instruction: Instruction): Code | Code[] {
    const own = `t * ${EXCHANGE_SLOTS}`;
    switch (instruction.op) {
      case 'set':
        return this.set(instruction);
      case 'input':
        return `${atomCode(instruction.target)} = ${this.input(instruction)};`;
      case 'length':
        return `${atomCode(instruction.target)} = length${instruction.memory.id};`;
      case 'load':
      case 'store':
      case 'update':
        return this.memory.access(instruction);
      case 'zero':
        return this.memory.zero(instruction.memory);
      case 'stray': {
        const { site, targets, index, count } = instruction;
        return strayCode(site, targets, natural(atomCode(index), index.scalar), String(count), this.scalars);
      }
      case 'barrier':
        return this.pause({ kind: 'barrier', barrier: instruction.barrier });
      case 'lanes':
        return [
          this.toExchange(instruction.args, own),
          this.pause({ kind: 'lanes', instruction }),
          this.fromExchange(instruction.targets, own),
        ];
      case 'texel':
        return `${this.toExchange(instruction.args, own)} host.texel(${instruction.site.id}, t); ${this.fromExchange(instruction.targets, own)}`;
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
        const values = registersIn(instruction.scope).map((atom) => natural(atomCode(atom), atom.scalar));
        return `if (observer.wantsValues(${id}, t)) observer.step(${id}, t, [${values.join(', ')}]);`;
      }
    }
  }
}

function generate(program: Program, flavour: Flavour): CompiledKernel {
  const generator = new Generator(program, flavour);
  const account = program.loops.length > 0 ? 'work[0] += spent;' : '';
  const { code, slots } = makeResumable(generator.all(program.body), account);
  const { library } = generator.scalars;
  const [x, y, z] = program.kernel.workgroupSize;
  const registers = [...new Set(code.match(REGISTER_NAME))].map(
    (name) => `var ${name} = ${name.startsWith('b') ? 'false' : 0};`,
  );
  const views = program.memories.map(
    ({ id }) =>
      `const { int: int${id}, float: float${id}, half: half${id}, length: length${id}, shadow: shadow${id} } = views[${id}];`,
  );
  const stamps = (['storage', 'workgroup'] as const).map((space) => {
    const s = space === 'storage' ? 'S' : 'W';
    return `const phase${s} = facts[${FACT[space]}], me${s} = (phase${s} + t) | 0, several${s} = (phase${s} + ${x * y * z}) | 0;`;
  });
  const source = `'use strict';
${PRELUDE}
const { views, facts, work, savedI, savedF, exchange, flagged, host, observer, nans } = environment;
${library.map((_, i) => `const lib${i} = library[${i}];`).join('\n')}
${views.join('\n')}
function run(t, pc) {
${registers.join(' ')}
${account && 'let spent = 0; const allowed = work[1] - work[0];'}
const saved = imul(t, ${slots});
${flavour.screens ? `const groupStart = facts[${FACT.groupStart}]; ${stamps.join(' ')}` : ''}
${code}
${account}
return ${FINISHED};
}
function runAll(order, pc) {
  let reached = 0;
  for (let k = 0; k < ${x * y * z}; k++) {
    const next = run(order[k], pc);
    if (next <= ${OUT_OF_WORK}) return next;
    if (k > 0 && next !== reached) return ${DIVERGED};
    reached = next;
  }
  return reached;
}
return { run, runAll };`;
  const factory = new Function('environment', 'library', source) as (
    environment: object,
    library: unknown[],
  ) => Threads;
  const { pauses, steps, floatSpans } = generator;
  return {
    source,
    pauses,
    steps,
    floatSpans,
    savedSlots: slots,
    screened: Array.from(generator.memory.screened, ({ id }) => id),
    weight: weigh(program.body),
    instantiate: (environment) => factory(environment, library),
  };
}

const compiled = new WeakMap<Program, Map<string, CompiledKernel>>();

export function compileForCpu(program: Program, flavour: Flavour): CompiledKernel {
  const flavours = compiled.get(program) ?? new Map<string, CompiledKernel>();
  const key = JSON.stringify(flavour);
  compiled.set(program, flavours);
  if (!flavours.has(key)) flavours.set(key, generate(program, flavour));
  return flavours.get(key) as CompiledKernel;
}
