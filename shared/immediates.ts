/** The `setImmediates` calls of a pass that still matter, in order. */
export type Immediates = readonly (readonly [offset: number, bytes: readonly number[]])[];

export function withImmediates(earlier: Immediates, offset: number, bytes: readonly number[]): Immediates {
  const survivors = earlier.filter(([at, old]) => at < offset || at + old.length > offset + bytes.length);
  return [...survivors, [offset, bytes]];
}
