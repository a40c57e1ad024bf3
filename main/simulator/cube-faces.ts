/** Where a direction meets a cube. Faces are in the order +x, -x, +y, -y, +z, -z. */

export type Vector = readonly [number, number, number];

/** For each face, its normal, and the directions in which its two coordinates grow. */
const FACES: readonly (readonly [normal: Vector, across: Vector, down: Vector])[] = [
  [
    [1, 0, 0],
    [0, 0, -1],
    [0, -1, 0],
  ],
  [
    [-1, 0, 0],
    [0, 0, 1],
    [0, -1, 0],
  ],
  [
    [0, 1, 0],
    [1, 0, 0],
    [0, 0, 1],
  ],
  [
    [0, -1, 0],
    [1, 0, 0],
    [0, 0, -1],
  ],
  [
    [0, 0, 1],
    [1, 0, 0],
    [0, -1, 0],
  ],
  [
    [0, 0, -1],
    [-1, 0, 0],
    [0, -1, 0],
  ],
];

type Face = (typeof FACES)[number];

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Ties go to the later axis. */
function faceOf(direction: Vector): number {
  const facing = FACES.map(([normal]) => dot(normal, direction));
  return facing.lastIndexOf(Math.max(...facing));
}

/** The coordinates run from 0 to 1. */
export function onFace(direction: Vector, face = faceOf(direction)): [face: number, u: number, v: number] {
  const [normal, across, down] = FACES[face] as Face;
  const along = (axis: Vector): number => (1 + dot(axis, direction) / (dot(normal, direction) || 1)) / 2;
  return [face, along(across), along(down)];
}

/** The texel of the next face that stands for one just past an edge. */
export function texelBeyondFace(
  face: number,
  x: number,
  y: number,
  size: number,
): [face: number, x: number, y: number] {
  const [normal, across, down] = FACES[face] as Face;
  const [s, t] = [x, y].map((i) => (2 * i + 1) / size - 1) as [number, number];
  // Folded over the edge: what overhangs goes back along the normal.
  const overhang = Math.max(Math.abs(s), Math.abs(t)) - 1;
  const [u, v] = [s, t].map((at) => Math.max(-1, Math.min(1, at))) as [number, number];
  const part = (axis: 0 | 1 | 2): number => (1 - overhang) * normal[axis] + u * across[axis] + v * down[axis];
  const [other, ...at] = onFace([part(0), part(1), part(2)]);
  return [other, Math.floor(at[0] * size), Math.floor(at[1] * size)];
}
