/** Of the numbers from `low` up to `high`, the first that passes a test which all later ones pass too; else `high`. */
export function firstPassing(low: number, high: number, passes: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function firstIndex<T>(items: readonly T[], passes: (item: T) => boolean): number {
  return firstPassing(0, items.length, (index) => passes(items[index] as T));
}
