/** Integers that a kernel computes from constants, thread ids and its arguments, and how high they get in a launch. */
import type { BuiltinInput, Variable } from '../ir.ts';

export type Quantity = Readonly<
  | { kind: 'constant'; value: number }
  | { kind: 'input'; input: BuiltinInput; axis: number }
  /** A scalar at a fixed place of a resource. */
  | { kind: 'word'; variable: Variable; offset: number; scalar: 'u32' | 'i32' | 'f32' }
  | { kind: 'length'; variable: Variable }
  | { kind: 'operation'; operator: string; left: Quantity; right: Quantity }
  /** Such as a loop's counter. Only a condition on this very object bounds it. */
  | { kind: 'unknown' }
>;

/** `left <= right - gap`. Null stands for a condition of any other form. */
export type Condition = { readonly left: Quantity; readonly right: Quantity; readonly gap: 0 | 1 } | null;

export type Interval = readonly [low: number, high: number];

/** What one launch gives the quantities that come from outside; null where that is not known. */
export type Inputs = (leaf: Extract<Quantity, { kind: 'input' | 'word' | 'length' }>) => Interval | null;

const ANY: Interval = [0, Infinity];

const OPERATIONS: Readonly<Record<string, (a: Interval, b: Interval) => Interval>> = {
  '+': ([a, b], [c, d]) => [a + c, b + d],
  '-': ([a, b], [c, d]) => [Math.max(0, a - d), b - c],
  '*': ([a, b], [c, d]) => [a * c, b * d],
  '/': ([a, b], [c, d]) => [Math.floor(a / d), Math.floor(b / c)],
  '%': ([, b], [, d]) => (b === Infinity ? ANY : [0, Math.min(b, d - 1)]),
  '<<': ([a, b], [c, d]) => [a * 2 ** c, b * 2 ** d],
  '>>': ([a, b], [c, d]) => [Math.floor(a / 2 ** d), Math.floor(b / 2 ** c)],
  min: ([a, b], [c, d]) => [Math.min(a, c), Math.min(b, d)],
  max: ([a, b], [c, d]) => [Math.max(a, c), Math.max(b, d)],
};

/** A chain of `let`s can double a tree's size with every line. */
const MAX_DEPTH = 8;
const depths = new WeakMap<Quantity, number>();

export function operation(operator: string, left: Quantity, right: Quantity): Quantity {
  const depth = 1 + Math.max(depths.get(left) ?? 0, depths.get(right) ?? 0);
  if (depth > MAX_DEPTH || !Object.hasOwn(OPERATIONS, operator)) return { kind: 'unknown' };
  const result: Quantity = { kind: 'operation', operator, left, right };
  depths.set(result, depth);
  return result;
}

export function sameQuantity(a: Quantity, b: Quantity): boolean {
  if (a === b) return true;
  if (a.kind === 'constant' && b.kind === 'constant') return a.value === b.value;
  if (a.kind === 'input' && b.kind === 'input') return a.input === b.input && a.axis === b.axis;
  if (a.kind === 'word' && b.kind === 'word') return a.variable === b.variable && a.offset === b.offset;
  if (a.kind !== 'operation' || b.kind !== 'operation') return false;
  return a.operator === b.operator && sameQuantity(a.left, b.left) && sameQuantity(a.right, b.right);
}

/** The highest value that `quantity` takes where all the conditions hold. Null unless each of them is understood. */
export function highestValue(quantity: Quantity, conditions: readonly Condition[], inputs: Inputs): number | null {
  const unapplied = new Set(conditions);
  const bounds = (term: Quantity, given: readonly Condition[]): Interval => {
    let [low, high] = ANY;
    if (term.kind === 'constant') [low, high] = [term.value, term.value];
    else if (term.kind === 'operation') {
      [low, high] = OPERATIONS[term.operator]?.(bounds(term.left, given), bounds(term.right, given)) ?? ANY;
    } else if (term.kind !== 'unknown') [low, high] = inputs(term) ?? ANY;
    if (term.kind === 'constant') return [low, high];

    for (const condition of given) {
      if (condition && sameQuantity(condition.left, term)) {
        const [, limit] = bounds(condition.right, []);
        if (limit === Infinity) continue;
        high = Math.min(high, limit - condition.gap);
        unapplied.delete(condition);
      } else if (condition?.left.kind === 'constant' && sameQuantity(condition.right, term)) {
        low = Math.max(low, condition.left.value + condition.gap);
        unapplied.delete(condition);
      }
    }
    return [low, high];
  };

  const [low, high] = bounds(quantity, conditions);
  const alwaysHolds = (condition: Condition): boolean =>
    condition !== null && bounds(condition.left, [])[1] <= bounds(condition.right, [])[0] - condition.gap;
  return Number.isFinite(high) && low <= high && [...unapplied].every(alwaysHolds) ? high : null;
}
