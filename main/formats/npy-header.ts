/** The header of a table's .npy file. */
import type { Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { formatCount } from '../../shared/format.ts';
import type { Field } from '../analysis/buffers/fields.ts';
import type { BufferTable } from './buffer-table.ts';

const ALIGNMENT = 64;
/** `numpy.load` refuses a longer header unless it is told to trust the file. */
const LONGEST = 10_000;

interface Header {
  readonly bytes: Buffer;
  readonly warning?: string;
}

function codeOf(scalar: Scalar): string {
  return `<${scalar.charAt(0)}${Number(scalar.slice(1)) / 8}`;
}

function encode(type: string, lengths: readonly number[], isPlain: boolean): Buffer {
  const shape = `(${lengths.join(', ')}${lengths.length === 1 ? ',' : ''})`;
  const text = Buffer.from(`{'descr': ${type}, 'fortran_order': False, 'shape': ${shape}, }`);
  // Version 1 is the one that every reader takes; 3 allows UTF-8 names.
  const [version, start] = isPlain ? [1, 10] : [3, 12];
  const header = Buffer.alloc(ALIGNMENT * Math.ceil((start + text.length + 1) / ALIGNMENT), ' ');
  header.write(`\x93NUMPY${String.fromCharCode(version, 0)}`, 'latin1');
  header.writeUIntLE(header.length - start, 8, start - 8);
  text.copy(header, start);
  header.write('\n', header.length - 1);
  return header;
}

/** Neighbours of one scalar whose paths have the same `nameOf` become one field, with an axis. */
function folded(columns: readonly Field[], nameOf: (path: string) => string): string {
  const runs: { name: string; first: Field; last: Field; count: number }[] = [];
  for (const column of columns) {
    const [run, name] = [runs.at(-1), nameOf(column.path)];
    if (run?.name === name && run.first.scalar === column.scalar)
      Object.assign(run, { last: column, count: run.count + 1 });
    else runs.push({ name, first: column, last: column, count: 1 });
  }
  const uses = new Map<string, number>();
  for (const { name } of runs) uses.set(name, (uses.get(name) ?? 0) + 1);
  const fields = runs.map(({ name, first, last, count }) => {
    const whole = name && uses.get(name) === 1 ? name : `${first.path}..${last.path}`;
    const type = `'${codeOf(first.scalar)}'`;
    return count === 1 ? `(${JSON.stringify(first.path)},${type})` : `(${JSON.stringify(whole)},${type},(${count},))`;
  });
  return `[${fields.join()}]`;
}

/** From the most telling to the shortest. */
function* structuredTypes(columns: readonly Field[]): Generator<[type: string, change?: string]> {
  yield [`[${columns.map(({ path, scalar }) => `(${JSON.stringify(path)}, '${codeOf(scalar)}')`).join(', ')}]`];
  yield [folded(columns, (path) => path)];
  yield [folded(columns, (path) => path.replace(/\[.*/s, '')), 'each array is one field'];
  yield [folded(columns, () => ''), 'neighbours of one type are one field, named FIRST..LAST'];
  yield [`'${columns.map(({ scalar }) => codeOf(scalar)).join()}'`, 'they are named f0, f1 and so on'];
}

/** One part with columns of one type makes a plain array, and anything else a structured one. */
export function npyHeader({ parts, shape }: BufferTable): Header {
  const columns = parts.flatMap(({ fields }) => fields);
  const [first = 'u32', ...others] = new Set(columns.map(({ scalar }) => scalar));
  if (others.length === 0 && parts.length === 1)
    return { bytes: encode(`'${codeOf(first)}'`, columns.length === 1 ? shape : [...shape, columns.length], true) };
  const problem = `NumPy does not read a header with the names of ${formatCount(columns.length)} fields`;
  for (const [type, change] of structuredTypes(columns)) {
    const bytes = encode(type, shape, false);
    if (bytes.length <= LONGEST) return { bytes, warning: change && `${problem}, so ${change}.` };
  }
  throw new UserError(`${problem}. Write CSV, or choose a scalar type with --as.`);
}
