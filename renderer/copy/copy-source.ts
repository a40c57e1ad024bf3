/** What can be copied from the table around an element. A plain `<table>` needs nothing; others say with `copyable`. */
import type { Attachment } from 'svelte/attachments';
import type { Cells } from './tab-separated.ts';

export const COPY_KEYS = { row: 'CmdOrCtrl+C', all: 'CmdOrCtrl+Shift+C' } as const;

export interface Copied {
  readonly head: readonly Cells[];
  readonly rows: readonly Cells[];
  /** The rows that the table has, when they are more than were read. */
  readonly total?: number;
}

export interface CopySource {
  /** The row at `target`, or else the selected one. */
  row(target: Element): Promise<Copied> | Copied;
  all(): Promise<Copied> | Copied;
}

const sources = new WeakMap<Element, CopySource>();

export function copyable(source: CopySource): Attachment {
  return (element) => void sources.set(element, source);
}

/** Leaves an empty cell wherever another spans, so that columns stay aligned. */
function cellsOf(table: HTMLTableElement): Cells[] {
  const grid = [...table.rows].map((): (string | undefined)[] => []);
  grid.forEach((own, top) => {
    let left = 0;
    for (const { innerText, rowSpan, colSpan } of table.rows[top]?.cells ?? []) {
      while (own[left] !== undefined) left++;
      for (const cells of grid.slice(top, top + rowSpan)) for (let n = 0; n < colSpan; n++) cells[left + n] = '';
      own[left] = innerText;
    }
  });
  return grid.map((cells) => Array.from(cells, (cell) => cell ?? ''));
}

function plainSource(table: HTMLTableElement): CopySource {
  const headings = table.tHead?.rows.length ?? 0;
  return {
    row(target) {
      const index = target.closest('tr')?.rowIndex;
      return { head: [], rows: index === undefined ? [] : cellsOf(table).slice(index, index + 1) };
    },
    all() {
      const cells = cellsOf(table);
      return { head: cells.slice(0, headings), rows: cells.slice(headings) };
    },
  };
}

export function sourceAround(target: Element): CopySource | undefined {
  for (let element: Element | null = target; element; element = element.parentElement) {
    const source = sources.get(element) ?? (element instanceof HTMLTableElement && plainSource(element));
    if (source) return source;
  }
  return undefined;
}
