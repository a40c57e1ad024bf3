import { formatScalar } from '../../../../shared/scalars.ts';
import type { LaunchRun } from '../../../replay/cpu/launch-run.ts';
import { NanTags, type NanOrigin } from '../../../replay/cpu/nan-tags.ts';
import type { Memory } from '../../../wgsl/lowered/program.ts';
import type { Span } from '../../../wgsl/source.ts';
import { groupedBy, pathIn, type Examined } from './examined.ts';

/** The NaN that arithmetic makes, but for its sign. */
const FRESH_F32 = 0x7fc00000;
const FRESH_F16 = 0x7e00;

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^pow\(/, 'pow is undefined for a negative base, even with a whole exponent: take abs of it, or multiply.'],
  [/^(sqrt|inverseSqrt|log2?)\(/, 'Its argument must not be negative: bound it with max.'],
  [/^(acos|asin|atanh)\(/, 'Its argument must be from -1 to 1: clamp it.'],
  [/^normalize\(/, 'A vector of length zero has no direction: test the length first.'],
];

interface Reached {
  readonly origin: NanOrigin;
  readonly memory: Memory;
  /** Null for an f16. */
  readonly offset: number | null;
}

function hasFreshNan({ views }: LaunchRun, { id, type }: Memory, hasHalves: boolean): boolean {
  const { int = [], half = [] } = type.kind === 'texture' ? {} : (views[id] ?? {});
  for (let i = 0; i < int.length; i++) if (((int[i] as number) & 0x7fffffff) === FRESH_F32) return true;
  for (let i = 0; hasHalves && i < half.length; i++) if (((half[i] as number) & 0x7fff) === FRESH_F16) return true;
  return false;
}

function describe(examined: Examined, span: Span, { origin, memory, offset }: Reached): string {
  const text = examined.quote(span);
  const operands = origin.operands.map((operand) => formatScalar(operand, 'f32')).join(' and ');
  const advice =
    ADVICE.find(([pattern]) => pattern.test(text.slice(1)))?.[1] ?? 'Guard the operation against those values.';
  const place = `${memory.variable?.name}${offset === null ? '' : pathIn(memory.type, offset)}`;
  return `${text} makes a NaN from ${operands} in ${examined.describeThread(origin)}, and it reaches ${place}. ${advice}`;
}

export function reportNanOrigins(examined: Examined): void {
  const { trial, run, program } = examined;
  const hasHalves = program.kernel.extensions.includes('f16');
  if (!trial.written.some((memory) => hasFreshNan(run, memory, hasHalves))) return;

  const nans = new NanTags();
  const tagged = trial.run({
    nans,
    flavour: { tagsNans: true },
    observer: { enter: ({ index }) => (nans.workgroup = index) },
  });
  const reached = new Map<NanOrigin, Reached & { count: number }>();
  const note = (origin: NanOrigin, memory: Memory, offset: number | null): void => {
    const known = reached.get(origin) ?? { origin, memory, offset, count: 0 };
    known.count++;
    reached.set(origin, known);
  };
  for (const memory of trial.written) {
    tagged.views[memory.id]?.int.forEach((word, i) => {
      const origin = nans.originOf(word);
      if (origin) note(origin, memory, 4 * i);
    });
  }
  for (const [origin, site] of nans.storedHalves) note(origin, program.sites[site]?.memory as Memory, null);

  const spanOf = ({ origin }: Reached): Span => tagged.compiled.floatSpans[origin.operation] as Span;
  for (const [memory, all] of groupedBy(reached.values(), (each) => each.memory)) {
    const first = all.reduce((a, b) => (b.origin.operation < a.origin.operation ? b : a));
    examined.report({
      kind: 'nan-origin',
      severity: 'warning',
      memory,
      variable: memory.variable?.name ?? null,
      count: all.reduce((sum, { count }) => sum + count, 0),
      spans: [...new Set(all.map(spanOf))],
      example: () => ({
        message: describe(examined, spanOf(first), first),
        element: first.offset === null ? null : examined.element(memory, first.offset, 4),
        thread: examined.threadRef(first.origin),
      }),
    });
  }
}
