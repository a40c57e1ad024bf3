/** WGSL for a `WordKernel`. It holds numbers and fixed words, and none of the shader's text. */
import { operandsOf, targetsOf } from '../../../ir/lowered/operands.ts';
import { bodiesOf, everyInstruction } from '../../../ir/lowered/program.ts';
import type { Atom, Instruction, Memory, MemoryPlace, Register } from '../../../ir/lowered/program.ts';
import { ARENAS, type WordKernel } from '../../../ir/lowered/screen/contract.ts';
import { paddedSize } from '../../../ir/types.ts';
import { HALF_FUNCTIONS, heldType, operationCode } from './scalar-code.ts';

type Access = Extract<Instruction, { place: MemoryPlace }>;

const ATOMICS: Readonly<Record<string, string>> = {
  '+': 'Add',
  '-': 'Sub',
  min: 'Min',
  max: 'Max',
  '&': 'And',
  '|': 'Or',
  '^': 'Xor',
  exchange: 'Exchange',
};
const INPUTS: Readonly<Record<string, string>> = {
  local_invocation_index: 'thread',
  workgroup_id: 'group.x',
  num_workgroups: 'groups.x',
};

/**
 * For each register, the instruction to declare it at: the first to hold a mention of it, in the innermost body that holds
 * all. The compiler's check of barriers takes time for each variable that is in scope at each branch.
 */
function declarations(body: readonly Instruction[]): Map<Instruction, Register[]> {
  const firsts = new Map<Register, { path: readonly Instruction[]; bodies: readonly object[]; depth: number }>();
  const visit = (outer: readonly Instruction[], bodies: readonly (readonly Instruction[])[]): void => {
    for (const instruction of bodies.at(-1) ?? []) {
      const path = [...outer, instruction];
      for (const atom of [...operandsOf(instruction), ...targetsOf(instruction)]) {
        if ('value' in atom) continue;
        const first = firsts.get(atom) ?? { path, bodies, depth: outer.length };
        while (first.bodies[first.depth] !== bodies[first.depth]) first.depth--;
        firsts.set(atom, first);
      }
      for (const inner of bodiesOf(instruction)) visit(path, [...bodies, inner]);
    }
  };
  visit([], [body]);
  const declared = new Map<Instruction, Register[]>();
  for (const [register, { path, depth }] of firsts) {
    const at = path[depth] as Instruction;
    if (!declared.get(at)?.push(register)) declared.set(at, [register]);
  }
  return declared;
}

class Generator {
  readonly lines: string[] = [];
  /** As values, not constants: WGSL rejects a constant expression that overflows or divides by zero. */
  readonly literals = new Map<string, string>();
  private readonly declared: Map<Instruction, Register[]>;
  private readonly sets = new Map<Register, number>();
  private readonly atomics = new Set<Memory>();
  private readonly labels = new Set<number>();
  /** What a `break` leaves, innermost last, with the outer labels that have been jumped to from inside. */
  private readonly open: { readonly label: number | null; readonly crossing: Set<number> }[] = [];
  private isUniform = false;

  constructor({ body }: WordKernel) {
    this.declared = declarations(body);
    for (const instruction of everyInstruction(body)) {
      for (const target of targetsOf(instruction)) this.sets.set(target, (this.sets.get(target) ?? 0) + 1);
      if (instruction.op === 'break') this.labels.add(instruction.label);
      if ('place' in instruction && instruction.site.isAtomic) this.atomics.add(instruction.place.memory);
    }
  }

  declaration(memory: Memory): string {
    const { id, space, type } = memory;
    const element = this.atomics.has(memory) ? 'atomic<u32>' : 'u32';
    if (space !== 'storage')
      return `var${space === 'workgroup' ? '<workgroup>' : ''} m${id}: array<${element}, ${paddedSize(type) / 4}>;`;
    const access = ARENAS[id] === 'given' ? 'read' : 'read_write';
    return `@group(0) @binding(${id}) var<storage, ${access}> m${id}: array<${element}>;`;
  }

  all(body: readonly Instruction[]): void {
    for (const instruction of body) {
      const [target] = targetsOf(instruction);
      const own = this.declared.get(instruction) ?? [];
      const isLet = !!target && own.includes(target) && this.sets.get(target) === 1 && !isCompare(instruction);
      for (const register of own)
        if (!isLet || register !== target) this.lines.push(`var r${register.id}: ${heldType(register.scalar)};`);
      this.one(instruction, target ? `${isLet ? 'let ' : ''}r${target.id} =` : '');
    }
  }

  private atom(atom: Atom): string {
    if (!('value' in atom)) return `r${atom.id}`;
    const type = heldType(atom.scalar);
    if (type !== 'f32') return this.literal(`${type}(${atom.value})`);
    const [bits] = new Uint32Array(Float32Array.of(atom.value as number).buffer);
    return this.literal(`bitcast<f32>(${this.literal(`${bits}u`)})`);
  }

  private literal(code: string): string {
    const name = this.literals.get(code) ?? `k${this.literals.size}`;
    this.literals.set(code, name);
    return name;
  }

  private access(access: Access, assign: string): string {
    const { place, site } = access;
    const cell = `m${place.memory.id}[${this.atom(place.indices[0]?.value as Atom)}]`;
    const isAtomic = this.atomics.has(place.memory);
    if (access.op === 'load') {
      if (this.isUniform && !site.isAtomic && place.memory.space === 'workgroup')
        return `${assign} workgroupUniformLoad(&${cell});`;
      return `${assign} ${isAtomic ? `atomicLoad(&${cell})` : cell};`;
    }
    const args = access.args.map((arg) => this.atom(arg)).join(', ');
    if (access.op === 'store') return isAtomic ? `atomicStore(&${cell}, ${args});` : `${cell} = ${args};`;
    if (access.update !== 'compare') return `${assign} atomic${ATOMICS[access.update]}(&${cell}, ${args});`;
    const hasAnswered = `tried.exchanged || tried.old_value != ${this.atom(access.args[0] as Atom)}`;
    return `loop { let tried = atomicCompareExchangeWeak(&${cell}, ${args}); ${assign} tried.old_value; if ${hasAnswered} { break; } }`;
  }

  /** WGSL has no labels, so a jump out of several statements sets a variable and breaks out of each. */
  private breakable(label: number | null, head: string, body: readonly Instruction[], tail: string): void {
    const { lines, open } = this;
    const crossing = new Set<number>();
    if (label !== null) lines.push(`var left${label} = false;`);
    lines.push(head);
    open.push({ label, crossing });
    this.all(body);
    open.pop();
    lines.push(tail);
    for (const outer of crossing) lines.push(`if left${outer} { break; }`);
  }

  private one(instruction: Instruction, assign: string): unknown {
    const { lines } = this;
    switch (instruction.op) {
      case 'set': {
        const { primitive, args, target } = instruction;
        const operands = args.map((arg) => this.atom(arg));
        return lines.push(`${assign} ${operationCode(primitive, operands, (args[0] as Atom).scalar, target.scalar)};`);
      }
      case 'input':
        return lines.push(`${assign} ${INPUTS[instruction.input]};`);
      case 'load':
      case 'store':
      case 'update':
        return lines.push(this.access(instruction, assign));
      case 'zero':
        return lines.push(`m${instruction.memory.id} = array<u32, ${paddedSize(instruction.memory.type) / 4}>();`);
      case 'barrier': {
        const { isImplicit, orders } = instruction.barrier;
        if (isImplicit) this.isUniform = !this.isUniform;
        return lines.push(`workgroupBarrier();${orders.includes('storage') ? ' storageBarrier();' : ''}`);
      }
      case 'if':
        if (instruction.accept.length + instruction.reject.length === 0) return;
        lines.push(`if ${this.atom(instruction.condition)} {`);
        this.all(instruction.accept);
        if (instruction.reject.length > 0) lines.push('} else {');
        this.all(instruction.reject);
        return lines.push('}');
      case 'loop':
        return this.breakable(null, 'loop {', instruction.body, '}');
      case 'block': {
        const { label, body } = instruction;
        if (!this.labels.has(label)) return this.all(body);
        const [only] = body;
        if (body.length === 1 && only?.op === 'loop' && !this.declared.has(only))
          return this.breakable(label, 'loop {', only.body, '}');
        return this.breakable(label, 'switch 0 { default {', body, '} }');
      }
      case 'break': {
        const { label } = instruction;
        const crossed = this.open.slice(this.open.findLastIndex((each) => each.label === label) + 1);
        for (const { crossing } of crossed) crossing.add(label);
        return lines.push(crossed.length > 0 ? `left${label} = true; break;` : 'break;');
      }
      default:
        throw new Error(`A kernel of words has no ${instruction.op}`);
    }
  }
}

function isCompare(instruction: Instruction): boolean {
  return instruction.op === 'update' && instruction.update === 'compare';
}

export function generateWgsl(kernel: WordKernel): string {
  const generator = new Generator(kernel);
  generator.all(kernel.body);
  const declare = (isLocal: boolean): string[] =>
    kernel.memories.flatMap((memory) => ((memory.space === 'local') === isLocal ? generator.declaration(memory) : []));
  return [
    ...declare(false),
    HALF_FUNCTIONS,
    `@compute @workgroup_size(${kernel.threads})`,
    'fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {',
    ...Array.from(generator.literals, ([code, name]) => `let ${name} = ${code};`),
    ...declare(true),
    // In a kernel with no barrier, SwiftShader zeroes workgroup memory again for each subgroup, and marks would be lost.
    ...(kernel.memories.some(({ space }) => space === 'workgroup') ? ['workgroupBarrier();'] : []),
    ...generator.lines,
    '}',
  ].join('\n');
}
