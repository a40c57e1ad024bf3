import type { DiffRow } from '../../shared/model.ts';
import type { Column } from '../widgets/column.ts';

/** Of the bundled monospace font, at the table's size. */
const CHARACTER_PIXELS = 7;
/** A row's padding and gaps, the sign between the sides, and a scrollbar. */
const FIXED_PIXELS = 92;
/** An average, for the proportional font of the titles. */
const TITLE_CHARACTER_PIXELS = 5.9;
/** Holds most titles, so that the columns stay put when a title gains its provenance. */
const MIN_SIDE_PIXELS = 170;

interface Options {
  readonly hex: boolean;
  readonly width: number;
  readonly leftTitle: string;
  readonly rightTitle: string;
}

export interface DiffLayout {
  readonly columns: readonly Column[];
  readonly showsTypes: boolean;
  /** The characters that a component takes, with the gap before it. */
  lengthOf(row: DiffRow, component: number): number;
}

export function missingText({ left }: DiffRow): string {
  return left.length > 1 ? '??' : 'missing';
}

function textLength(row: DiffRow, component: number): number {
  return Math.max(...[row.left, row.right].map((side) => (side[component] ?? missingText(row)).length));
}

/** A value is never cut short. Where room is lacking the types go first, and then the table scrolls sideways. */
export function layOutDiff(rows: readonly DiffRow[], { hex, width, leftTitle, rightTitle }: Options): DiffLayout {
  // Values are set flush right, so components line up by their distance from the end of the row.
  const lengths: number[] = [];
  for (const row of rows.filter(({ padding }) => !padding)) {
    row.left.forEach((_, component) => {
      const place = row.left.length - 1 - component;
      lengths[place] = Math.max(lengths[place] ?? 0, textLength(row, component));
    });
  }

  function lengthOf(row: DiffRow, component: number): number {
    if (hex || row.padding) return textLength(row, component) + 0.7;
    return (lengths[row.left.length - 1 - component] ?? 0) + 1.2;
  }

  function pixels(atLeast: string, measure: (row: DiffRow) => number): number {
    return Math.ceil(Math.max(atLeast.length, ...rows.map(measure)) * CHARACTER_PIXELS);
  }

  const byte = pixels('Byte', ({ offset }) => String(offset).length);
  const element = pixels('Element', ({ path }) => path.length);
  const type = pixels('Type', ({ typeName }) => typeName.length);
  const values = pixels('', (row) => row.left.reduce((sum, _, component) => sum + lengthOf(row, component), 0));
  const side = Math.max(
    MIN_SIDE_PIXELS,
    values,
    Math.max(leftTitle.length, rightTitle.length) * TITLE_CHARACTER_PIXELS,
  );
  const showsTypes = !hex && FIXED_PIXELS + byte + element + type + 2 * side <= width;

  const columns: Column[] = [
    { title: 'Byte', width: `${byte}px`, numeric: true },
    ...(hex ? [] : [{ title: 'Element', width: `${element}px` }]),
    ...(showsTypes ? [{ title: 'Type', width: `${type}px` }] : []),
    { title: leftTitle, width: `${side}px`, numeric: true },
    { title: 'Δ', width: '10px' },
    { title: rightTitle, width: `${side}px`, numeric: true },
  ];
  return { columns, showsTypes, lengthOf };
}
