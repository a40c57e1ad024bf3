/** Both read the same to colour-blind eyes, and on either theme, since they cover their background. */
type Rgb = readonly [number, number, number];
export type ColorScale = readonly Rgb[];

/** Viridis. */
export const SEQUENTIAL: ColorScale = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** Blue below zero, and orange above. */
export const DIVERGING: ColorScale = [
  [8, 69, 148],
  [107, 174, 214],
  [226, 226, 226],
  [241, 163, 64],
  [150, 70, 4],
];

/** `share` runs from 0 to 1. */
export function colorAt(scale: ColorScale, share: number): string {
  const place = Math.min(1, Math.max(0, share)) * (scale.length - 1);
  const [below, above] = [scale[Math.floor(place)] ?? [], scale[Math.ceil(place)] ?? []];
  return `rgb(${below.map((value, i) => Math.round(value + ((above[i] ?? value) - value) * (place % 1))).join()})`;
}
