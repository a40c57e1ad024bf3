/** Entries of `Buffers` that disagree with the shader. A test with one may pass, and fail on another API or other data. */
import { SCALAR_SIZES, type Scalar } from '../../../shared/data-type.ts';
import type { Bound, Element } from './bind.ts';
import type { TestBuffer, TestResult } from './test-file.ts';
import { FORMATS, type Format } from './values.ts';

export interface Mismatch {
  readonly buffer: TestBuffer;
  readonly line: number;
  readonly message: string;
}

const FORMAT_OF: Partial<Record<Scalar | 'bool', Format>> = {
  u32: 'UInt32',
  i32: 'Int32',
  f32: 'Float32',
  f16: 'Float16',
  bool: 'Bool',
};

/** Hex is for bits of any type, a bool is any 32-bit integer, and no one format fits a struct of several. */
function formatMismatch(buffer: TestBuffer, { name, scalars }: Element, role: string): Mismatch[] {
  const { Name, Format } = buffer;
  const [only, another] = scalars;
  const wanted = only && !another && FORMAT_OF[only];
  if (!wanted || Format === wanted || Format.startsWith('Hex')) return [];
  if (only === 'bool' && /Int32$/.test(Format)) return [];
  const message = `${Name} has Format: ${Format}, but ${role} ${name}. Use Format: ${wanted}, or a Hex format for raw bits.`;
  return [{ buffer, line: buffer.lineOf('Format'), message }];
}

function strideMismatch(buffer: TestBuffer, { name, stride }: Element): Mismatch[] {
  if (stride === null) return [];
  const { Name, Format, Stride, Channels, bytes } = buffer;
  const given = Stride || (Channels ?? 1) * SCALAR_SIZES[FORMATS[Format]];
  const takes = `the shader's elements are ${name}, of ${stride} bytes`;
  if (given !== stride) {
    const key = Stride ? 'Stride' : 'Channels';
    const says = Stride
      ? `Stride: ${Stride}`
      : `${Channels ? `Channels: ${Channels}` : 'no Stride'}, which gives ${given} bytes`;
    return [{ buffer, line: buffer.lineOf(key), message: `${Name} has ${says}, but ${takes}. Use Stride: ${stride}.` }];
  }
  if (bytes.length % stride === 0) return [];
  const message = `${Name} has ${bytes.length} bytes, but ${takes}, so the last is cut short. FillSize counts bytes.`;
  return [{ buffer, line: buffer.lineOf('FillSize'), message }];
}

export function mismatchesOf({ resource: { buffer }, element }: Bound, results: readonly TestResult[]): Mismatch[] {
  if (!element) return [];
  const expected = new Set(results.flatMap((result) => (result.actual === buffer ? result.expected : [])));
  return [
    ...formatMismatch(
      buffer,
      element,
      element.stride === null ? 'the shader has only one type in' : "the shader's elements are",
    ),
    ...strideMismatch(buffer, element),
    ...[...expected].flatMap((other) => formatMismatch(other, element, `it is compared with ${buffer.Name}, of`)),
  ];
}
