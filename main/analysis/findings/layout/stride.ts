/** An array of structs or vec3 whose size fits its elements at another stride than the kernel's. */
import type { LaidField, Severity } from '../../../../shared/findings.ts';
import { packedSize } from '../../../../shared/data-type.ts';
import { formatCount, plural } from '../../../../shared/format.ts';
import { endOf, type Range } from '../../../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../../../shared/scalars.ts';
import { instancesOf } from '../../../ir/static/parts.ts';
import type { BoundSlot, Mismatch } from './bound-slot.ts';
import { describeFill, type FilledGap } from './padding.ts';
import type { RuntimeArray } from './shape.ts';

/** How many elements a launch takes the array to have. */
export interface ElementCounts {
  /** The highest index plus one; null when that is not known. */
  readonly indexed: number | null;
  /** The lengths of the arrays without padding that the kernel reaches by the same index. */
  readonly alongside: readonly number[];
  /** The counts that would round up to the launch's grid. */
  readonly fitsGrid: (count: number) => boolean;
}

interface HostStride {
  readonly severity: Severity;
  readonly count: number;
  readonly stride: number;
}

export function hasFragileStride(array: RuntimeArray | null): array is RuntimeArray {
  return array?.element.kind === 'struct' || (array !== null && packedSize(array.element) !== array.stride);
}

/** The binding is too short for the elements indexed, and holds them exactly at a smaller stride. */
function shorterStride(
  slot: BoundSlot,
  array: RuntimeArray,
  counts: ElementCounts,
  filled: readonly FilledGap[],
): HostStride | undefined {
  const { indexed: count, alongside } = counts;
  const bytes = slot.size - array.offset;
  const stride = bytes / (count ?? NaN);
  if (!count || count < 2 || stride >= array.stride || stride % 2 !== 0) return undefined;
  // The last element needs no padding.
  if (bytes === (count - 1) * array.stride + array.element.size) return undefined;
  if (bytes % array.stride !== 0) return { severity: 'error', count, stride };

  // It may equally be a whole array that the last threads overshoot.
  const isPaddingClean = slot.gaps.length > 0 && filled.every(({ isFiller }) => isFiller) && holdsVariedData(slot);
  const isSupported = stride === packedSize(array.element) || alongside.includes(count) || array.stride % stride !== 0;
  if (isPaddingClean || alongside.includes(bytes / array.stride) || !isSupported) return undefined;
  return { severity: 'error', count, stride };
}

function holdsVariedData({ data }: BoundSlot): boolean {
  return data.samples.some(({ view, size }) => {
    for (let at = 4; at < size; at += 4) if (view.getUint32(at) !== view.getUint32(0)) return true;
    return false;
  });
}

/** The size hides it, because the kernel stops at `arrayLength` or the buffer is large enough, but the data is packed. */
function packedStride(
  slot: BoundSlot,
  array: RuntimeArray,
  counts: ElementCounts,
  filled: readonly FilledGap[],
): HostStride | undefined {
  const { data, size } = slot;
  const stride = packedSize(array.element);
  if (stride === array.stride) return undefined;
  const isStray = filled.some(({ isFiller }) => !isFiller);
  const isExpected = (count: number): boolean => count === counts.indexed || counts.alongside.includes(count);
  const given = (data.pieceCount > 0 && !data.isMixed ? data.uploadedEnd : size) - array.offset;
  const [count, whole] = [given / stride, given / array.stride];

  if (Number.isInteger(count) && count >= 2) {
    // The last element needs no padding.
    const isRagged = !Number.isInteger(whole) && given !== Math.floor(whole) * array.stride + array.element.size;
    const isEven = Number.isInteger(whole);
    const isPacked = counts.alongside.includes(count) || (counts.fitsGrid(count) && !counts.fitsGrid(Math.ceil(whole)));
    if (isRagged && isStray) return { severity: 'error', count, stride };
    if (!isEven && isExpected(count)) return { severity: 'error', count, stride };
    if (isStray && (count === counts.indexed || (isPacked && !counts.alongside.includes(whole)))) {
      return { severity: 'warning', count, stride };
    }
    // In a small array, both counts round up to one grid. A single filled gap is usually a vec4's w.
    const isAllStray = filled.filter(({ isFiller }) => !isFiller).length === Math.max(2, slot.gaps.length);
    if (isAllStray && counts.fitsGrid(count) && !counts.alongside.includes(whole))
      return { severity: 'note', count, stride };
  }
  if (!isStray || data.isMixed) return undefined;
  // A mapping is uploaded whole, however little of it was written.
  const written = Math.ceil((data.dataEnd - array.offset) / stride);
  return written > 2 && isExpected(written) ? { severity: 'warning', count: written, stride } : undefined;
}

/** The host pads each element, as with a vec4 for a struct of three floats. */
function longerStride(
  { data }: BoundSlot,
  array: RuntimeArray,
  { indexed: count }: ElementCounts,
): HostStride | undefined {
  const stride = (data.uploadedEnd - array.offset) / (count ?? NaN);
  if (!count || count < 3 || stride <= array.stride || stride % 4 !== 0 || data.isMixed) return undefined;
  if (data.dataEnd <= array.offset + (count - 1) * stride) return undefined;

  const wordsAt = (within: number, step: number): Set<number> => {
    const pattern = { offset: array.offset + within, size: 4, repeats: [{ stride: step, count: null }] };
    const words = data.samples.flatMap(({ view, offset, size }) =>
      [...instancesOf(pattern, offset, offset + size)].map((at) => view.getUint32((at - offset) & ~3)),
    );
    return new Set(words);
  };
  // Otherwise it may be a longer array, of which this launch takes the start.
  const isPadded = stride < 2 * array.stride && wordsAt(stride - 4, stride).size === 1;
  const isScrambled = isPadded && wordsAt((stride - 4) % array.stride, array.stride).size > 1;
  return isScrambled ? { severity: 'warning', count, stride } : undefined;
}

export function strideMismatch(
  slot: BoundSlot,
  counts: ElementCounts,
  filled: readonly FilledGap[],
): Mismatch | undefined {
  const { array, variable, accesses, data, buffer } = slot;
  if (!hasFragileStride(array)) return undefined;
  const found =
    shorterStride(slot, array, counts, filled) ??
    packedStride(slot, array, counts, filled) ??
    longerStride(slot, array, counts);
  if (!found) return undefined;

  const { severity, count, stride } = found;
  const name = variable.name + array.path;
  const stray = filled.find(({ isFiller }) => !isFiller);
  const fix =
    array.element.kind === 'vector'
      ? `or declare it as an array of ${array.element.element.name} and gather the components`
      : 'or change the type to match';
  const message =
    `${buffer} ${severity === 'note' ? 'may hold' : 'holds'} ${plural(count, 'element')} of ${stride} bytes (${formatCount(count * stride)} in all), but ` +
    `${array.name} has a stride of ${array.stride}: the kernel takes ${name}[1] from byte ${array.offset + array.stride}, ` +
    `where the host has it at ${array.offset + stride}${stray ? `, and skips ${describeFill(stray)} at byte ${stray.bytes.offset} as padding` : ''}. ` +
    `Give each element ${array.stride} bytes on the host, ${fix}.`;
  const upload = data.piece(0)?.upload;
  const scalar = ARRAY_SCALARS[upload?.operation.arrayType ?? ''] ?? 'u8';
  const elements = { offset: array.offset, size: stride, repeats: [{ stride, count }] };
  const fields = (range: Range): LaidField[] =>
    [...instancesOf(elements, range.offset, endOf(range))].map((offset) => {
      const index = (offset - array.offset) / stride;
      return { offset, size: stride, name: `[${index}]`, scalar, faulty: index === 1 };
    });
  return {
    severity,
    message,
    bytes: {
      offset: array.offset + array.stride,
      size: Math.max(1, Math.min(array.element.size, slot.size - array.offset - array.stride)),
    },
    spans: accesses.filter(({ element }) => element).map(({ span }) => span),
    upload,
    host: { title: `Host: ${stride} bytes each`, fields },
  };
}
