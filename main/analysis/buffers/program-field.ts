/** One of the fields that a program keeps in a buffer, as a flat run of elements. */
import type { DataType } from '../../../shared/data-type.ts';
import { UserError } from '../../../shared/errors.ts';
import type { BufferLayout } from '../../../shared/layout.ts';
import { fieldsIn } from './fields.ts';

export interface ProgramField extends BufferLayout {
  readonly length: number;
}

interface Found {
  readonly name: string;
  readonly offset: number;
  /** What is left below its arrays. */
  readonly element: DataType;
  /** Those around and in it, outermost first. */
  readonly arrays: readonly { readonly count: number; readonly stride: number }[];
}

function* membersIn({ name, offset, element, arrays }: Found): Generator<Found> {
  if (element.kind === 'array') {
    const { count, stride } = element;
    yield* membersIn({ name, offset, element: element.element, arrays: [...arrays, { count: count ?? 0, stride }] });
    return;
  }
  if (name) yield { name, offset, element, arrays };
  for (const member of element.kind === 'struct' ? element.members : [])
    yield* membersIn({ name: member.name, offset: offset + member.offset, element: member.type, arrays });
}

export function programField(type: DataType | undefined, name: string, buffer: string): ProgramField {
  const all = type ? [...membersIn({ name: '', offset: 0, element: type, arrays: [] })] : [];
  const [found, other] = all.filter((member) => member.name === name);
  if (!found || other) {
    const names = [...new Set(all.map((member) => member.name))].join(', ') || 'none';
    throw new UserError(`${buffer} has ${other ? 'more than one' : 'no'} field "${name}". It has ${names}.`);
  }
  const { offset, element, arrays } = found;
  const { stride = element.size } = arrays.at(-1) ?? {};
  const lengthFrom = (level: number): number => arrays.slice(level).reduce((product, { count }) => product * count, 1);
  if (arrays.some((array, i) => array.stride !== stride * lengthFrom(i + 1)))
    throw new UserError(`The elements of "${name}" are not evenly spaced in ${buffer}. The app's diff shows them.`);
  const fields = [...fieldsIn(element, offset, { offset, size: element.size }, element.kind === 'struct' ? '' : name)];
  return {
    stride,
    length: lengthFrom(0),
    fields: fields.map(({ path, scalar, offset }) => ({ name: path.replace(/^\./, ''), type: scalar, offset })),
  };
}
