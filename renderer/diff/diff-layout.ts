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

export interface SideLayout {
  readonly pixels: number;
  /** The characters that a component takes, with the gap before it. */
  lengthOf(row: DiffRow, component: number): number;
}

export interface DiffLayout {
  readonly columns: readonly Column[];
  readonly showsTypes: boolean;
  readonly left: SideLayout;
  readonly right: SideLayout;
}

/** Stands for one component of a row that is partly in the trace. */
export const MISSING_COMPONENT = '??';

function widest(rows: readonly DiffRow[], charactersOf: (row: DiffRow) => number, title = ''): number {
  return Math.ceil(Math.max(title.length, ...rows.map(charactersOf)) * CHARACTER_PIXELS);
}

function layOutSide(rows: readonly DiffRow[], side: 'left' | 'right', title: string, hex: boolean): SideLayout {
  // Values are set flush right, so components line up by their distance from the end of the row.
  const lengths: number[] = [];
  for (const row of rows.filter(({ padding }) => !padding)) {
    for (const [place, text] of row[side].toReversed().entries()) {
      lengths[place] = Math.max(lengths[place] ?? 0, (text ?? MISSING_COMPONENT).length);
    }
  }

  function lengthOf(row: DiffRow, component: number): number {
    if (hex || row.padding) return (row[side][component] ?? MISSING_COMPONENT).length + 0.7;
    return (lengths[row[side].length - 1 - component] ?? 0) + 1.6;
  }

  const values = widest(rows, (row) => row[side].reduce((sum, _, component) => sum + lengthOf(row, component), 0));
  return { pixels: Math.max(MIN_SIDE_PIXELS, values, title.length * TITLE_CHARACTER_PIXELS), lengthOf };
}

/** A value is never cut short. Where room is lacking the types go first, and then the table scrolls sideways. */
export function layOutDiff(rows: readonly DiffRow[], { hex, width, leftTitle, rightTitle }: Options): DiffLayout {
  const byte = widest(rows, ({ offset }) => String(offset).length, 'Byte');
  const element = widest(rows, ({ path }) => path.length, 'Element');
  const type = widest(rows, ({ typeName }) => typeName.length, 'Type');
  const left = layOutSide(rows, 'left', leftTitle, hex);
  const right = layOutSide(rows, 'right', rightTitle, hex);
  const showsTypes = !hex && FIXED_PIXELS + byte + element + type + left.pixels + right.pixels <= width;

  const columns: Column[] = [
    { title: 'Byte', width: `${byte}px`, numeric: true },
    ...(hex ? [] : [{ title: 'Element', width: `${element}px` }]),
    ...(showsTypes ? [{ title: 'Type', width: `${type}px` }] : []),
    { title: leftTitle, width: `${left.pixels}px`, numeric: true },
    { title: '≠', width: '10px' },
    { title: rightTitle, width: `${right.pixels}px`, numeric: true },
  ];
  return { columns, showsTypes, left, right };
}
