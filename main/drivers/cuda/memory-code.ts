/** CUDA C++ for a kernel's memory: its declarations, and loads, stores and atomics that are safe out of bounds. */
import { viewOf } from '../../../shared/scalars.ts';
import { bitsOf, bytesOf, unsignedOf, type AnyScalar } from '../../ir/scalars.ts';
import { constantBytes, type Atom, type Instruction, type Memory, type MemoryPlace } from '../../ir/lowered/program.ts';
import { paddedSize } from '../../ir/types.ts';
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
    const note = slot ? `/* @group(${Number(slot.group)}) @binding(${Number(slot.binding)}) */` : '/* immediates */';
    return `${note} ${isWritten(memory) ? '' : 'const '}char* ${signature.restricted.has(memory) ? '__restrict__ ' : ''}memory${memory.id}`;
  });
  return [...pointers, ...signature.lengths.map(([memory]) => `const unsigned ${lengthName(signature, memory)}`)];
}

export function constantDeclaration(memory: Memory): string {
  const view = viewOf(constantBytes(memory));
  const words = Array.from({ length: view.byteLength / 4 }, (_, i) => `${view.getUint32(4 * i, true)}u`);
  return `__device__ __align__(16) const unsigned memory${memory.id}[] = {${words.join(', ')}};`;
}

export function ownDeclaration({ id, space, type }: Memory): string {
  return `${space === 'workgroup' ? '__shared__ ' : ''}__align__(16) unsigned memory${id}[${paddedSize(type) / 4}];`;
}

/** With `first` and `step`, the threads of a workgroup share the work. */
export function clearCode({ id, type }: Memory, first = '0', step = 1): string {
  return `for (unsigned at = ${first}; at < ${paddedSize(type) / 4}; at += ${step}) memory${id}[at] = 0;`;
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
  if (access.op === 'update') return `${atomCode(access.target)} = ${updateCode(access)};`;
  const atoms = access.op === 'load' ? access.targets : access.args;
  const move = (atom: Atom, cell: string): string =>
    access.op === 'load' ? `${atomCode(atom)} = ${cell};` : `${cell} = ${atomCode(atom)};`;
  if (atoms.length === 1)
    return move(atoms[0] as Atom, `*${pointer(place, `${site.isAtomic ? 'volatile ' : ''}${stored}`)}`);
  const moves = atoms.map((atom, i) => move(atom, `v->c[${i}]`));
  const alignment = alignmentOf(signature, place, atoms.length * bytesOf(scalar));
  return `auto* v = ${pointer(place, `Vec<${stored}, ${atoms.length}, ${alignment}>`)}; ${moves.join(' ')}`;
}

export function accessCode(signature: Signature, access: Extract<Instruction, { place: MemoryPlace }>): string {
  const { memory, indices } = access.place;
  const targets = access.op === 'load' ? access.targets : access.op === 'update' ? [access.target] : [];
  const { scalar } = (targets[0] ?? ('args' in access && access.args[0])) as Atom;
  const tests = indices.map(
    ({ value, count }) => `unsigned(${atomCode(value)}) < ${count ?? lengthName(signature, memory)}`,
  );
  const inside = `{ ${inBounds(signature, access, scalar)} }`;
  if (tests.length === 0) return inside;
  return `if (${tests.join(' && ')}) ${inside}${targets.length > 0 ? ` else { ${zeroCode(targets)} }` : ''}`;
}
