/** Reads a row's width from an index such as `id.y * width + id.x` or `(id.z * height + id.y) * width + id.x`. */

export const NO_WIDTH = "has an index that does not tell a row's width";

/** How a language's values are made of each other, seen through local names and conversions. */
export interface Algebra<Value> {
  /** If it is one of the thread's global coordinates. */
  axisOf(value: Value): number | undefined;
  operandsOf(value: Value, operator: '+' | '*'): readonly [Value, Value] | undefined;
  areSame(a: Value, b: Value): boolean;
}

/** One of the thread's coordinates, times some factors. */
interface Term<Value> {
  readonly axis: number;
  readonly coordinate: Value;
  readonly factors: readonly Value[];
}

export function factorsOf<Value>(algebra: Algebra<Value>, value: Value): Value[] {
  return algebra.operandsOf(value, '*')?.flatMap((each) => factorsOf(algebra, each)) ?? [value];
}

function termsOf<Value>(algebra: Algebra<Value>, value: Value): Term<Value>[] {
  const axis = algebra.axisOf(value);
  if (axis !== undefined) return [{ axis, coordinate: value, factors: [] }];
  const product = algebra.operandsOf(value, '*');
  if (!product) return algebra.operandsOf(value, '+')?.flatMap((each) => termsOf(algebra, each)) ?? [];
  const times = (scaled: Value, by: Value): Term<Value>[] =>
    termsOf(algebra, scaled).map((term) => ({ ...term, factors: [...term.factors, ...factorsOf(algebra, by)] }));
  return [...times(product[0], product[1]), ...times(product[1], product[0])];
}

/** The factors that one term has beyond another's. None unless it has all of those. */
function quotient<Value>(algebra: Algebra<Value>, term: Term<Value>, by: Term<Value>): Value[] {
  const rest = [...term.factors];
  for (const factor of by.factors) {
    const at = rest.findIndex((each) => algebra.areSame(each, factor));
    if (at < 0) return [];
    rest.splice(at, 1);
  }
  return rest;
}

/** A coordinate, and the factors of the width that it must stay below. */
export function rowIn<Value>(
  algebra: Algebra<Value>,
  indices: readonly Value[],
  axis: number,
): { coordinate: Value; width: Value[] } | undefined {
  for (const index of indices) {
    const terms = termsOf(algebra, index);
    const column = terms.find((term) => term.axis === axis);
    const [width] = terms
      .map((term) => (column && term.axis !== axis ? quotient(algebra, term, column) : []))
      .filter(({ length }) => length > 0)
      .sort((a, b) => a.length - b.length);
    if (column && width) return { coordinate: column.coordinate, width };
  }
  return undefined;
}
