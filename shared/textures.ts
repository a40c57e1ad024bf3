/** A texture at two moments, as pictures and as exact texels. */
import type { Grid, Moment, ObjectRef, Provenance } from './model.ts';
import type { Oddities } from './plots.ts';

export const TEXEL_CHANNELS = ['r', 'g', 'b', 'a'] as const;
export type TexelChannel = (typeof TEXEL_CHANNELS)[number];

export interface TextureSide {
  readonly trace: string;
  readonly texture: number;
  readonly moment: Moment;
}

/** A mip level, and a layer or a slice of it. */
export interface TexturePlace {
  readonly level: number;
  readonly layer: number;
}

export interface ComparedTexture {
  readonly texture: ObjectRef;
  readonly variable: string | null;
  readonly left: TextureSide;
  readonly right: TextureSide;
  /** Where to open it. */
  readonly place: TexturePlace;
  readonly texel?: Texel;
}

export interface Texel {
  readonly x: number;
  readonly y: number;
}

export interface TexelWindow extends Texel {
  readonly width: number;
  readonly height: number;
}

export interface TextureFacts {
  readonly format: string;
  readonly channels: readonly TexelChannel[];
  /** The extent of each mip level. */
  readonly levels: readonly Grid[];
}

/** Of one layer. */
export interface TextureSummary {
  readonly changed: number;
  /** Texels that one side lacks, which therefore were not compared. */
  readonly missing: number;
  /** The first changed texel after the one that was given, going round at the end. */
  readonly next: Texel | null;
  readonly left: Provenance;
  readonly right: Provenance;
}

export interface TexturePicture {
  /** Four bytes of colour a cell, row by row, in base64. A cell that lacks a texel is transparent. */
  readonly rgba: string;
  /** The values at the ends of its scale. */
  readonly min: number;
  readonly max: number;
  /** Its indices count the layer's texels, row by row. */
  readonly tally: Oddities;
}

export interface TexturePictures {
  readonly columns: number;
  readonly rows: number;
  /** The texels along each side of a cell. */
  readonly step: number;
  /** A cell shows its first texel, but in the difference its largest, so that no change is lost. */
  readonly left: TexturePicture;
  readonly right: TexturePicture;
  readonly difference: TexturePicture;
}

export interface TexelValue {
  /** One text for each of the format's channels. */
  readonly channels: readonly string[];
  readonly bytes: string;
}

/** A side is null where the trace lacks it. */
export interface TexelValues {
  readonly left: TexelValue | null;
  readonly right: TexelValue | null;
  /** The right less the left. */
  readonly difference: readonly string[] | null;
}
