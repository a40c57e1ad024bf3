/** What the wrong elements of an array have in common. Each sentence holds for all of them. */
import { formatCount } from '../../../shared/format.ts';

/** Fewer would fit a pattern by chance. */
const LEAST_SHOWN = 3;
const SHIFTS = [1, 2, 3, 4].flatMap((by) => [by, -by]);

export interface Errors {
  /** In order. */
  readonly wrong: ArrayLike<number> & Pick<number[], 'every'>;
  readonly shape: readonly number[];
  readonly count: number;
  got(index: number): number;
  expected(index: number): number;
  isClose(a: number, b: number): boolean;
}

const short = (value: number): string => String(Number(value.toPrecision(6)));

function stretch(noun: string, first: number, last: number, length: number): string {
  const count = last - first + 1;
  const some = count === 1 ? noun : `${formatCount(count)} ${noun}s`;
  if (last === length - 1) return `the last ${some}`;
  if (first === 0) return `the first ${some}`;
  return count === 1 ? `${noun} ${first}` : `${noun}s ${first} to ${last}`;
}

function places({ wrong, shape, count }: Errors): string | undefined {
  const [first = 0, second = 0, last = 0] = [wrong[0], wrong[1], wrong[wrong.length - 1]];
  if (wrong.length === count) return 'Every element differs.';
  const columns = shape.length > 1 ? (shape.at(-1) as number) : 0;
  const isRun = last - first + 1 === wrong.length;
  if (isRun && columns > 1 && first % columns === 0 && (last + 1) % columns === 0)
    return `They are ${stretch('row', first / columns, (last + 1) / columns - 1, count / columns)}.`;
  if (isRun)
    return wrong.length > 1 || last === count - 1 ? `They are ${stretch('element', first, last, count)}.` : undefined;
  if (wrong.length < LEAST_SHOWN) return undefined;
  let [left, right] = [Infinity, 0];
  for (let i = 0; columns > 1 && i < wrong.length; i++) {
    const column = (wrong[i] as number) % columns;
    [left, right] = [Math.min(left, column), Math.max(right, column)];
  }
  if (columns > 1 && 2 * (right - left + 1) <= columns)
    return `They are all in ${stretch('column', left, right, columns)}.`;
  const step = second - first;
  return wrong.every((index, i) => index === first + i * step)
    ? `They are one element in every ${formatCount(step)}, from ${formatCount(first)} to ${formatCount(last)}.`
    : undefined;
}

function values({ wrong, shape, count, got, expected, isClose }: Errors): string | undefined {
  if (wrong.every((index) => got(index) === 0)) return 'They are all zero, as if nothing had written them.';
  if (wrong.every((index) => !Number.isFinite(got(index)))) return 'None of them is finite.';
  if (wrong.length < LEAST_SHOWN) return undefined;
  const everywhere = (holds: (index: number) => boolean): boolean => {
    for (let index = 0; index < count; index++) if (!holds(index)) return false;
    return true;
  };
  const [rows = 1, columns = 1] = shape.length > 1 ? shape.slice(-2) : [];
  const transposed = (index: number): number => {
    const within = index % (rows * columns);
    return index - within + (within % rows) * columns + Math.floor(within / rows);
  };
  if (rows > 1 && columns > 1 && everywhere((index) => isClose(got(index), expected(transposed(index)))))
    return 'The buffer holds the transpose of the reference.';
  const first = wrong[0] as number;
  const [factor, offset] = [got(first) / expected(first), got(first) - expected(first)];
  if (wrong.every((index) => isClose(got(index), factor * expected(index))))
    return `Each is ${short(factor)} times the reference's.`;
  if (wrong.every((index) => isClose(got(index) - expected(index), offset))) return `Each is off by ${short(offset)}.`;
  const shift = SHIFTS.find(
    (by) =>
      count > 4 * Math.abs(by) &&
      everywhere((index) => index - by < 0 || index - by >= count || isClose(got(index), expected(index - by))),
  );
  return shift
    ? `The buffer holds the reference moved ${Math.abs(shift)} toward its ${shift > 0 ? 'end' : 'start'}.`
    : undefined;
}

export function patternsOf(errors: Errors): string[] {
  return errors.wrong.length === 0 ? [] : [places(errors), values(errors)].filter((text) => text !== undefined);
}
