/** Reads from an index such as `(batch * M + row) * K + k` what may keep it within a row: `k < K`, and `row < M`. */
import { factorsOf, type Algebra } from './row-width.ts';

export const NO_SUCH_ROW = 'has no such row';

/** Its factors. */
type Product<Value> = readonly Value[];

/** That a sum is below a width. Only a run can tell whether that is a row's. */
export interface RowTest<Value> {
  readonly column: readonly Product<Value>[];
  readonly width: Value;
}

function addendsOf<Value>(algebra: Algebra<Value>, [only, other]: Product<Value>): Product<Value>[] | undefined {
  return only !== undefined && other === undefined ? algebra.operandsOf(only, '+')?.map((each) => [each]) : undefined;
}

function widthsIn<Value>(algebra: Algebra<Value>, product: Product<Value>): Value[] {
  const factors = product.flatMap((each) => factorsOf(algebra, each));
  return factors.length > 1 ? factors : (addendsOf(algebra, product) ?? []).flatMap((each) => widthsIn(algebra, each));
}

/** What has no multiple of the width in it stays as the author named it. */
function divide<Value>(
  algebra: Algebra<Value>,
  sum: readonly Product<Value>[],
  width: Value,
): Record<'row' | 'column', Product<Value>[]> {
  const parts = sum.map((product) => {
    const factors = product.flatMap((each) => factorsOf(algebra, each));
    const at = factors.findIndex((each) => algebra.areSame(each, width));
    if (at >= 0 && factors.length > 1) return { row: [factors.toSpliced(at, 1)], column: [] };
    const inner = divide(algebra, addendsOf(algebra, product) ?? [], width);
    return inner.row.length > 0 ? inner : { row: [], column: [product] };
  });
  return { row: parts.flatMap(({ row }) => row), column: parts.flatMap(({ column }) => column) };
}

function testsOf<Value>(algebra: Algebra<Value>, sum: readonly Product<Value>[]): RowTest<Value>[] {
  const widths = sum.flatMap((product) => widthsIn(algebra, product));
  return widths
    .filter((width, i) => widths.findIndex((each) => algebra.areSame(each, width)) === i)
    .flatMap((width) => {
      const { row, column } = divide(algebra, sum, width);
      return column.length > 0 ? [{ column, width }, ...testsOf(algebra, row)] : [];
    });
}

/** Those at `places` in the list of all that the index allows. Undefined past the end of that. */
export function rowTestsAt<Value>(
  algebra: Algebra<Value>,
  index: Value,
  places: readonly number[],
): RowTest<Value>[] | undefined {
  const all = places.length > 0 ? testsOf(algebra, [[index]]) : [];
  return places.every((place) => place < all.length) ? places.flatMap((place) => all[place] ?? []) : undefined;
}

export function valuesIn<Value>({ column, width }: RowTest<Value>): Value[] {
  return [...column.flat(), width];
}

export function rowTestText<Value>(test: RowTest<Value>, spell: (value: Value, isFactor: boolean) => string): string {
  const terms = test.column.map((product) => product.map((each) => spell(each, product.length > 1)).join(' * '));
  return `${terms.join(' + ')} < ${spell(test.width, false)}`;
}
