/** JavaScript for loads, stores and atomics, with their bounds checks and whatever watches them. */
import { literal } from '../../ir/lowered/arithmetic.ts';
import { bitsOf, bytesOf, isBigInteger, unsignedOf, type AnyScalar } from '../../ir/scalars.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import { targetsOf } from '../../ir/lowered/program.ts';
import type { Address, Atom, Instruction, Memory, MemoryPlace, Program } from '../../ir/lowered/program.ts';
import { paddedSize } from '../../ir/types.ts';
import { TOUCH_MARKS, type Flavour, type ShadowShifts } from '../flavour.ts';
import { VIEW_NAMES } from '../views.ts';
import { atomCode, natural, type ScalarCode } from './scalar-code.ts';
import { leftoverCode } from './unwritten-code.ts';

/** Before the name of a view, for the same view of its mask. */
const MASK = 'mask_';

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
function offsetCode({ offset, indices, from }: Address & Pick<MemoryPlace, 'from'>, bytes: number): string {
  if (from) return `into >>> ${Math.log2(bytes)}`;
  const terms = indices.map(({ value, stride }) =>
    stride === bytes ? atomCode(value) : `Math.imul(${atomCode(value)}, ${stride / bytes})`,
  );
  return `(${[...terms, ...(offset > 0 || terms.length === 0 ? [offset / bytes] : [])].join(' + ')}) | 0`;
}

function scalarOf(access: Access): AnyScalar {
  return ((targetsOf(access)[0] ?? ('args' in access && access.args[0])) as Atom).scalar;
}

/** Behind a device address, `which` counts on from the first buffer's site or memory. */
function idCode({ place: { from } }: Access, first: number): string {
  return from ? `${first} + which` : String(first);
}

/** Those of one memory's views that are `mentioned`. `index` is where they are. */
export function viewDeclarations(mentioned: ReadonlySet<string>, id: number, index = String(id)): string[] {
  return VIEW_NAMES.flatMap((view) => [
    ...(mentioned.has(`${view}${id}`) ? [`const ${view}${id} = views[${index}].${view};`] : []),
    ...(mentioned.has(`${MASK}${view}${id}`) ? [`const ${MASK}${view}${id} = views[${index}].mask.${view};`] : []),
  ]);
}

/** Gives the targets what an access out of bounds reads. */
function fillCode(value: string, targets: readonly Atom[], scalars: ScalarCode): string {
  const values = targets.map(({ scalar }) =>
    scalar === 'bool' ? 'x !== 0' : scalars.fit(isBigInteger(scalar) ? 'Math.trunc(x)' : 'x', scalar),
  );
  const fill = targets.map((target, i) => `${atomCode(target)} = ${values[i]};`);
  const bits = targets.map((target) => scalars.bits.give(target, '(castF[0] = x, castI[0])'));
  return `{ const x = ${value}; ${fill.join(' ')}${bits.join('')} }`;
}

export function strayCode(
  site: number,
  targets: readonly Atom[],
  index: string,
  count: string,
  scalars: ScalarCode,
  isOfView = false,
): string {
  return fillCode(`host.${isOfView ? 'strayView' : 'stray'}(${site}, t, ${index}, ${count})`, targets, scalars);
}

export class MemoryCode {
  private readonly isMixed: Readonly<Record<'storage' | 'workgroup', boolean>>;

  constructor(
    private readonly program: Program,
    private readonly flavour: Flavour,
    private readonly shifts: ShadowShifts,
    private readonly scalars: ScalarCode,
    /** Whether threads take turns, so that each needs local memory of its own. */
    private readonly pauses: boolean,
    /** A binding may end within its variable, and all that lies before that end is in bounds. */
    private readonly checksBytes: boolean,
  ) {
    this.isMixed = { storage: this.mixesLoadsAndUpdates(true), workgroup: this.mixesLoadsAndUpdates(false) };
  }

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
    const { memory, indices, from } = place;
    const targets = targetsOf(access);
    if (!from && this.flavour.nulled?.includes(memory.id))
      return targets
        .map(
          (target) =>
            `${atomCode(target)} = ${atomCode(literal(target.scalar, 0))};${this.scalars.bits.give(target, '0')}`,
        )
        .join(' ');

    const isByBytes = this.checksBytes && !from && (memory.space === 'storage' || memory.space === 'uniform');
    const fits = `(${offsetCode(place, 1)}) + ${site.bytes} <= byte${memory.id}.length`;
    let inside = from ? this.addressed(access, from) : this.inside(access);
    if (isByBytes && indices.every(({ count }) => count !== null))
      inside = `if (${fits}) ${inside} else ${fillCode(`host.pastBinding(${site.id}, t, ${offsetCode(place, 1)})`, targets, this.scalars)}`;

    const strayed = site.id + (from?.reach.length ?? 0);
    return indices.reduceRight((inner, { value, count }) => {
      if (from && count === null) return inner;
      const [index, limit] = [atomCode(value), String(count ?? `length${memory.id}`)];
      const isInPart = isByBytes && count === null ? ` || (${index} === ${limit} && ${fits})` : '';
      return `if ((${index} >>> 0) < ${limit}${isInPart}) { ${inner} } else ${strayCode(strayed, targets, natural(index, value.scalar), limit, this.scalars)}`;
    }, inside);
  }

  private inside(access: Access): string {
    const { place } = access;
    const { memory } = place;
    const scalar = scalarOf(access);
    const unit = unitOf(scalar);
    const own = memory.space === 'local' && this.pauses ? `Math.imul(t, ${paddedSize(memory.type) / unit}) + ` : '';
    return `{ const at = ${own}${offsetCode(place, unit)}; ${this.screen(access)} ${this.mark(access, unit)}${this.observed(access, scalar)} }`;
  }

  /** The buffers that are watched alike share one piece of code, which gives the names of its first's views to any. */
  private addressed(access: Access, { address, reach }: NonNullable<MemoryPlace['from']>): string {
    const { place, site } = access;
    const { flavour, shifts } = this;
    const manners = reach.map(({ id }) =>
      [shifts[id], flavour.observed?.includes(id), flavour.marked?.includes(id), flavour.tracked?.includes(id)].join(),
    );
    const distinct = [...new Set(manners)];
    const kinds = manners.map((manner) => distinct.indexOf(manner).toString(36)).join('');
    const pieces = distinct.map((manner, kind) => {
      const memory = reach[manners.indexOf(manner)] as Memory;
      const code = this.inside({ ...access, place: { ...place, memory } });
      const views = viewDeclarations(new Set(code.match(/\w+/g)), memory.id, `${reach[0]?.id} + which`);
      return `${distinct.length > 1 ? `if ('_${kinds}'[which + 1] === '${kind.toString(36)}') ` : ''}{ ${views.join(' ')} ${code} }`;
    });
    const terms = place.indices.map(({ value, stride }) => `${atomCode(value)} * ${stride}`);
    const found = `host.reach(${site.id}, t, ${atomCode(address)}, ${[place.offset, ...terms].join(' + ')}, ${bytesOf(scalarOf(access))})`;
    const missed = fillCode('host.missed', targetsOf(access), this.scalars);
    return `{ const which = ${found}, into = host.offset; if (which < 0) ${missed} else { ${pieces.join(' ')} } }`;
  }

  private mark(access: Access, unit: number): string {
    const { place, site } = access;
    if (!this.flavour.marked?.includes(place.memory.id)) return '';
    const words = `marks[${idCode(access, place.memory.id)}]`;
    const each = `words[word] |= ${TOUCH_MARKS[site.kind]};`;
    if (unit === 4 && site.bytes === 4) return `${words}[at] |= ${TOUCH_MARKS[site.kind]}; `;
    return `for (let words = ${words}, word = (at * ${unit}) >>> 2; 4 * word < at * ${unit} + ${site.bytes}; word++) ${each} `;
  }

  private observed(access: Access, scalar: AnyScalar): string {
    const { place, site } = access;
    const move = this.move(access, scalar);
    if (!this.flavour.observed?.includes(place.memory.id)) return move;
    const raw = (i: number): string => cellCode(place.memory, unsignedOf(bitsOf(scalar)), i);
    const written = access.op === 'store' ? access.args : [];
    const keep = written.map((_, i) => `const old${i} = ${raw(i)};`).join(' ');
    const isCompare = access.op === 'update' && access.update === 'compare';
    const hasFailed = isCompare ? `${atomCode(access.target)} !== ${atomCode(access.args[0] as Atom)}` : 'false';
    const isSame = written.map((_, i) => `old${i} === ${raw(i)}`).join(' && ') || hasFailed;
    const offset = `at * ${unitOf(scalar)}`;
    const cell = place.vector ? offsetCode(place.vector, 1) : offset;
    return `${keep} ${move} observer.access(${idCode(access, site.id)}, t, ${cell}, ${offset}, ${isSame});`;
  }

  private read(memory: Memory, target: Atom, component: number): string {
    const { scalars } = this;
    const { scalar } = target;
    let code = cellCode(memory, scalar, component);
    if (scalar === 'bool') code = `${code} !== 0`;
    else if (scalar === 'f16') code = scalars.halfOf(code);
    else if (scalar === 'i8' || scalar === 'i16') code = scalars.fit(code, scalar);
    return `${atomCode(target)} = ${code};${scalars.bits.give(target, cellCode(memory, 'i32', component))}`;
  }

  private write(access: Access, scalar: AnyScalar, component: number, code: string): string {
    const { memory } = access.place;
    const half = (): string => this.scalars.viaLibrary('bitcast', scalar, 'u16', [code]);
    const encoded = scalar === 'f16' ? half() : scalar === 'bool' ? `${code} ? 1 : 0` : code;
    // Only an f32 is searched for its tag.
    const marks = this.flavour.tagsNans && (scalar === 'f16' || scalar === 'f64') && memory.space === 'storage';
    return `${cellCode(memory, scalar, component, encoded)};${marks ? ` nans.stored(${code}, ${idCode(access, access.site.id)});` : ''}`;
  }

  /** Follows the read of a component into `target`, or without one its write. */
  private track(access: Access, scalar: AnyScalar, component: number, target?: Atom): string {
    const { memory } = access.place;
    if (!this.flavour.tracked?.includes(memory.id)) return '';
    const raw = unsignedOf(bitsOf(scalar));
    const zero = atomCode(literal(raw, 0));
    if (!target) return ` ${MASK}${cellCode(memory, raw, component, zero)};`;
    const call = `inMemory(${idCode(access, access.site.id)}, t, at * ${unitOf(scalar)} + ${component * bytesOf(scalar)}, '${scalar}')`;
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
        ? `${old} === ${first}${this.flavour.failsExchanges ? ' && !host.failsExchange(t)' : ''} ? ${second} : ${old}`
        : update === 'exchange'
          ? first
          : this.scalars.operation(update, [target, ...args], scalar);
    return `${read(target, 0)} ${this.write(access, scalar, 0, `(${next})`)}${this.track(access, scalar, 0)}`;
  }

  /** In any of the screened buffers, or of workgroup memory, since several variables may share a shadow. */
  private mixesLoadsAndUpdates(isStorage: boolean): boolean {
    const sites = this.program.sites.filter(
      ({ memory }) =>
        memory && (this.shifts[memory.id] ?? null) !== null && (memory.space !== 'workgroup') === isStorage,
    );
    return (
      sites.some(({ kind }) => kind === 'update') && sites.some(({ kind, isAtomic }) => kind === 'load' && !isAtomic)
    );
  }

  /**
   * Each entry of a shadow has the stamps of a writer and a reader. Stamps only grow: those from `phase` on were made
   * since the last barrier, and those below `groupStart` by other workgroups. It only flags the memory, for a closer look.
   * Where plain loads may meet updates, an update's stamp is negative.
   */
  private screen(access: Access): string {
    const { place, site } = access;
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
    const flag = `flagged[${idCode(access, (place.from?.reach[0] ?? memory).id)}] = 1;`;
    const isMixed = this.isMixed[isStorage ? 'storage' : 'workgroup'];
    const sign = isMixed && (site.kind === 'update' || atomicRoles(this.program).tolerant.has(site)) ? '-' : '';
    const take = `${isStorage ? 'if (r === 0 || r >= groupStart) ' : ''}${shadow}[entry + 1] = ${sign}${me};`;
    // To all other threads, a cell that has been both loaded and updated is as good as written.
    const change = `if (held ${sign ? '>' : '<'} 0) { if ${isUnordered('r')} ${flag} if (r > w) ${shadow}[entry] = r; r = 0; } `;
    // Updates agree with each other as reads do, and an atomic load disagrees with them as a write does.
    const stamp =
      site.kind === 'store' || (site.isAtomic && site.kind === 'load')
        ? `if (${isUnordered('w')} || ${isUnordered('r')}) ${flag} ${shadow}[entry] = ${me};`
        : `if ${isUnordered('w')} ${flag} ${isMixed ? change : ''}if (r < ${phase}) { ${take} } else if (r !== ${me}) ${shadow}[entry + 1] = ${sign}${several};`;
    const reader = isMixed ? `held = ${shadow}[entry + 1]; let r = Math.abs(held)` : `r = ${shadow}[entry + 1]`;
    const each = `const w = ${shadow}[entry], ${reader}; ${stamp}`;
    const first = `(${offsetCode(place.vector ?? place, 2 ** shift)}) << 1`;
    const entries = Math.ceil(site.cellBytes / 2 ** shift);
    if (entries === 1) return `const entry = ${first}; ${each}`;
    return `for (let entry = ${first}, end = entry + ${2 * entries}; entry < end; entry += 2) { ${each} }`;
  }
}
