/** A mip level at any moment, pieced together from what launches left in it and what was copied to it. */
import { UserError } from '../../../shared/errors.ts';
import { nameOf } from '../../../shared/format.ts';
import type { Provenance } from '../../../shared/model.ts';
import { dataOf } from '../../replay/execute.ts';
import { texelFormat, type TexelFormat } from '../../simulator/texel-formats.ts';
import { copyRows, type Rows } from '../../simulator/texture.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { readStored } from '../../trace/contents.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Command } from '../../trace/operations.ts';
import { RECORDING } from '../../trace/runs.ts';
import { texelOutputs, type TexelOutput } from '../../trace/texel-outputs.ts';
import { recordedTransfer, textureWriters } from '../../trace/texture-writers.ts';
import { isImageCopy, levelExtent, type Extent, type TexelCopy, type TextureDescriptor } from '../../trace/textures.ts';
import { faithfulReplays, RunContents } from '../buffers/moments.ts';

/** Textures that are copied to each other over and over would take exponential time. Past this, texels are missing. */
const MOST_SOURCES = 256;

export interface Level {
  readonly extent: Extent;
  /** Of sRGB, it gives the values as they are stored. */
  readonly format: TexelFormat;
  /** Without gaps. */
  readonly bytes: Uint8Array;
  /** 1 for each texel that the trace holds. */
  readonly isKnown: Uint8Array;
}

export function shownTexture(catalog: Catalog, id: number): { descriptor: TextureDescriptor; format: TexelFormat } {
  const object = catalog.object<TextureDescriptor>(id);
  if (object?.kind !== 'texture') throw new UserError(`The trace has no texture #${id}.`);
  const { descriptor } = object;
  const format = texelFormat(String(descriptor.format).replace(/-srgb$/, ''));
  if (format && (descriptor.sampleCount ?? 1) === 1) return { descriptor, format };
  const why = format ? 'is multisampled' : `has the format ${descriptor.format}`;
  throw new UserError(`Texture ${nameOf(objectRef(catalog.trace, id))} ${why}, which cannot be shown.`);
}

function rowsIn(bytes: Uint8Array, [width, height]: Extent, texel: number, [x, y, z]: Extent = [0, 0, 0]): Rows {
  return { bytes, offset: texel * (x + width * (y + height * z)), bytesPerRow: texel * width, rowsPerImage: height };
}

class LevelReader {
  private readonly buffers: RunContents;
  private hasStandIn = false;
  private sources = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly run: number,
  ) {
    this.buffers = new RunContents(catalog.trace, run);
  }

  get isReplayed(): boolean {
    return this.run !== RECORDING || this.hasStandIn || this.buffers.isRebuilt;
  }

  before(texture: number, mipLevel: number, position: number): Level {
    const { catalog } = this;
    const { descriptor, format } = shownTexture(catalog, texture);
    const extent = levelExtent(descriptor, mipLevel);
    const texels = extent[0] * extent[1] * extent[2];
    // An API that tracks resources to order their uses also clears them. Under any other they start undefined.
    const isKnown = new Uint8Array(texels).fill(Number(catalog.api.impliesBarriers));
    const level = { extent, format, bytes: new Uint8Array(texels * format.bytes), isKnown };

    const later: (readonly [Command, TexelCopy])[] = [];
    for (const command of textureWriters(catalog.trace, this.run, texture, position)) {
      const { operation } = command;
      if (operation.kind === 'launch') {
        const output = texelOutputs(catalog, operation).find(
          (one) => one.buffer === texture && one.mipLevel === mipLevel,
        );
        if (!output) continue;
        this.load(level, command, output);
        break;
      }
      const copies = operation.kind === 'texture' && !isImageCopy(operation) && catalog.api.texelCopies(operation);
      if (!copies) {
        isKnown.fill(0);
        break;
      }
      const own = copies.filter(
        ({ destination: to }) => 'texture' in to && to.texture === texture && to.mipLevel === mipLevel,
      );
      later.push(...own.toReversed().map((copy) => [command, copy] as const));
      if (own.some(({ size }) => size.join() === extent.join())) break;
    }
    for (const [command, copy] of later.reverse()) this.apply(level, command, copy);
    return level;
  }

  private load({ extent, format, bytes, isKnown }: Level, { position }: Command, output: TexelOutput): void {
    const { trace } = this.catalog;
    const standIns = this.run === RECORDING ? faithfulReplays(trace).map(({ id }) => id) : [];
    isKnown.fill(0);
    for (const run of [this.run, ...standIns]) {
      const stored = readStored(trace, run, position, output.buffer, output);
      if (stored.missing.length > 0) continue;
      const from = { bytes: stored.bytes, offset: 0, bytesPerRow: output.bytesPerRow, rowsPerImage: extent[1] };
      copyRows(from, rowsIn(bytes, extent, format.bytes), extent[0] * format.bytes, extent[1], extent[2]);
      isKnown.fill(1);
      this.hasStandIn ||= run !== this.run;
      return;
    }
  }

  private apply({ extent, format, bytes, isKnown }: Level, command: Command, copy: TexelCopy): void {
    const [width, height, depth] = copy.size;
    const origin = 'origin' in copy.destination ? copy.destination.origin : undefined;
    const { texels, known } = this.sourceOf(command, copy, format.bytes);
    if (texels) copyRows(texels, rowsIn(bytes, extent, format.bytes, origin), width * format.bytes, height, depth);
    const row = new Uint8Array(width).fill(texels ? 1 : 0);
    const everyRow = { bytes: row, offset: 0, bytesPerRow: 0, rowsPerImage: 0 };
    copyRows(known ?? everyRow, rowsIn(isKnown, extent, 1, origin), width, height, depth);
  }

  /** Without `known`, the trace has all of the texels or none. */
  private sourceOf(command: Command, { source, size }: TexelCopy, texel: number): { texels?: Rows; known?: Rows } {
    const { catalog } = this;
    if ('texture' in source) {
      if (++this.sources > MOST_SOURCES) return {};
      const { extent, bytes, isKnown } = this.before(source.texture, source.mipLevel, command.position);
      return { texels: rowsIn(bytes, extent, texel, source.origin), known: rowsIn(isKnown, extent, 1, source.origin) };
    }
    const [width, height, depth] = size;
    const { buffer, offset = 0, bytesPerRow = width * texel, rowsPerImage = height } = source;
    if (buffer === null) {
      const recorded = this.run === RECORDING ? command : recordedTransfer(catalog.trace, command);
      const bytes = recorded && dataOf(catalog, recorded);
      return bytes ? { texels: { bytes, offset, bytesPerRow, rowsPerImage } } : {};
    }
    const reach = Math.max(0, bytesPerRow * (rowsPerImage * (depth - 1) + height - 1) + width * texel);
    const { bytes, missing } = this.buffers.side(buffer, command.position).read({ offset, size: reach });
    return missing.length > 0 ? {} : { texels: { bytes, offset: 0, bytesPerRow, rowsPerImage } };
  }
}

export interface LevelAt extends Level {
  readonly provenance: Exclude<Provenance, 'missing'>;
}

/** Just before the command at `position`. */
export function levelBefore(catalog: Catalog, run: number, texture: number, level: number, position: number): LevelAt {
  const reader = new LevelReader(catalog, run);
  return { ...reader.before(texture, level, position), provenance: reader.isReplayed ? 'replayed' : 'recorded' };
}
