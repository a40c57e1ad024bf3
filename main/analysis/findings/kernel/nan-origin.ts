import type { Scalar } from '../../../../shared/data-type.ts';
import { formatScalar } from '../../../../shared/scalars.ts';
import { KernelFault, type LaunchRun } from '../../../simulator/launch-run.ts';
import { NanTags, type NanOrigin } from '../../../simulator/nan-tags.ts';
import { copyRegions } from '../../../simulator/regions.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import type { Span } from '../../../ir/source.ts';
import { walk } from '../../../ir/walk.ts';
import { Trial } from '../../execution/trial.ts';
import { groupedBy, listed, pathIn, type Examined } from './examined.ts';

/** The NaN that arithmetic makes, an infinity and 1, but for their signs. */
const F32 = { mask: 0x7fffffff, nan: 0x7fc00000, infinity: 0x7f800000, one: 0x3f800000 };
const F16 = { mask: 0x7fff, nan: 0x7e00, infinity: 0x7c00, one: 0x3c00 };
/** Its upper word. */
const F64_NAN = 0x7ff80000;
/** JavaScript's `log` and `acos` give a NaN with this bit set too. */
const LIBRARY_BIT = 0x00200000;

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

interface Reached {
  readonly origin: NanOrigin;
  readonly span: Span;
  readonly memory: Memory;
  /** Null unless it is an f32. */
  readonly offset: number | null;
  count: number;
}

const computesIn = ({ program }: Trial, float: Scalar): boolean =>
  program.registers.some(({ scalar }) => scalar === float);
const isFromInfinity = ({ origin }: Reached): boolean => !origin.operands.every(Number.isFinite);

function hasFreshNan({ views }: LaunchRun, { id, type }: Memory, trial: Trial): boolean {
  const [withHalves, withDoubles] = [computesIn(trial, 'f16'), computesIn(trial, 'f64')];
  const { int = [], half = [] } = type.kind === 'texture' ? {} : (views[id] ?? {});
  for (let i = 0; i < int.length; i++) if (((int[i] as number) & F32.mask & ~LIBRARY_BIT) === F32.nan) return true;
  for (let i = 0; withHalves && i < half.length; i++) if (((half[i] as number) & F16.mask) === F16.nan) return true;
  for (let i = 0; withDoubles && i < int.length; i++) if (((int[i] as number) & F64_NAN) === F64_NAN) return true;
  return false;
}

function nansReaching(trial: Trial): Reached[] {
  const nans = new NanTags();
  const { views, compiled } = trial.run({
    nans,
    flavour: { tagsNans: true },
    observer: { enter: ({ index }) => (nans.workgroup = index) },
  });
  const byMemory = trial.written.map((memory) => {
    const reached = new Map<NanOrigin, Reached>();
    const note = (origin: NanOrigin, offset: number | null): void => {
      const span = compiled.floatSpans[origin.operation] as Span;
      const known = reached.get(origin) ?? { origin, span, memory, offset, count: 0 };
      known.count++;
      reached.set(origin, known);
    };
    views[memory.id]?.int.forEach((word, i) => {
      const origin = nans.originOf(word);
      if (origin) note(origin, 4 * i);
    });
    for (const [origin, site] of nans.storedUntagged)
      if (trial.program.sites[site]?.memory === memory) note(origin, null);
    return [...reached.values()];
  });
  return byMemory.flat();
}

/** The operations that make a NaN even with every infinity in the inputs made 1. Null if there is none to replace. */
function originsFromFiniteInputs(trial: Trial): Set<number> | null {
  const { program, inputs } = trial;
  const buffers = program.memories.filter(({ space }) => space !== 'texture');
  const [bound] = copyRegions(program, inputs.bound, buffers);
  let replaced = 0;
  for (const bytes of bound.values()) {
    if (!(bytes instanceof Uint8Array)) continue;
    const replace = (units: Uint32Array | Uint16Array, { mask, infinity, one }: typeof F32): void =>
      units.forEach((unit, i) => {
        if ((unit & mask) !== infinity) return;
        units[i] = unit - infinity + one;
        replaced++;
      });
    replace(new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2), F32);
    if (computesIn(trial, 'f16')) replace(new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 1), F16);
  }
  if (replaced === 0) return null;
  const finite = new Trial({ ...trial.inputs, bound }, trial.limits);
  try {
    return new Set(nansReaching(finite).map(({ origin }) => origin.operation));
  } catch (error) {
    if (error instanceof KernelFault) return null;
    throw error;
  } finally {
    trial.spent += finite.spent;
  }
}

function adviceFor({ program }: Examined, reached: Reached): string {
  let operation = '';
  walk(
    program.kernel.functions.flatMap(({ body }) => body),
    (node) => {
      if (node.span.start !== reached.span.start || node.span.end !== reached.span.end) return;
      if (node.kind === 'builtin') operation = node.name;
      else if (node.kind === 'binary') operation = node.operator;
    },
  );
  const among = (advice: Advice): string | undefined => advice.find(([pattern]) => pattern.test(operation))?.[1];
  const otherwise = isFromInfinity(reached)
    ? 'The infinity comes from an earlier overflow or division by zero in this launch: bound that value.'
    : (among(ZEROS) ?? 'Guard the operation against those values.');
  return among(DOMAINS) ?? otherwise;
}

function describe(examined: Examined, reached: Reached, isOwn: boolean): string {
  const { origin, span, memory, offset } = reached;
  const operands = listed(origin.operands.map((operand) => formatScalar(operand, 'f32')));
  const place = `${memory.variable?.name}${offset === null ? '' : pathIn(memory.type, offset)}`;
  const advice = isOwn
    ? adviceFor(examined, reached)
    : "The infinity was already in this launch's inputs: look at what wrote it, or use a large finite value.";
  return `${examined.quote(span)} makes a NaN from ${operands} in ${examined.describeThread(origin)}, and it reaches ${place}. ${advice}`;
}

export function reportNanOrigins(examined: Examined): void {
  const { trial, run } = examined;
  if (run.finished === 0 || !trial.written.some((memory) => hasFreshNan(run, memory, trial))) return;
  const reached = nansReaching(trial);
  const fromFinite = reached.some(isFromInfinity) ? originsFromFiniteInputs(trial) : null;
  const isOwn = (each: Reached): boolean => !isFromInfinity(each) || (fromFinite?.has(each.origin.operation) ?? true);

  for (const [memory, all] of groupedBy(reached, (each) => each.memory)) {
    const worst = groupedBy(all, isOwn).get(true) ?? all;
    const first = worst.reduce((a, b) => (b.origin.operation < a.origin.operation ? b : a));
    examined.report({
      kind: 'nan-origin',
      severity: isOwn(first) ? 'warning' : 'note',
      memory,
      variable: memory.variable?.name ?? null,
      count: worst.reduce((sum, { count }) => sum + count, 0),
      spans: [...new Set(worst.map(({ span }) => span))],
      example: () => ({
        message: describe(examined, first, isOwn(first)),
        element: first.offset === null ? null : examined.element(memory, first.offset, 4),
        thread: examined.threadRef(first.origin),
      }),
    });
  }
}
