import { formatScalar } from '../../../../shared/scalars.ts';
import type { LaunchRun } from '../../../simulator/launch-run.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import type { AccessSite, Memory } from '../../../ir/lowered/program.ts';
import { exactly } from '../../../ir/primitives.ts';
import { isSameSpan } from '../../../ir/source.ts';
import type { Hook } from '../../../simulator/flavour.ts';
import { Trial } from '../../execution/trial.ts';
import type { Example } from '../ledger.ts';
import { groupedBy, listed, pathIn, type Examined } from './examined.ts';
import {
  F16,
  F32,
  isNotFinite,
  mayGet,
  nansReaching,
  operationAt,
  withFiniteInputs,
  wordsOf,
  type Reached,
} from './tagged-floats.ts';

/** Its upper word. */
const F64_NAN = 0x7ff80000;
/** JavaScript's `log` and `acos` give a NaN with this bit set too. */
const LIBRARY_BIT = 0x00200000;
const LARGE = 1e38;

type Advice = readonly (readonly [operation: RegExp, text: string])[];

/** These hold for an infinite argument too. */
const DOMAINS: Advice = [
  [/^pow$/, 'pow is undefined for a negative base, even with a whole exponent: take abs of it, or multiply.'],
  [/^(sqrt|inverseSqrt|log2?)$/, 'Its argument must not be negative: bound it with max.'],
  [/^(acos|asin|atanh)$/, 'Its argument must be from -1 to 1: clamp it.'],
  [/^acosh$/, 'Its argument must be at least 1: bound it with max.'],
];
const ZEROS: Advice = [
  [/^normalize$/, 'A vector of length zero has no direction: test the length first.'],
  [/^smoothstep$/, 'Its two edges must differ.'],
  [/^[/%]$/, 'Test the divisor for zero first.'],
];

const isFromInfinity = ({ origin }: Reached): boolean =>
  origin.operands.some((operand) => Math.abs(operand) === Infinity);
const isMasked = ({ origin }: Reached): boolean => origin.operands.some(Number.isNaN);

function hasFreshNan({ views }: LaunchRun, memory: Memory, trial: Trial): boolean {
  const { id, type } = memory;
  const [withHalves, withDoubles] = [mayGet(trial, memory, 'f16'), mayGet(trial, memory, 'f64')];
  const { int = [], half = [] } = type.kind === 'texture' ? {} : (views[id] ?? {});
  for (let i = 0; i < int.length; i++) if (((int[i] as number) & F32.mask & ~LIBRARY_BIT) === F32.nan) return true;
  for (let i = 0; withHalves && i < half.length; i++) if (((half[i] as number) & F16.mask) === F16.nan) return true;
  for (let i = 0; withDoubles && i < int.length; i++) if (((int[i] as number) & F64_NAN) === F64_NAN) return true;
  return false;
}

/** Whether the NaN stays out of its element when its workgroup runs with some operations changed. */
function isCuredBy(
  whole: Trial,
  { origin, memory, offset }: Reached,
  hookFor: (operation: Operation) => Hook | undefined,
): boolean {
  const trial = whole.aside({ chosen: [origin.workgroup] });
  const run = offset === null ? null : trial.vary(trial.start(), { flavour: { hooks: true }, hookFor });
  return Number.isFinite(run?.views[memory.id]?.float[(offset ?? 0) / 4]);
}

/** The last such word that the thread read, or else that its workgroup did. */
function badInputOf(examined: Examined, { origin }: Reached): Example['cameIn'] {
  const trial = examined.trial.aside({ chosen: [origin.workgroup] });
  const { inputs, program } = trial;
  const words = new Map(
    [...inputs.bound].flatMap(([id, bytes]) => (bytes instanceof Uint8Array ? [[id, wordsOf(bytes)]] : [])),
  );
  const found: Example['cameIn'][] = [];
  const access = (site: number, thread: number, _cell: number, offset: number): void => {
    const { memory, kind, bytes } = program.sites[site] as AccessSite;
    const read =
      kind === 'store' ? undefined : words.get(memory?.id ?? -1)?.subarray(offset >>> 2, (offset + bytes) >>> 2);
    const index = read?.findIndex(isNotFinite) ?? -1;
    if (index >= 0)
      found[Number(thread !== origin.thread)] = examined.element(memory, offset + 4 * index, 4) ?? undefined;
  };
  trial.vary(trial.start(), { flavour: { observed: [...words.keys()] }, observer: { access } });
  return found[0] ?? found[1];
}

/** Puts a large finite value in place of the infinities that the code spells out. */
function withoutOwnInfinities({ primitive, args, target }: Operation): Hook | undefined {
  const tame = (value: number): number => (Math.abs(value) === Infinity ? Math.sign(value) * LARGE : value);
  if (target.scalar !== 'f32') return undefined;
  if (primitive === 'bitcast') return (_thread, result) => tame(result);
  const isSpelled = args.map((arg) => 'value' in arg && Math.abs(Number(arg.value)) === Infinity);
  const compute = isSpelled.includes(true) ? exactly(primitive, 'f32', 'f32') : undefined;
  return (
    compute &&
    ((_thread, _result, ...values) =>
      compute(...values.map((value, i) => (isSpelled[i] ? tame(value) : value))) as number)
  );
}

/** Whose fault a NaN is: the operation's, that of an infinity in the code, that of a mask, or the inputs'. */
type Cause = 'own' | 'spelled' | 'mask' | 'inputs';

function adviceFor({ trial }: Examined, reached: Reached, cause: Cause): string {
  if (cause === 'inputs')
    return "The infinity was already in this launch's inputs: prevent it, or use a large finite value.";
  if (cause === 'spelled')
    return 'The kernel starts from an infinity of its own, which meets one in its inputs: use a large finite value.';
  if (cause === 'mask') return 'The NaN came in with the inputs, and multiplying by zero does not end it: use select.';
  const operation = operationAt(trial, reached.span);
  const among = (advice: Advice): string | undefined => advice.find(([pattern]) => pattern.test(operation))?.[1];
  const otherwise = isFromInfinity(reached)
    ? 'The infinity comes from an earlier overflow or division by zero in this launch: bound that value.'
    : (among(ZEROS) ?? 'Guard the operation against those values.');
  return among(DOMAINS) ?? otherwise;
}

function describe(examined: Examined, reached: Reached, cause: Cause): Pick<Example, 'message' | 'facts'> {
  const { origin, span, memory, offset } = reached;
  const operands = listed(origin.operands.map((operand) => formatScalar(operand, 'f32')));
  const place = `${memory.variable?.name}${offset === null ? '' : pathIn(memory.type, offset)}`;
  return {
    message: `${examined.quote(span)} makes a NaN from ${operands} in ${examined.describeThread(origin)}, and it reaches ${place}. ${adviceFor(examined, reached, cause)}`,
    facts: [
      ['Operation', examined.quote(span).slice(1, -1)],
      ['Operands', operands],
      [place, 'NaN'],
    ],
  };
}

export function reportNanOrigins(examined: Examined): void {
  const { trial, run } = examined;
  if (run.finished === 0 || !trial.written.some((memory) => hasFreshNan(run, memory, trial))) return;
  const reached = nansReaching(trial);
  const fromFinite = reached.some(isFromInfinity)
    ? withFiniteInputs(trial, (finite) => new Set(nansReaching(finite).map(({ origin }) => origin.operation)))
    : null;
  const judge = (each: Reached): Cause | null => {
    if (isMasked(each)) {
      const masks = ({ span, primitive }: Operation): Hook | undefined =>
        primitive === '*' && isSameSpan(span, each.span)
          ? (_thread, result, a, b) => (a === 0 || b === 0 ? 0 : result)
          : undefined;
      return isCuredBy(trial, each, masks) ? 'mask' : null;
    }
    if (!isFromInfinity(each) || (fromFinite?.has(each.origin.operation) ?? true)) return 'own';
    return isCuredBy(trial, each, withoutOwnInfinities) ? 'spelled' : 'inputs';
  };
  const causes = new Map(
    Array.from(
      groupedBy(reached, ({ origin }) => origin.operation),
      ([operation, [first]]) => [operation, judge(first)],
    ),
  );
  const causeOf = ({ origin }: Reached): Cause | null => causes.get(origin.operation) ?? null;

  for (const [memory, all] of groupedBy(reached.filter(causeOf), (each) => each.memory)) {
    const worst = groupedBy(all, (each) => causeOf(each) !== 'inputs').get(true) ?? all;
    const first = worst.reduce((a, b) => (b.origin.operation < a.origin.operation ? b : a));
    const cause = causeOf(first) as Cause;
    examined.report({
      kind: 'nan-origin',
      severity: cause === 'inputs' ? 'note' : 'warning',
      memory,
      variable: memory.variable?.name ?? null,
      count: worst.reduce((sum, { count }) => sum + count, 0),
      spans: [...new Set(worst.map(({ span }) => span))],
      example: () => ({
        ...describe(examined, first, cause),
        cameIn: cause === 'own' ? undefined : badInputOf(examined, first),
        element: first.offset === null ? null : examined.element(memory, first.offset, 4),
        thread: examined.threadRef(first.origin),
      }),
    });
  }
}
