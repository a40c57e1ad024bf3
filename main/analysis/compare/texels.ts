/** Compares what two launches left in their storage textures. */
import { runtimeArray, scalarType } from '../../../shared/data-type.ts';
import { nameOf } from '../../../shared/format.ts';
import { formatScalar, viewOf } from '../../../shared/scalars.ts';
import type { ComparedTexture, TextureSide } from '../../../shared/textures.ts';
import { texelFormat } from '../../simulator/texel-formats.ts';
import { readStored } from '../../trace/contents.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding } from '../../trace/operations.ts';
import { texelOutputOf, type TexelOutput } from '../../trace/texel-outputs.ts';
import type { Extent, TextureDescriptor } from '../../trace/textures.ts';
import { sideOf } from '../buffers/buffer-diff.ts';
import { WORDS, type ComparedSide, type RunPair } from './run-pair.ts';
import { compareValues } from './values.ts';
import type { LaunchPair } from './launch-pair.ts';

export interface TexelDifference {
  readonly texture: ComparedTexture;
  readonly example: string;
}

export interface TexelComparison {
  readonly slots: readonly Binding[];
  /** Null if they agree. */
  readonly difference: TexelDifference | null;
}

interface Level {
  readonly output: TexelOutput;
  readonly format: string;
  readonly bytes: Uint8Array;
}

const FLOATS = runtimeArray(scalarType('f32'));

function levelOf({ catalog, run }: ComparedSide, position: number, slot: Binding): Level | undefined {
  const output = texelOutputOf(catalog, slot);
  if (!output) return undefined;
  const { bytes, missing } = readStored(catalog.trace, run, position, output.buffer, output);
  const format = catalog.object<TextureDescriptor>(output.buffer)?.descriptor.format ?? '';
  return missing.length > 0 || !texelFormat(format) ? undefined : { output, format, bytes };
}

/** Four channels for each texel. */
function channelsOf({ output, format, bytes }: Level): Float32Array | Uint32Array {
  const [width, height, depth] = output.extent;
  const channels = new (format.endsWith('int') ? Uint32Array : Float32Array)(4 * width * height * depth);
  const [view, texel, codec] = [viewOf(bytes), new Float64Array(4), texelFormat(format)];
  for (let i = 0; i < channels.length / 4; i++) {
    codec?.read(view, Math.floor(i / width) * output.bytesPerRow + (i % width) * output.texelBytes, texel);
    channels.set(texel, 4 * i);
  }
  return channels;
}

function firstDifference(
  pair: RunPair,
  name: string,
  left: Level,
  right: Level,
): { point: Extent; example: string } | undefined {
  const [ours, theirs] = [channelsOf(left), channelsOf(right)];
  const bits = /(8|16)[us]norm$/.exec(left.format)?.[1];
  if (bits && pair.tolerance) {
    // A float that is within the tolerance may still round to the next step.
    const step = 1.5 / (2 ** (Number(bits) - Number(left.format.includes('snorm'))) - 1);
    ours.forEach((value, i) => {
      if (value === theirs[i] || Math.abs(value - (theirs[i] as number)) > step) return;
      theirs[i] = value;
      pair.tolerated++;
    });
  }
  const isFloat = ours instanceof Float32Array;
  const range = { offset: 0, size: ours.byteLength };
  const found = compareValues(
    {
      left: sideOf(new Uint8Array(ours.buffer)),
      right: sideOf(new Uint8Array(theirs.buffer)),
      range,
      type: isFloat ? FLOATS : WORDS,
      base: 0,
    },
    pair.tolerance,
  );
  pair.tolerated += found?.tolerated ?? 0;
  const index = (found?.examples[0]?.offset ?? NaN) / 4;
  if (Number.isNaN(index)) return undefined;

  const [width, height, depth] = left.output.extent;
  const texel = index >> 2;
  const point: Extent = [texel % width, Math.floor(texel / width) % height, Math.floor(texel / width / height)];
  const place = point.slice(0, depth > 1 ? 3 : 2).join(', ');
  const [a, b] = [ours, theirs].map((channels) => {
    const value = channels[index] as number;
    return isFloat ? formatScalar(value, 'f32') : String(left.format.endsWith('sint') ? value | 0 : value);
  });
  const example = `${name}(${place}).${'rgba'[index % 4]} is ${a} in ${pair.left.name} and ${b} in ${pair.right.name}`;
  return { point, example };
}

function sideAfter({ catalog, run }: ComparedSide, launch: number, { resource }: Binding): TextureSide {
  return { trace: catalog.trace.path, texture: resource, moment: { run, at: 'after', launch } };
}

/** Leaves out a texture that either run lacks, or that is not alike in both. */
export function compareTexels(pair: RunPair, { left, right, textures }: LaunchPair): TexelComparison[] {
  return textures.flatMap((slots): TexelComparison | [] => {
    const [slot, other] = slots;
    const [ours, theirs] = [levelOf(pair.left, left.position, slot), levelOf(pair.right, right.position, other)];
    if (!ours || ours.format !== theirs?.format || ours.output.extent.join() !== theirs.output.extent.join()) return [];
    const ref = objectRef(pair.left.catalog.trace, slot.resource);
    const isSame = Buffer.compare(ours.bytes, theirs.bytes) === 0;
    const found = isSame ? undefined : firstDifference(pair, slot.name ?? nameOf(ref), ours, theirs);
    if (!found) return { slots, difference: null };
    const [x, y, layer] = found.point;
    const texture = {
      texture: ref,
      variable: slot.name,
      left: sideAfter(pair.left, left.launch, slot),
      right: sideAfter(pair.right, right.launch, other),
      place: { level: ours.output.mipLevel, layer },
      texel: { x, y },
    };
    return { slots, difference: { texture, example: found.example } };
  });
}
