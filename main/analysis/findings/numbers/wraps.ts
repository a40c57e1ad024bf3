/** `integer-overflow`: follows what each integer would be without its wrap, to where that makes a difference. */
import { formatCount } from '../../../../shared/format.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import { bitsOf, fit, isBigInteger, isWhole, kindOf } from '../../../ir/scalars.ts';
import type { Hook } from '../../../simulator/flavour.ts';
import { scalarPathIn } from '../kernel/examined.ts';
import { scrambledIn } from './purpose.ts';
import { Shadows, type Event, type Sample, type Transfer, type Watcher } from './sample.ts';

/** A u32 from here on may be a small negative offset that is added on purpose. */
const LEAST_NEGATIVE = 2 ** 32 - 2 ** 24;
/** Each costs a run. */
const MOST_TRIED = 4;

interface Wrap extends Event {
  readonly exact: bigint;
}

interface Shadow {
  readonly exact: bigint;
  readonly wrap: Wrap;
}

type Arithmetic = <N extends number | bigint>(a: N, b: N) => N;

const ARITHMETIC: Readonly<Record<string, Arithmetic>> = {
  '+': (a, b) => ((a as number) + (b as number)) as typeof a,
  '-': (a, b) => ((a as number) - (b as number)) as typeof a,
  '*': (a, b) => ((a as number) * (b as number)) as typeof a,
};

/** The operations to which a wrapped operand is not the same as its true value. Unsigned ones round down. */
function consumerOf({ primitive, target }: Operation): ((a: bigint, b: bigint) => bigint) | undefined {
  const rest = (a: bigint, b: bigint): bigint => (kindOf(target.scalar) === 'uint' ? ((a % b) + b) % b : a % b);
  if (primitive === '%') return (a, b) => (b ? rest(a, b) : 0n);
  if (primitive === '/') return (a, b) => (b ? (a - rest(a, b)) / b : a);
  if (primitive === '>>') return (a, b) => a >> BigInt.asUintN(5, b);
  if (primitive === 'max') return (a, b) => (a > b ? a : b);
  return primitive === 'convert' ? (a) => a : undefined;
}

export class Wraps implements Watcher {
  /** By the operation that wrapped, with the one that it then misled. */
  readonly consumed = new Map<Operation, { readonly wrap: Wrap; readonly by: Operation }>();
  readonly stored = new Map<Operation, { readonly shadow: Shadow; readonly memory: Memory; readonly offset: number }>();
  /** Shifts that also get counts past the width, and so rely on their being taken modulo it. */
  readonly modular = new Set<Operation>();
  private readonly shadows: Shadows<Shadow>;
  private readonly scrambled: ReadonlySet<object>;

  /** With `corrected`, the operations that it misled give what they would without its wrap. */
  constructor(
    private readonly sample: Sample,
    private readonly corrected?: Operation,
  ) {
    this.shadows = new Shadows(sample.takeTurns);
    this.scrambled = scrambledIn(sample.trial.program);
  }

  hookFor(operation: Operation): Hook | undefined {
    const { primitive, args, target } = operation;
    const from = args[0]?.scalar ?? target.scalar;
    if (!isWhole(from) || isBigInteger(from) || target.scalar === 'bool') return undefined;
    const follows = this.scrambled.has(target) ? undefined : this.following(operation);
    if ((primitive !== '<<' && primitive !== '>>') || 'value' in (args[1] ?? {})) return follows;

    const width = bitsOf(from);
    return (thread, given, a, b, c) => {
      const result = follows ? follows(thread, given, a, b, c) : given;
      if (b > width) this.modular.add(operation);
      const exact = primitive === '>>' && a < 0 ? -1 : 0;
      if (b !== width || result === exact) return result;
      if (!this.consumed.has(operation)) {
        const wrap = { ...this.sample.eventOf(operation, thread, result, a, b, c), exact: BigInt(exact) };
        this.consumed.set(operation, { wrap, by: operation });
      }
      return operation === this.corrected ? exact : result;
    };
  }

  listenerFor(transfer: Transfer): ReturnType<NonNullable<Watcher['listenerFor']>> {
    const { memory } = transfer.place;
    if (transfer.op !== 'store' || memory.space !== 'storage') return undefined;
    const { shadows, stored } = this;
    const slots = transfer.args.map((arg) => (isWhole(arg.scalar) ? shadows.slotOf(arg) : 0));
    const step = transfer.site.bytes / slots.length;
    if (!slots.some(Boolean)) return undefined;
    return (thread, offset) =>
      slots.forEach((slot, i) => {
        const shadow = shadows.of(thread)[slot];
        if (shadow && !stored.has(shadow.wrap.operation))
          stored.set(shadow.wrap.operation, { shadow, memory, offset: offset + i * step });
      });
  }

  private following(operation: Operation): Hook | undefined {
    const { shadows, sample, consumed } = this;
    const { primitive, args, target } = operation;
    const [own = 0, first = 0, second = 0] = [target, args[0], args[1]].map((atom) => shadows.slotOf(atom));
    const isSameWidth = isWhole(target.scalar) && bitsOf(target.scalar) <= 32;
    if (primitive === 'move' || primitive === 'select' || (isSameWidth && ['bitcast', 'convert'].includes(primitive))) {
      const isNarrowed = bitsOf(target.scalar) < bitsOf(args[0]?.scalar ?? target.scalar);
      return (thread, result, _a, _b, c) => {
        const table = shadows.of(thread);
        const shadow = table[primitive === 'select' && c ? second : first];
        table[own] = shadow && !isNarrowed && shadow.exact !== BigInt(result) ? shadow : undefined;
        return result;
      };
    }

    const compute = ARITHMETIC[primitive];
    if (compute) {
      const signed = (value: number): number => (value >= LEAST_NEGATIVE ? value - 2 ** 32 : value);
      return (thread, result, a, b, c) => {
        const table = shadows.of(thread);
        const x = table[first];
        const y = table[second];
        table[own] = undefined;
        if (!x && !y && (compute(a, b) === result || compute(signed(a), signed(b)) === result)) return result;
        const exact = compute(x?.exact ?? BigInt(a), y?.exact ?? BigInt(b));
        if (exact === BigInt(result)) return result;
        const wrap = (x ?? y)?.wrap ?? { ...sample.eventOf(operation, thread, result, a, b, c), exact };
        table[own] = { exact, wrap };
        return result;
      };
    }

    const consume = consumerOf(operation);
    return (
      consume &&
      ((thread, result, a, b) => {
        const table = shadows.of(thread);
        const x = table[first];
        const y = primitive === '>>' ? undefined : table[second];
        const wrap = (x ?? y)?.wrap;
        if (!wrap) return result;
        const exact = consume(x?.exact ?? BigInt(a), y?.exact ?? BigInt(b ?? 0));
        const wanted = fit(target.scalar, isBigInteger(target.scalar) ? exact : Number(exact)) as number;
        if (wanted === result) return result;
        if (!consumed.has(wrap.operation)) consumed.set(wrap.operation, { wrap, by: operation });
        return wrap.operation === this.corrected ? wanted : result;
      })
    );
  }
}

function adviceFor({ operation, exact }: Wrap): string {
  const { primitive, target } = operation;
  if (primitive === '<<' || primitive === '>>') return `Treat a count of ${bitsOf(target.scalar)} apart.`;
  if (exact < 0 && kindOf(target.scalar) === 'uint')
    return 'Add before subtracting, as in (i + n - 1) % n, or work in signed integers.';
  return 'Divide before multiplying or adding, or use a type that holds it.';
}

function describeWrap({ operation: { primitive, target }, exact }: Wrap): string {
  return primitive === '<<' || primitive === '>>'
    ? `since a shift by the whole width does not empty a value`
    : `since ${formatCount(Number(exact))} does not fit ${target.scalar}`;
}

export function reportWraps(sample: Sample, { consumed, stored, modular }: Wraps): void {
  const kind = 'integer-overflow';
  const words = (wrap: Wrap): Parameters<Sample['report']>[3] => ({
    what: describeWrap(wrap),
    otherwise: 'without the wrap',
    advice: adviceFor(wrap),
  });
  const suspects = [...consumed].filter(([operation]) => !modular.has(operation));
  for (const [operation, { wrap, by }] of suspects.slice(0, MOST_TRIED)) {
    const effect = sample.effectOf(new Wraps(sample, operation));
    if (effect) sample.report({ kind, severity: 'warning' }, wrap, effect, { ...words(wrap), spans: [by.span] });
  }
  for (const [{ target }, { shadow, memory, offset }] of stored) {
    const { exact, wrap } = shadow;
    const isSigned = kindOf(target.scalar) === 'sint';
    // Unsigned differences and checksums are stored wrapped on purpose.
    if (!isSigned && exact < 0) continue;
    const left = String(fit(target.scalar, Number(BigInt.asIntN(32, exact))));
    const example = { path: scalarPathIn(memory.type, offset), offset, left, right: String(exact) };
    sample.report({ kind, severity: isSigned ? 'warning' : 'note' }, wrap, { memory, example }, words(wrap));
  }
}
