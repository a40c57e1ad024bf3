/** `precision-loss`: computes each float again in double precision, along the path that the kernel took. */
import type { Scalar } from '../../../../shared/data-type.ts';
import { formatScalar, READ_SCALAR } from '../../../../shared/scalars.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import { targetsOf, type Memory } from '../../../ir/lowered/program.ts';
import { exactly, implementationOf, type Primitive } from '../../../ir/primitives.ts';
import { isBigInteger, isWhole, type AnyScalar } from '../../../ir/scalars.ts';
import type { Hook } from '../../../simulator/flavour.ts';
import type { Views } from '../../../simulator/views.ts';
import { scalarPathIn } from '../kernel/examined.ts';
import { scrambledIn } from './purpose.ts';
import { Shadows, type Event, type Sample, type Transfer, type Watcher } from './sample.ts';

/** The bits of each float that is followed, with the hidden one. */
const DIGITS: Partial<Record<AnyScalar, number>> = { f32: 24, f16: 11 };
/** Of the buffer's largest value. */
const GROSS = 0.1;
/** The error has to be this many times what the last bit of the inputs can do. */
const BEYOND_INPUTS = 16;
/** A relative error below this gets no blame, which spares most operations the cost of it. */
const LEAST_BLAMED = 1e-5;
/** What comes of these is rounded on purpose, as in a hash that takes the fraction of a large number. */
const ROUNDING: readonly Primitive[] = ['floor', 'ceil', 'round', 'trunc', '%', 'sign', 'frexpFraction'];

interface Blame extends Event {
  readonly exact: number;
  /** How much it added to the relative error. */
  readonly gain: number;
}

interface Shadow {
  /** A shadow is stale unless its register or its cell still holds this. */
  readonly actual: number;
  readonly exact: number;
  readonly blame: Blame | undefined;
  /** Set if it is worked out from integers: to where one first became too long for the float. */
  readonly integer: { readonly cut?: Event } | undefined;
}

const WHOLE: Shadow['integer'] = {};
const bits = new Int32Array(1);
const float = new Float32Array(bits.buffer);

/** Up to a last place either way, and alike for equal values. */
function nudged(value: number, digits: number): number {
  float[0] = value;
  return (
    value * (1 + (Math.imul((bits[0] as number) ^ ((bits[0] as number) >>> 15), 0x9e3779b1) / 2 ** 31) * 2 ** -digits)
  );
}

const ifCut = (shadow: Shadow | undefined): Shadow['integer'] => (shadow?.integer?.cut ? shadow.integer : undefined);

const errorOf = (actual: number, exact: number): number =>
  actual === exact ? 0 : Math.abs(actual - exact) / Math.max(Math.abs(actual), Math.abs(exact));

function literalsOf({ args }: Operation): number[] {
  return args.flatMap((arg) => ('value' in arg ? Math.abs(Number(arg.value)) : []));
}

/** Adding it rounds to a whole number. It may carry an exponent's bias, which is below 2^(digits / 3). */
function isRounder(literal: number, digits: number): boolean {
  return [0.5, 0.75, 1].some((share) => Math.abs(literal - share * 2 ** digits) <= 2 ** (digits / 3));
}

/** Scaling by it makes a fraction of random bits. */
function isWordScale(literal: number): boolean {
  return [31, 32].includes(Math.abs(Math.round(Math.log2(literal))));
}

export class Precision implements Watcher {
  /** By offset, with the scalar that was stored there. */
  readonly cells = new Map<Memory, Map<number, { readonly scalar: Scalar; readonly shadow: Shadow | undefined }>>();
  /** By the conversion back to an integer that came out wrong. */
  readonly cutIntegers = new Map<Operation, Event>();
  private readonly shadows: Shadows<Shadow>;

  /** `nudges` moves each input by a rounding error. `corrected` is a conversion that is to give the right integer. */
  constructor(
    private readonly sample: Sample,
    private readonly changes: { readonly nudges?: true; readonly corrected?: Operation } = {},
  ) {
    this.shadows = new Shadows(sample.takeTurns);
  }

  hookFor(operation: Operation): Hook | undefined {
    const { primitive, args, target } = operation;
    const from = args[0]?.scalar ?? target.scalar;
    const [digits, fromDigits] = [DIGITS[target.scalar], DIGITS[from]];
    if (primitive === 'convert' && fromDigits && isWhole(target.scalar)) return this.toInteger(operation, fromDigits);
    if (!digits) return undefined;
    const { shadows, sample } = this;
    const own = shadows.slotOf(target);
    const slots = args.map((arg) => (DIGITS[arg.scalar] ? shadows.slotOf(arg) : 0));
    const [first = 0, second = 0, third = 0] = slots;
    if (primitive === 'move' || primitive === 'select') {
      return (thread, result, _a, _b, c) => {
        const table = shadows.of(thread);
        table[own] = table[primitive === 'select' && c ? second : first];
        return result;
      };
    }
    const isFromInteger = primitive === 'convert' && isWhole(from) && !isBigInteger(from);
    if (primitive === 'bitcast' || (!fromDigits && !isFromInteger)) return undefined;

    const compute = implementationOf(primitive, from, 'f64') as (a: number, b: number, c: number) => number;
    const isRounding = ROUNDING.includes(primitive);
    const literals = literalsOf(operation);
    const isMagic = (primitive === '+' || primitive === '-') && literals.some((literal) => isRounder(literal, digits));
    const counts = isFromInteger && !scrambledIn(sample.trial.program).has(args[0] as object);
    const makesFraction = literals.some(isWordScale);
    const input = (slot: number, value: number): number =>
      this.changes.nudges && (slot > 0 || isFromInteger) ? nudged(value, fromDigits ?? digits) : value;
    return (thread, result, a, b, c) => {
      const table = shadows.of(thread);
      let x = table[first];
      let y = table[second];
      let z = table[third];
      if (x?.actual !== a) x = undefined;
      if (y?.actual !== b) y = undefined;
      if (z?.actual !== c) z = undefined;
      let integer = makesFraction
        ? undefined
        : counts
          ? WHOLE
          : (ifCut(x) ?? ifCut(y) ?? ifCut(z) ?? x?.integer ?? y?.integer);
      const exact = compute(x?.exact ?? input(first, a), y?.exact ?? input(second, b), z?.exact ?? input(third, c));
      if ((isRounding && !integer?.cut) || isMagic || !Number.isFinite(exact - result)) {
        table[own] = undefined;
        if (isRounding) table[first] = undefined;
        return result;
      }
      if (integer === WHOLE && exact !== result && Math.abs(result) >= 2 ** digits)
        integer = { cut: sample.eventOf(operation, thread, result, a, b, c) };
      let blame = x?.blame;
      if (y?.blame && y.blame.gain > (blame?.gain ?? 0)) blame = y.blame;
      if (z?.blame && z.blame.gain > (blame?.gain ?? 0)) blame = z.blame;
      const error = errorOf(result, exact);
      if (error > LEAST_BLAMED) {
        const gain =
          error - Math.max(x ? errorOf(a, x.exact) : 0, y ? errorOf(b, y.exact) : 0, z ? errorOf(c, z.exact) : 0);
        if (gain > (blame?.gain ?? 0)) blame = { ...sample.eventOf(operation, thread, result, a, b, c), exact, gain };
      }
      table[own] = { actual: result, exact, blame, integer };
      return result;
    };
  }

  listenerFor(transfer: Transfer): ReturnType<NonNullable<Watcher['listenerFor']>> {
    const { memory } = transfer.place;
    const atoms = transfer.op === 'store' ? transfer.args : transfer.op === 'load' ? targetsOf(transfer) : [];
    const scalar = atoms[0]?.scalar as Scalar;
    const isWritten = this.sample.trial.program.sites.some((site) => site.memory === memory && site.kind === 'store');
    if (!DIGITS[scalar] || !isWritten) return undefined;
    const { shadows } = this;
    const cells = this.cells.get(memory) ?? new Map();
    this.cells.set(memory, cells);
    const slots = atoms.map((atom) => shadows.slotOf(atom));
    const step = transfer.site.bytes / slots.length;
    return (thread, offset) => {
      const table = shadows.of(thread);
      slots.forEach((slot, i) => {
        if (transfer.op === 'store') cells.set(offset + i * step, { scalar, shadow: table[slot] });
        else table[slot] = cells.get(offset + i * step)?.shadow;
      });
    };
  }

  /** Small results are left alone: there an error of one is ordinary rounding. */
  private toInteger(operation: Operation, digits: number): Hook {
    const { args, target } = operation;
    const slot = this.shadows.slotOf(args[0]);
    const convert = exactly('convert', 'f64', target.scalar);
    return (thread, result, a) => {
      const shadow = this.shadows.of(thread)[slot];
      const cut = shadow?.actual === a && Math.abs(a) >= 2 ** (digits - 8) ? shadow.integer?.cut : undefined;
      const wanted = cut ? (convert(shadow?.exact ?? a) as number) : result;
      if (!cut || wanted === result) return result;
      if (!this.cutIntegers.has(operation)) this.cutIntegers.set(operation, cut);
      return operation === this.changes.corrected ? wanted : result;
    };
  }
}

function adviceFor({ operation: { primitive, target }, operands, result }: Blame): string {
  const largest = Math.max(...operands.map((operand) => Math.abs(Number(operand))));
  const isSum = ['+', '-', 'fma'].includes(primitive);
  const wider = target.scalar === 'f16' ? 'Work in f32' : undefined;
  if (isSum && Math.abs(Number(result)) < largest / 16)
    return 'Nearly equal values cancel, and only their rounding errors are left. Rearrange it so that they are not formed: subtract a common offset first, for instance.';
  if (isSum)
    return `A small value is lost beside a large one. ${wider ?? 'Sum in pairs or in blocks'}, or carry the error along as Kahan's sum does.`;
  return `${wider ?? 'Scale its operands'}, so that the result is one that the type holds well.`;
}

/** Those in the buffer at the end of the run, with what they are in double precision. */
function finalValues(sample: Sample, { cells }: Precision, memory: Memory): Map<number, Shadow> {
  const { wide } = sample.usual.views[memory.id] as Views;
  const values = Array.from(cells.get(memory) ?? [], ([offset, { scalar, shadow }]): [number, Shadow] => {
    const actual = READ_SCALAR[scalar](wide, offset) as number;
    return [
      offset,
      shadow?.actual === actual ? shadow : { actual, exact: actual, blame: undefined, integer: undefined },
    ];
  });
  return new Map(values.filter(([, { actual }]) => Number.isFinite(actual)));
}

export function reportPrecision(sample: Sample, precision: Precision): void {
  const verdict = { kind: 'precision-loss', severity: 'warning' } as const;
  const otherwise = 'in double precision';
  for (const [conversion, cut] of [...precision.cutIntegers].slice(0, 2)) {
    const effect = sample.effectOf(new Precision(sample, { corrected: conversion }));
    const { scalar } = cut.operation.target;
    const what = `since ${scalar} holds integers exactly only up to 2^${DIGITS[scalar]}`;
    if (effect)
      sample.report(verdict, cut, effect, { what, otherwise, advice: 'Keep it an integer.', spans: [conversion.span] });
  }

  let nudgedRun: Precision | undefined;
  for (const memory of sample.trial.written.filter(({ space }) => space === 'storage')) {
    const values = [...finalValues(sample, precision, memory)];
    const lossOf = ([, { actual, exact }]: [number, Shadow]): number => Math.abs(actual - exact);
    const worst = values.reduce((a, b) => (!a || lossOf(b) > lossOf(a) ? b : a), values[0]);
    const scale = values.reduce((most, [, { exact }]) => Math.max(most, Math.abs(exact)), 0);
    const [offset, shadow] = worst ?? [];
    // Where the true value is zero, the kernel is computing a rounding error, and probably means to.
    if (!worst || !shadow?.blame || lossOf(worst) <= GROSS * scale || scale < lossOf(worst) * 2 ** -24) continue;
    if (!nudgedRun) sample.run((nudgedRun = new Precision(sample, { nudges: true })));
    const moved = finalValues(sample, nudgedRun, memory);
    const wobble = values.reduce(
      (most, [at, { exact }]) => Math.max(most, Math.abs(exact - (moved.get(at)?.exact ?? Infinity))),
      0,
    );
    // No way of computing it would help if the inputs' own rounding decides it.
    if (lossOf(worst) <= BEYOND_INPUTS * wobble) continue;

    const { actual, exact, blame } = shadow;
    const [left = '', right = ''] = [actual, exact].map((value) => formatScalar(Math.fround(value), 'f32'));
    const example = { path: scalarPathIn(memory.type, offset ?? 0), offset: offset ?? 0, left, right };
    const what = `where double precision gives ${formatScalar(Math.fround(blame.exact), 'f32')}`;
    sample.report(verdict, blame, { memory, example }, { what, otherwise, advice: adviceFor(blame) });
  }
}
