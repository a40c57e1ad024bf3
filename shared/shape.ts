/** The axes that a user gives to a buffer's array, in C's order. */
import { z } from 'zod';

export const arrayShape = z.array(z.int().positive()).min(1).max(8);

export type Shape = readonly number[];

export function countOf(shape: Shape): number {
  return shape.reduce((product, length) => product * length, 1);
}

/** Past the shape's end, the first axis goes on. */
export function coordinatesIn(shape: Shape, index: number): number[] {
  return shape.map((length, axis) => {
    const along = Math.floor(index / countOf(shape.slice(axis + 1)));
    return axis === 0 ? along : along % length;
  });
}

/** Null unless there is one for each axis, and within it. */
export function indexIn(shape: Shape, coordinates: readonly number[]): number | null {
  const fits = coordinates.length === shape.length && coordinates.every((at, axis) => at < (shape[axis] as number));
  return fits ? coordinates.reduce((index, at, axis) => index * (shape[axis] as number) + at, 0) : null;
}

/** Such as `48,40`, `48 x 40`, `(48, 40)` or `[48][40]`. Null for anything else. */
export function parseAxes(text: string): number[] | null {
  return /^[\s([]*\d+([\s,x×[\]]+\d+)*[\s,)\]]*$/.test(text) ? (text.match(/\d+/g) ?? []).map(Number) : null;
}

export function parseShape(text: string): number[] | undefined {
  return arrayShape.safeParse(parseAxes(text)).data;
}

export function formatShape(shape: Shape): string {
  return shape.join(' x ');
}
