/** Reads an array that `numpy.save` wrote. */
import { readFileSync } from 'node:fs';
import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
import { systemProblem, UserError } from '../../shared/errors.ts';
import { formatCount } from '../../shared/format.ts';
import { READ_SCALAR, viewOf } from '../../shared/scalars.ts';
import { countOf } from '../../shared/shape.ts';
import type { ReferenceArray } from '../analysis/compare/reference.ts';

const MAGIC = '\x93NUMPY';
const SWAPS = { 2: 'swap16', 4: 'swap32', 8: 'swap64' } as const;

/** Where an element in C's order is in Fortran's. */
function fortranIndex(index: number, shape: readonly number[]): number {
  let [rest, position] = [index, 0];
  for (const length of shape.toReversed())
    [rest, position] = [Math.floor(rest / length), position * length + (rest % length)];
  return position;
}

function parse(file: Buffer): ReferenceArray {
  if (file.toString('latin1', 0, 2) === 'PK') throw new Error('it is an archive of arrays; save one with numpy.save');
  if (file.length < 12 || file.toString('latin1', 0, MAGIC.length) !== MAGIC) throw new Error('it is not a .npy file');
  const [start, length] = file[MAGIC.length] === 1 ? [10, file.readUInt16LE(8)] : [12, file.readUInt32LE(8)];
  const header = file.toString('utf8', start, start + length);
  const [, order, kind = '', width] = /'descr': *'([<>|=])([fiub])(\d)'/.exec(header) ?? [];
  const scalar = `${kind === 'b' ? 'u' : kind}${8 * Number(width)}` as Scalar;
  if (!(scalar in SCALAR_SIZES)) {
    const type = /'descr': *('[^']*'|\[)/.exec(header)?.[1];
    throw new Error(
      `its type is ${type === '[' ? 'a structured one' : (type ?? 'not given')}, and not an integer or a float of up to 64 bits`,
    );
  }
  const shape = (/'shape': *\(([^)]*)\)/.exec(header)?.[1]?.match(/\d+/g) ?? []).map(Number);
  const [size, count] = [SCALAR_SIZES[scalar], countOf(shape)];
  const data = file.subarray(start + length, start + length + size * count);
  if (data.length < size * count) throw new Error(`it ends before the last of its ${formatCount(count)} values`);
  if (order === '>' && size > 1) data[SWAPS[size as keyof typeof SWAPS]]();
  const [view, read, isFortran] = [viewOf(data), READ_SCALAR[scalar], /'fortran_order': *True/.test(header)];
  return { scalar, shape, count, at: (index) => read(view, size * (isFortran ? fortranIndex(index, shape) : index)) };
}

export function readNpy(path: string): ReferenceArray {
  try {
    return parse(readFileSync(path));
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${systemProblem(error)}.`);
  }
}
