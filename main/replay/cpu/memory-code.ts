/** JavaScript for loads, stores and atomics, with their bounds checks and whatever watches them. */
import {
  isShared,
  type Address,
  type Atom,
  type Instruction,
  type Memory,
  type MemoryPlace,
  type Program,
  type Site,
} from '../../wgsl/lowered/program.ts';
import type { Scalar, Type } from '../../wgsl/types.ts';
import type { Flavour } from './flavour.ts';
import { atomCode, natural, type ScalarCode } from './scalar-code.ts';

type Access = Extract<Instruction, { place: MemoryPlace }>;

/**
 * A cell is a scalar or a whole vector, since a write to a component may touch all of its vector. Shifting a cell's
 * offset by this gives it an index of its own.
 */
export function cellShift(type: Type): number {
  if (type.kind === 'struct') return Math.min(...type.members.map((member) => cellShift(member.type)));
  if (type.kind === 'array' || type.kind === 'matrix') return cellShift(type.element);
  return 'align' in type ? Math.log2(type.align) : 0;
}

/** Only memory that is shared and written can race, and updates alone do not. */
export function canRace({ sites }: Program, memory: Memory): boolean {
  const own = sites.filter((site) => site.memory === memory);
  return isShared(memory.space) && own.some(({ kind }) => kind !== 'load') && own.some(({ kind }) => kind !== 'update');
}

/** In units of `bytes`, each of which divides every term. */
function offsetCode({ offset, indices }: Address, bytes: number): string {
  const terms = indices.map(({ value, stride }) =>
    stride === bytes ? atomCode(value) : `Math.imul(${atomCode(value)}, ${stride / bytes})`,
  );
  return `(${[...terms, ...(offset > 0 || terms.length === 0 ? [offset / bytes] : [])].join(' + ')}) | 0`;
}

export function strayCode(
  site: Site,
  targets: readonly Atom[],
  index: string,
  count: string,
  scalars: ScalarCode,
): string {
  const fill = targets.map(
    (target) => `${atomCode(target)} = ${target.scalar === 'bool' ? 'x !== 0' : scalars.fit('x', target.scalar)};`,
  );
  const bits = targets.map((target) => scalars.bits.give(target, '(castF[0] = x, castI[0])'));
  return `{ const x = host.stray(${site.id}, t, ${index}, ${count}); ${fill.join(' ')}${bits.join('')} }`;
}

export class MemoryCode {
  readonly screened: ReadonlySet<Memory>;

  constructor(
    program: Program,
    private readonly flavour: Flavour,
    private readonly scalars: ScalarCode,
    /** Whether threads take turns, so that each needs local memory of its own. */
    private readonly pauses: boolean,
  ) {
    const screened = program.memories.filter(
      (memory) => flavour.screens && memory.space !== 'texture' && canRace(program, memory),
    );
    this.screened = new Set(screened);
  }

  zero({ id, type }: Memory): string {
    const words = Math.ceil(('size' in type ? type.size : 0) / 4);
    const start = this.pauses ? `t * ${words}` : '0';
    // Calling `fill` costs more than a short loop.
    if (words <= 64) return `for (let at = ${start}, end = at + ${words}; at < end; at++) int${id}[at] = 0;`;
    return `int${id}.fill(0, ${start}, ${start} + ${words});`;
  }

  access(access: Access): string {
    const { place, site } = access;
    const { memory, indices } = place;
    const targets = access.op === 'load' ? access.targets : access.op === 'update' ? [access.target] : [];
    if (this.flavour.nulled?.includes(memory.id))
      return targets.map((target) => `${atomCode(target)} = 0;${this.scalars.bits.give(target, '0')}`).join(' ');

    const { scalar } = (targets[0] ?? ('args' in access && access.args[0])) as Atom;
    const bytes = scalar === 'f16' ? 2 : 4;
    const size = 4 * Math.ceil(('size' in memory.type ? memory.type.size : 0) / 4);
    const own = memory.space === 'local' && this.pauses ? `Math.imul(t, ${size / bytes}) + ` : '';
    const inside = `{ const at = ${own}${offsetCode(place, bytes)}; ${this.screen(access)} ${this.observed(access, scalar, bytes)} }`;

    return indices.reduceRight((inner, { value, count }) => {
      const [index, limit] = [atomCode(value), String(count ?? `length${memory.id}`)];
      return `if ((${index} >>> 0) < ${limit}) { ${inner} } else ${strayCode(site, targets, natural(index, value.scalar), limit, this.scalars)}`;
    }, inside);
  }

  private observed(access: Access, scalar: Scalar, bytes: number): string {
    const { place, site } = access;
    const { id } = place.memory;
    const move = this.move(access, scalar);
    if (!this.flavour.observed?.includes(id)) return move;
    const raw = (i: number): string => `${scalar === 'f16' ? 'half' : 'int'}${id}[at + ${i}]`;
    const written = access.op === 'store' ? access.args : [];
    const keep = written.map((_, i) => `const old${i} = ${raw(i)};`).join(' ');
    const isSame = written.map((_, i) => `old${i} === ${raw(i)}`).join(' && ') || 'false';
    const cell = place.vector ? offsetCode(place.vector, 1) : `at * ${bytes}`;
    return `${keep} ${move} observer.access(${site.id}, t, ${cell}, at * ${bytes}, ${isSame});`;
  }

  private move(access: Access, scalar: Scalar): string {
    const { scalars } = this;
    const view = `${scalar === 'f16' ? 'half' : scalar === 'f32' ? 'float' : 'int'}${access.place.memory.id}`;
    const cell = (i: number, array = view): string => `${array}[at${i > 0 ? ` + ${i}` : ''}]`;
    const word = (i: number): string => cell(i, `int${access.place.memory.id}`);
    if (access.op === 'load') {
      const decode = (code: string): string =>
        scalar === 'f16' ? scalars.halfFromBits(code) : scalar === 'bool' ? `${code} !== 0` : code;
      return access.targets
        .map((target, i) => `${atomCode(target)} = ${decode(cell(i))};${scalars.bits.give(target, word(i))}`)
        .join(' ');
    }
    if (access.op === 'store') {
      const encode = (code: string): string =>
        scalar === 'f16' ? scalars.halfToBits(code) : scalar === 'bool' ? `${code} ? 1 : 0` : code;
      const marks = this.flavour.tagsNans && scalar === 'f16' && access.place.memory.space === 'storage';
      const write = (arg: Atom, i: number): string => {
        const [code, bits] = [atomCode(arg), scalars.bits.of(arg)];
        if (bits) return `${word(i)} = ${bits};`;
        return `${cell(i)} = ${encode(code)};${marks ? ` nans.stored(${code}, ${access.site.id});` : ''}`;
      };
      return access.args.map(write).join(' ');
    }
    const { target, update, args } = access;
    const [old, first, second] = [target, ...args].map(atomCode);
    const next =
      update === 'compare'
        ? `${old} === ${first} ? ${second} : ${old}`
        : update === 'exchange'
          ? first
          : scalars.operation(update, [target, ...args], scalar);
    return `${old} = ${cell(0)}; ${cell(0)} = ${next};`;
  }

  /**
   * Each cell has the stamps of a writer and a reader. Stamps only grow: those from `phase` on were made since the last
   * barrier, and those below `groupStart` by other workgroups. It only flags the memory, for a closer look.
   */
  private screen({ place, site }: Access): string {
    const { memory } = place;
    if (!this.screened.has(memory)) return '';
    const isStorage = memory.space === 'storage';
    const [phase, me, several] = ['phase', 'me', 'several'].map((name) => `${name}${isStorage ? 'S' : 'W'}`);
    const isUnordered = (stamp: string): string =>
      isStorage
        ? `(${stamp} >= ${phase} ? ${stamp} !== ${me} : ${stamp} !== 0 && ${stamp} < groupStart)`
        : `(${stamp} >= ${phase} && ${stamp} !== ${me})`;
    const shadow = `shadow${memory.id}`;
    const stamps = `const cell = (${offsetCode(place.vector ?? place, 2 ** cellShift(memory.type))}) << 1, w = ${shadow}[cell], r = ${shadow}[cell + 1];`;
    const flag = `flagged[${memory.id}] = 1;`;
    // Updates agree with each other as reads do, and an atomic load disagrees with them as a write does.
    if (site.kind === 'store' || (site.isAtomic && site.kind === 'load')) {
      return `${stamps} if (${isUnordered('w')} || ${isUnordered('r')}) ${flag} ${shadow}[cell] = ${me};`;
    }
    const take = `${isStorage ? 'if (r === 0 || r >= groupStart) ' : ''}${shadow}[cell + 1] = ${me};`;
    return `${stamps} if ${isUnordered('w')} ${flag} if (r < ${phase}) { ${take} } else if (r !== ${me}) ${shadow}[cell + 1] = ${several};`;
  }
}
