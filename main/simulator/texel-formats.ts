/** The uncompressed formats that have one aspect. */
import { clamp, f16FromBits, f16ToBits, round } from '../ir/float-functions.ts';
import { PACKED_FORMATS } from './packed-formats.ts';

export interface TexelFormat {
  readonly bytes: number;
  /** Fills all four channels. */
  read(view: DataView, offset: number, texel: Float64Array): void;
  write(view: DataView, offset: number, texel: Float64Array): void;
}

const NAME = /^(r|rg|rgba|bgra)(8|16|32)(unorm|snorm|uint|sint|float)(-srgb)?$/;

/** Nothing copies to or from `depth24plus` but another such texture, so any layout will do for it. */
const ONE_CHANNEL: ReadonlyMap<string, string> = new Map([
  ['depth16unorm', 'r16unorm'],
  ['depth24plus', 'r32float'],
  ['depth32float', 'r32float'],
  ['stencil8', 'r8uint'],
]);

type Bits = 8 | 16 | 32;

function linear(x: number): number {
  return x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4;
}

/** Undefined for a format that is not supported. */
export function texelFormat(name: string): TexelFormat | undefined {
  const packing = PACKED_FORMATS.get(name);
  if (packing) {
    return {
      bytes: 4,
      read(view, offset, texel) {
        texel[3] = 1;
        texel.set(packing.decode(view.getUint32(offset, true)));
      },
      write: (view, offset, texel) => view.setUint32(offset, packing.encode([...texel]), true),
    };
  }
  const [, order, bitsText, kind = '', isSrgb] = NAME.exec(ONE_CHANNEL.get(name) ?? name) ?? [];
  if (!order) return undefined;
  const bits = Number(bitsText) as Bits;
  const isSigned = kind.startsWith('s');
  const type = kind === 'float' && bits === 32 ? 'Float32' : (`${isSigned ? 'Int' : 'Uint'}${bits}` as const);
  const highest = 2 ** (bits - Number(isSigned)) - 1;
  const channels = Array.from(order, (letter) => 'rgba'.indexOf(letter));

  const decode = (raw: number): number => {
    if (kind === 'float') return bits === 16 ? f16FromBits(raw) : raw;
    return kind.endsWith('norm') ? Math.max(raw / highest, -1) : raw;
  };
  const encode = (x: number): number => {
    if (kind === 'float') return bits === 16 ? f16ToBits(x) : x;
    return kind.endsWith('norm')
      ? round(clamp(x, isSigned ? -1 : 0, 1) * highest)
      : clamp(x, isSigned ? -highest - 1 : 0, highest);
  };
  return {
    bytes: (channels.length * bits) / 8,
    read(view, offset, texel) {
      texel.set([0, 0, 0, 1]);
      channels.forEach((channel, i) => {
        const value = decode(view[`get${type}`](offset + (i * bits) / 8, true));
        texel[channel] = isSrgb && channel < 3 ? linear(value) : value;
      });
    },
    write(view, offset, texel) {
      channels.forEach((channel, i) => view[`set${type}`](offset + (i * bits) / 8, encode(texel[channel] ?? 0), true));
    },
  };
}
