/** CUDA C++ for a kernel's memory: its declarations, and loads, stores and atomics that are safe out of bounds. */
import { viewOf } from '../../../shared/scalars.ts';
import type { ThreadScope } from '../../ir/ir.ts';
import { bitsOf, bytesOf, unsignedOf, type AnyScalar } from '../../ir/scalars.ts';
import {
  constantBytes,
  targetsOf,
  type Atom,
  type Instruction,
  type Memory,
  type MemoryPlace,
} from '../../ir/lowered/program.ts';
import { paddedSize, runtimeArrayOf } from '../../ir/types.ts';
import { atomCode, C_TYPES, operationCode } from './scalar-code.ts';
import type { Signature } from './signature.ts';

const WIDEST_MOVE = 16;
const ATOMICS = {
  '+': 'Add',
  '-': 'Sub',
  min: 'Min',
  max: 'Max',
  '&': 'And',
  '|': 'Or',
  '^': 'Xor',
  '*': '',
  exchange: 'Exch',
  compare: 'CAS',
};

export function zeroCode(targets: readonly Atom[]): string {
  return targets.map((target) => `${atomCode(target)} = {};`).join(' ');
}

export function lengthName({ lengths }: Signature, memory: Memory): string {
  return `length${lengths.find((alike) => alike.includes(memory))?.[0].id}`;
}

export function parameterList(signature: Signature, isWritten: (memory: Memory) => boolean): string[] {
  const pointers = signature.buffers.map((memory) => {
    const slot = memory.variable?.slot;
    const note = slot
      ? `/* @group(${Number(slot.group)}) @binding(${Number(slot.binding)})${slot.element === undefined ? '' : `[${Number(slot.element)}]`} */`
      : '/* immediates */';
    return `${note} ${isWritten(memory) ? '' : 'const '}char* ${signature.restricted.has(memory) ? '__restrict__ ' : ''}memory${memory.id}`;
  });
  return [...pointers, ...signature.lengths.map(([memory]) => `const unsigned ${lengthName(signature, memory)}`)];
}

export function constantDeclaration(memory: Memory): string {
  const view = viewOf(constantBytes(memory));
  const words = Array.from({ length: view.byteLength / 4 }, (_, i) => `${view.getUint32(4 * i, true)}u`);
  return `__device__ __align__(16) const unsigned memory${memory.id}[] = {${words.join(', ')}};`;
}

/** Workgroup memory and local memory. Of the variables that overlay each other, the largest holds the rest. */
export function ownDeclarations(memories: readonly Memory[]): string[] {
  const own = memories.filter(({ space }) => space === 'workgroup' || space === 'local');
  const [largest, ...others] = own
    .filter(({ variable }) => variable?.isOverlaid)
    .sort((a, b) => paddedSize(b.type) - paddedSize(a.type));
  const array = ({ id, space, type }: Memory): string =>
    `${space === 'workgroup' ? '__shared__ ' : ''}__align__(16) unsigned memory${id}[${Math.max(1, paddedSize(type) / 4)}];`;
  return [
    ...own.filter((memory) => !others.includes(memory)).map(array),
    ...others.map(({ id }) => `unsigned* const memory${id} = memory${largest?.id};`),
  ];
}

/** With `threads`, a workgroup shares the work. The loop's length is the same for all, so that it can be unrolled. */
export function clearCode({ id, type }: Memory, threads?: number): string {
  const words = paddedSize(type) / 4;
  const clear = threads ? `if (at + thread < ${words}) memory${id}[at + thread] = 0;` : `memory${id}[at] = 0;`;
  return `for (unsigned at = 0; at < ${words}; at += ${threads ?? 1}) ${clear}`;
}

function pointer({ memory, offset, indices }: MemoryPlace, type: string): string {
  const width = memory.space === 'storage' ? 'ull' : 'u';
  const terms = indices.map(({ value, stride }) => `unsigned(${atomCode(value)}) * ${stride}${width}`);
  return `((${type}*)(${[`(char*)memory${memory.id}`, ...terms, ...(offset > 0 ? [offset] : [])].join(' + ')}))`;
}

function updateCode({ place, target, update, args }: Extract<Instruction, { op: 'update' }>): string {
  const { scalar } = target;
  const [type, operands] = [C_TYPES[scalar], args.map(atomCode)];
  const isBuiltIn = scalar === 'i32' || scalar === 'u32' || (update === '+' && scalar !== 'i64');
  if (isBuiltIn && ATOMICS[update]) return `atomic${ATOMICS[update]}(${pointer(place, type)}, ${operands.join(', ')})`;
  const [first = '', second] = operands;
  const next =
    update === 'compare'
      ? `old == ${first} ? ${second} : old`
      : update === 'exchange'
        ? first
        : operationCode(update, [target, ...args], scalar, ['old', first]);
  const bits = C_TYPES[unsignedOf(bitsOf(scalar))];
  return `update_atomically<${bits}>(${pointer(place, type)}, [&](${type} old) -> ${type} { return ${next}; })`;
}

/** What every address of a vector is a multiple of, up to the vector's size rounded to a power of two. */
function alignmentOf({ starts }: Signature, { memory, offset, indices }: MemoryPlace, bytes: number): number {
  const terms = [offset, starts.get(memory) ?? 0, ...indices.map(({ stride }) => stride)];
  const bits = terms.reduce((all, term) => all | term, WIDEST_MOVE | (2 ** Math.ceil(Math.log2(bytes))));
  return bits & -bits;
}

function inBounds(
  signature: Signature,
  access: Extract<Instruction, { place: MemoryPlace }>,
  scalar: AnyScalar,
): string {
  const { place, site } = access;
  const stored = scalar === 'bool' ? 'unsigned' : C_TYPES[scalar];
  const qualifier = site.isAtomic || site.isCoherent ? 'volatile ' : '';
  if (access.op === 'update') return `${atomCode(access.target)} = ${updateCode(access)};`;
  const atoms = access.op === 'load' ? access.targets : access.args;
  const move = (atom: Atom, cell: string): string =>
    access.op === 'load' ? `${atomCode(atom)} = ${cell};` : `${cell} = ${atomCode(atom)};`;
  if (atoms.length === 1) return move(atoms[0] as Atom, `*${pointer(place, `${qualifier}${stored}`)}`);
  const moves = atoms.map((atom, i) => move(atom, `v->c[${i}]`));
  const alignment = alignmentOf(signature, place, atoms.length * bytesOf(scalar));
  return `auto* v = ${pointer(place, `${qualifier}Vec<${stored}, ${atoms.length}, ${alignment}>`)}; ${moves.join(' ')}`;
}

export function fenceCode(scope: ThreadScope): string {
  return scope === 'device' ? '__threadfence();' : '__threadfence_block();';
}

/** One more than the length, where an access lies within what is bound of one more element. */
function partElement({ tails }: Signature, { place, site }: Extract<Instruction, { place: MemoryPlace }>): string {
  const tail = tails?.get(place.memory) ?? 0;
  const end = place.offset - (runtimeArrayOf(place.memory.type)?.offset ?? 0) + site.bytes;
  if (end > tail) return '';
  const terms = place.indices.slice(1).map(({ value, stride }) => ` + unsigned(${atomCode(value)}) * ${stride}ull`);
  return ` + (${end}${terms.join('')} <= ${tail})`;
}

export function accessCode(signature: Signature, access: Extract<Instruction, { place: MemoryPlace }>): string {
  const { memory, indices } = access.place;
  const targets = targetsOf(access);
  const { scalar } = (targets[0] ?? ('args' in access && access.args[0])) as Atom;
  const tests = indices.map(
    ({ value, count }) =>
      `unsigned(${atomCode(value)}) < ${count ?? lengthName(signature, memory) + partElement(signature, access)}`,
  );
  const { releases = [], acquires = [], scope = 'device' } = access.site.ordering ?? {};
  const [before, after] = [releases, acquires].map((spaces) => (spaces.length > 0 ? fenceCode(scope) : ''));
  const inside = `{ ${[before, inBounds(signature, access, scalar), after].filter(Boolean).join(' ')} }`;
  if (tests.length === 0) return inside;
  return `if (${tests.join(' && ')}) ${inside}${targets.length > 0 ? ` else { ${zeroCode(targets)} }` : ''}`;
}
