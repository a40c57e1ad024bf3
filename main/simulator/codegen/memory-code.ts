/** JavaScript for loads, stores and atomics, with their bounds checks and whatever watches them. */
import { literal } from '../../ir/lowered/arithmetic.ts';
import { bitsOf, bytesOf, isBigInteger, unsignedOf, type AnyScalar } from '../../ir/scalars.ts';
import type { Address, Atom, Instruction, Memory, MemoryPlace, AccessSite } from '../../ir/lowered/program.ts';
import { paddedSize } from '../../ir/types.ts';
import type { Flavour, ShadowShifts } from '../flavour.ts';
import { atomCode, natural, type ScalarCode } from './scalar-code.ts';
import { leftoverCode } from './unwritten-code.ts';

/** Before the name of a view, for the same view of its mask. */
export const MASK = 'mask_';

type Access = Extract<Instruction, { place: MemoryPlace }>;

const WIDE_TYPES: Readonly<Partial<Record<AnyScalar, string>>> = { u64: 'BigUint64', i64: 'BigInt64', f64: 'Float64' };

/** The bytes that `at` counts in, for the view that holds this scalar. */
function unitOf(scalar: AnyScalar): number {
  return scalar in WIDE_TYPES ? 1 : bytesOf(scalar);
}

/** Reads or writes the component after `at` by so many, undecoded. */
function cellCode(memory: Memory, scalar: AnyScalar, component: number, written?: string): string {
  const bytes = bytesOf(scalar);
  const at = component > 0 ? `at + ${(component * bytes) / unitOf(scalar)}` : 'at';
  const wide = WIDE_TYPES[scalar];
  if (wide) return `wide${memory.id}.${written ? `set${wide}(${at}, ${written},` : `get${wide}(${at},`} true)`;
  const view = bytes === 1 ? 'byte' : bytes === 2 ? 'half' : scalar === 'f32' ? 'float' : 'int';
  return `${view}${memory.id}[${at}]${written ? ` = ${written}` : ''}`;
}

/** In units of `bytes`, each of which divides every term. */
function offsetCode({ offset, indices }: Address, bytes: number): string {
  const terms = indices.map(({ value, stride }) =>
    stride === bytes ? atomCode(value) : `Math.imul(${atomCode(value)}, ${stride / bytes})`,
  );
  return `(${[...terms, ...(offset > 0 || terms.length === 0 ? [offset / bytes] : [])].join(' + ')}) | 0`;
}

export function strayCode(
  site: AccessSite,
  targets: readonly Atom[],
  index: string,
  count: string,
  scalars: ScalarCode,
): string {
  const values = targets.map(({ scalar }) =>
    scalar === 'bool' ? 'x !== 0' : scalars.fit(isBigInteger(scalar) ? 'Math.trunc(x)' : 'x', scalar),
  );
  const fill = targets.map((target, i) => `${atomCode(target)} = ${values[i]};`);
  const bits = targets.map((target) => scalars.bits.give(target, '(castF[0] = x, castI[0])'));
  return `{ const x = host.stray(${site.id}, t, ${index}, ${count}); ${fill.join(' ')}${bits.join('')} }`;
}

export class MemoryCode {
  constructor(
    private readonly flavour: Flavour,
    private readonly shifts: ShadowShifts,
    private readonly scalars: ScalarCode,
    /** Whether threads take turns, so that each needs local memory of its own. */
    private readonly pauses: boolean,
  ) {}

  zero(memory: Memory): string {
    return this.fill(memory, `int${memory.id}`, 0);
  }

  undefine(memory: Memory): string {
    return this.flavour.tracked?.includes(memory.id) ? this.fill(memory, `${MASK}int${memory.id}`, -1) : '';
  }

  private fill({ type }: Memory, view: string, word: number): string {
    const words = paddedSize(type) / 4;
    const start = this.pauses ? `t * ${words}` : '0';
    // Calling `fill` costs more than a short loop.
    if (words <= 64) return `for (let at = ${start}, end = at + ${words}; at < end; at++) ${view}[at] = ${word};`;
    return `${view}.fill(${word}, ${start}, ${start} + ${words});`;
  }

  access(access: Access): string {
    const { place, site } = access;
    const { memory, indices } = place;
    const targets = access.op === 'load' ? access.targets : access.op === 'update' ? [access.target] : [];
    if (this.flavour.nulled?.includes(memory.id))
      return targets
        .map(
          (target) =>
            `${atomCode(target)} = ${atomCode(literal(target.scalar, 0))};${this.scalars.bits.give(target, '0')}`,
        )
        .join(' ');

    const { scalar } = (targets[0] ?? ('args' in access && access.args[0])) as Atom;
    const unit = unitOf(scalar);
    const own = memory.space === 'local' && this.pauses ? `Math.imul(t, ${paddedSize(memory.type) / unit}) + ` : '';
    const inside = `{ const at = ${own}${offsetCode(place, unit)}; ${this.screen(access)} ${this.observed(access, scalar)} }`;

    return indices.reduceRight((inner, { value, count }) => {
      const [index, limit] = [atomCode(value), String(count ?? `length${memory.id}`)];
      return `if ((${index} >>> 0) < ${limit}) { ${inner} } else ${strayCode(site, targets, natural(index, value.scalar), limit, this.scalars)}`;
    }, inside);
  }

  private observed(access: Access, scalar: AnyScalar): string {
    const { place, site } = access;
    const move = this.move(access, scalar);
    if (!this.flavour.observed?.includes(place.memory.id)) return move;
    const raw = (i: number): string => cellCode(place.memory, unsignedOf(bitsOf(scalar)), i);
    const written = access.op === 'store' ? access.args : [];
    const keep = written.map((_, i) => `const old${i} = ${raw(i)};`).join(' ');
    const isSame = written.map((_, i) => `old${i} === ${raw(i)}`).join(' && ') || 'false';
    const offset = `at * ${unitOf(scalar)}`;
    const cell = place.vector ? offsetCode(place.vector, 1) : offset;
    return `${keep} ${move} observer.access(${site.id}, t, ${cell}, ${offset}, ${isSame});`;
  }

  private read(memory: Memory, target: Atom, component: number): string {
    const { scalars } = this;
    const { scalar } = target;
    let code = cellCode(memory, scalar, component);
    if (scalar === 'bool') code = `${code} !== 0`;
    else if (scalar === 'f16') code = scalars.viaLibrary('bitcast', 'u16', scalar, [code]);
    else if (scalar === 'i8' || scalar === 'i16') code = scalars.fit(code, scalar);
    return `${atomCode(target)} = ${code};${scalars.bits.give(target, cellCode(memory, 'i32', component))}`;
  }

  private write({ place: { memory }, site }: Access, scalar: AnyScalar, component: number, code: string): string {
    const half = (): string => this.scalars.viaLibrary('bitcast', scalar, 'u16', [code]);
    const encoded = scalar === 'f16' ? half() : scalar === 'bool' ? `${code} ? 1 : 0` : code;
    // Only an f32 is searched for its tag.
    const marks = this.flavour.tagsNans && (scalar === 'f16' || scalar === 'f64') && memory.space === 'storage';
    return `${cellCode(memory, scalar, component, encoded)};${marks ? ` nans.stored(${code}, ${site.id});` : ''}`;
  }

  /** Follows the read of a component into `target`, or without one its write. */
  private track({ place: { memory }, site }: Access, scalar: AnyScalar, component: number, target?: Atom): string {
    if (!this.flavour.tracked?.includes(memory.id)) return '';
    const raw = unsignedOf(bitsOf(scalar));
    const zero = atomCode(literal(raw, 0));
    if (!target) return ` ${MASK}${cellCode(memory, raw, component, zero)};`;
    const call = `inMemory(${site.id}, t, at * ${unitOf(scalar)} + ${component * bytesOf(scalar)}, '${scalar}')`;
    return ` if (${MASK}${cellCode(memory, raw, component)} !== ${zero}) ${leftoverCode(call, target, this.scalars)}`;
  }

  private move(access: Access, scalar: AnyScalar): string {
    const { memory } = access.place;
    const read = (target: Atom, i: number): string =>
      this.read(memory, target, i) + this.track(access, scalar, i, target);
    if (access.op === 'load') return access.targets.map(read).join(' ');
    if (access.op === 'store') {
      const write = (arg: Atom, i: number): string => {
        const bits = this.scalars.bits.of(arg);
        return bits ? `${cellCode(memory, 'i32', i, bits)};` : this.write(access, scalar, i, atomCode(arg));
      };
      return access.args.map((arg, i) => write(arg, i) + this.track(access, scalar, i)).join(' ');
    }
    const { target, update, args } = access;
    const [old, first = '', second] = [target, ...args].map(atomCode);
    const next =
      update === 'compare'
        ? `${old} === ${first} ? ${second} : ${old}`
        : update === 'exchange'
          ? first
          : this.scalars.operation(update, [target, ...args], scalar);
    return `${read(target, 0)} ${this.write(access, scalar, 0, `(${next})`)}${this.track(access, scalar, 0)}`;
  }

  /**
   * Each entry of a shadow has the stamps of a writer and a reader. Stamps only grow: those from `phase` on were made
   * since the last barrier, and those below `groupStart` by other workgroups. It only flags the memory, for a closer look.
   */
  private screen({ place, site }: Access): string {
    const { memory } = place;
    const shift = this.shifts[memory.id] ?? null;
    if (shift === null) return '';
    const isStorage = memory.space !== 'workgroup';
    const [phase, me, several] = ['phase', 'me', 'several'].map((name) => `${name}${isStorage ? 'S' : 'W'}`);
    const isUnordered = (stamp: string): string =>
      isStorage
        ? `(${stamp} >= ${phase} ? ${stamp} !== ${me} : ${stamp} !== 0 && ${stamp} < groupStart)`
        : `(${stamp} >= ${phase} && ${stamp} !== ${me})`;
    const shadow = `shadow${memory.id}`;
    const flag = `flagged[${memory.id}] = 1;`;
    const take = `${isStorage ? 'if (r === 0 || r >= groupStart) ' : ''}${shadow}[entry + 1] = ${me};`;
    // Updates agree with each other as reads do, and an atomic load disagrees with them as a write does.
    const stamp =
      site.kind === 'store' || (site.isAtomic && site.kind === 'load')
        ? `if (${isUnordered('w')} || ${isUnordered('r')}) ${flag} ${shadow}[entry] = ${me};`
        : `if ${isUnordered('w')} ${flag} if (r < ${phase}) { ${take} } else if (r !== ${me}) ${shadow}[entry + 1] = ${several};`;
    const each = `const w = ${shadow}[entry], r = ${shadow}[entry + 1]; ${stamp}`;
    const first = `(${offsetCode(place.vector ?? place, 2 ** shift)}) << 1`;
    const entries = Math.ceil(site.cellBytes / 2 ** shift);
    if (entries === 1) return `const entry = ${first}; ${each}`;
    return `for (let entry = ${first}, end = entry + ${2 * entries}; entry < end; entry += 2) { ${each} }`;
  }
}
