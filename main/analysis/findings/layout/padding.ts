/** Host data in bytes that the kernel's type skips. */
import { between, endOf, intersect, type Range } from '../../../../shared/ranges.ts';
import { ARRAY_SCALARS, READ_SCALAR, formatScalar } from '../../../../shared/scalars.ts';
import { packedSize, SCALAR_SIZES, type DataType } from '../../../../shared/data-type.ts';
import { instancesOf } from '../../../ir/static/parts.ts';
import { describeBytes, fieldAt, fieldsIn } from '../../buffers/fields.ts';
import type { BoundSlot, Mismatch } from './bound-slot.ts';
import type { Sample } from './host-data.ts';
import type { Gap } from './shape.ts';

const FLOAT_ONE = 0x3f800000;
const VEC3_BYTES = 12;

export interface FilledGap {
  readonly gap: Gap;
  /** The first instance that holds data. */
  readonly bytes: Range;
  readonly sample: Sample;
  /** It holds a vec4's usual w or one filler throughout, as opposed to values that belong elsewhere. */
  readonly isFiller: boolean;
}

function lastNonZero({ view, offset }: Sample, range: Range): number {
  for (let at = endOf(range) - 1; at >= range.offset; at--) if (view.getUint8(at - offset) !== 0) return at;
  return -1;
}

function wordAt({ view, offset }: Sample, byte: number): number {
  return view.getUint32((byte - offset) & ~3, true);
}

/** An upload that later ones replaced field by field survives only in the padding. */
function isLeftOver(sample: Sample, bytes: Range): boolean {
  return bytes.offset === sample.offset && sample.offset + sample.shift > sample.upload.operation.offset;
}

function isOneWordThroughout(sample: Sample): boolean {
  for (let at = sample.offset; at < endOf(sample); at += 4) {
    if (wordAt(sample, at) !== wordAt(sample, sample.offset)) return false;
  }
  return true;
}

export function filledGaps({ gaps, data }: BoundSlot): FilledGap[] {
  return gaps.flatMap((gap) => {
    let first: Pick<FilledGap, 'bytes' | 'sample'> | undefined;
    let [instances, isConstant, isOnlyOnes] = [0, true, true];
    let usual: number | undefined;
    for (const sample of data.samples) {
      for (const offset of instancesOf(gap, sample.offset, endOf(sample))) {
        const bytes = intersect({ offset, size: gap.size }, sample);
        if (!bytes || isLeftOver(sample, bytes)) continue;
        const word = wordAt(sample, bytes.offset);
        instances++;
        isConstant &&= word === (usual ??= word);
        if (lastNonZero(sample, bytes) < 0) continue;
        isOnlyOnes &&= word === FLOAT_ONE;
        first ??= { bytes, sample };
      }
    }
    if (!first) return [];
    const isUsualW = gap.isSpare && (isOnlyOnes || (isConstant && instances > 2));
    return { gap, ...first, isFiller: isUsualW || (first.sample.size > gap.size && isOneWordThroughout(first.sample)) };
  });
}

/** Whether the data stops where it would if the host had left out the padding. */
function endsAsIfPacked({ type, array, data }: BoundSlot, { gap, bytes, isFiller }: FilledGap): boolean {
  if (data.isMixed) return false;
  const isInElement = array !== null && gap.offset >= array.offset;
  const packed = packedSize(isInElement ? array.element : type);
  const isTelling = (end: number, gapEnd: number): boolean =>
    end <= packed && end > Math.max(gapEnd, packed - VEC3_BYTES);
  if (!isInElement) {
    if (array || endOf(bytes) > packed) return false;
    return data.uploadedEnd === packed || (!isFiller && isTelling(data.dataEnd, endOf(bytes)));
  }
  let end = 0;
  for (const sample of data.samples) {
    for (const offset of instancesOf(
      { ...array, size: array.stride, repeats: [array] },
      sample.offset,
      endOf(sample),
    )) {
      const part = intersect({ offset, size: array.stride }, sample);
      if (part) end = Math.max(end, lastNonZero(sample, part) + 1 - offset);
    }
  }
  return !isFiller && isTelling(end, endOf(gap) - array.offset);
}

/** The first value of the upload's type in the gap that is not zero. */
export function describeFill({ bytes, sample }: FilledGap): string {
  const given = ARRAY_SCALARS[sample.upload.operation.arrayType ?? ''];
  const scalar = given && SCALAR_SIZES[given] <= 4 && bytes.size % SCALAR_SIZES[given] === 0 ? given : undefined;
  let at = bytes.offset;
  while (sample.view.getUint8(at - sample.offset) === 0) at++;
  if (!scalar) return `0x${wordAt(sample, at).toString(16).padStart(8, '0')}`;
  return formatScalar(READ_SCALAR[scalar](sample.view, at - (at % SCALAR_SIZES[scalar]) - sample.offset), scalar);
}

/** `isDataElsewhere` says whether another kernel's type has a field at this byte. */
export function paddingMismatch(
  slot: BoundSlot,
  filled: readonly FilledGap[],
  isDataElsewhere: (byte: number) => boolean,
): Mismatch | undefined {
  const { variable, type, accesses, size } = slot;
  for (const found of filled) {
    const { gap, bytes, sample, isFiller } = found;
    const shifted = accesses.filter((access) => access.kind === 'load' && endOf(access) > endOf(gap));
    const isShifted = endsAsIfPacked(slot, found);
    if (shifted.length === 0 || (!isShifted && (gap.isSpare || isFiller))) continue;
    if (isDataElsewhere(bytes.offset)) continue;

    const before = fieldAt(type, 0, bytes.offset - 1);
    const [next] = fieldsIn(type, 0, between(endOf(bytes), size));
    if (!next) continue;
    const message =
      `The host put ${describeFill(found)} in ${describeBytes(bytes)} of ${variable.name}, which ${type.name} leaves as ` +
      `padding${before ? ` after ${variable.name}${before.path}` : ''}: the kernel reads ${variable.name}${next.path} ` +
      `from byte ${next.offset}. Write each member at the kernel's offset, or reorder the members so that none needs padding.`;
    const spans = shifted.map(({ span }) => span);
    return { severity: isShifted ? 'error' : 'warning', message, bytes, spans, upload: sample.upload };
  }
  return undefined;
}

/** The upload is as long as the type without its padding, and the kernel reads past it. Zeros in the padding hide that. */
export function packedUploadMismatch({ variable, type, array, accesses, data }: BoundSlot): Mismatch | undefined {
  const piece = data.pieceCount === 1 ? data.piece(0) : undefined;
  if (array || data.isMixed || piece?.offset !== 0 || piece.size !== packedSize(type)) return undefined;
  const [missed] = fieldsIn(type, 0, between(piece.size, type.size));
  const loads = accesses.filter((access) => access.kind === 'load' && endOf(access) > piece.size);
  // A program may as well upload its first fields alone, and those would end where a field does.
  if (!missed || loads.length === 0 || isBetweenMembers(type, piece.size)) return undefined;
  const message =
    `The host wrote ${piece.size} bytes to ${variable.name}, the size of ${type.name} without its padding, but it takes ` +
    `${type.size}: the kernel reads ${variable.name}${missed.path} from byte ${missed.offset}, which nothing wrote. ` +
    "Write each member and each column at the kernel's offset.";
  return {
    severity: 'warning',
    message,
    bytes: { offset: missed.offset, size: missed.size },
    spans: loads.map(({ span }) => span),
    upload: piece.upload,
  };
}

function isBetweenMembers(type: DataType, byte: number): boolean {
  return (
    type.kind === 'struct' && type.members.every(({ offset, type }) => byte <= offset || byte >= offset + type.size)
  );
}
