/** Copies from a table that draws only the rows in view, by turning its pages: the text is then exactly what it shows. */
import { tick } from 'svelte';
import { ROW_HEIGHT, type RowWindow } from './row-window.svelte.ts';
import type { CopySource } from '../copy/copy-source.ts';
import type { Cells } from '../copy/tab-separated.ts';

/** Each screenful has to be drawn. Export is for more. */
const MOST_ROWS = 2000;
const PATIENCE_MS = 10_000;
const POLL_MS = 5;

interface VirtualTable {
  readonly element: HTMLElement;
  readonly rows: RowWindow;
  readonly selected: number | null;
}

function cellsOf(row: Element | null): Cells {
  return [...(row?.children ?? [])].map((cell) => (cell as HTMLElement).innerText);
}

async function readRows({ element, rows }: VirtualTable, start: number, end: number): Promise<Cells[]> {
  const { top } = rows;
  const head = cellsOf(element.querySelector('[role=row]'));
  const read: Cells[] = [];
  let deadline = Date.now() + PATIENCE_MS;
  try {
    while (start + read.length < end) {
      const index = start + read.length;
      if (!rows.visible.includes(index)) rows.top = index * ROW_HEIGHT;
      await tick();
      const cells = cellsOf(element.querySelector(`[data-row="${index}"]`));
      if (cells.length >= head.length) {
        read.push(cells);
        deadline = Date.now() + PATIENCE_MS;
      } else if (Date.now() > deadline) throw new Error(`Row ${index} did not load.`);
      else await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    return read;
  } finally {
    rows.top = top;
  }
}

export function virtualSource(table: () => VirtualTable): CopySource {
  return {
    async row(target) {
      const pointed = target.closest<HTMLElement>('[data-row]');
      const index = pointed ? Number(pointed.dataset.row) : table().selected;
      return { head: [], rows: index === null ? [] : await readRows(table(), index, index + 1) };
    },
    async all() {
      const { element, rows } = table();
      const start = rows.total > MOST_ROWS ? Math.min(rows.first, rows.total - MOST_ROWS) : 0;
      const read = await readRows(table(), start, Math.min(rows.total, start + MOST_ROWS));
      return { head: [cellsOf(element.querySelector('[role=row]'))], rows: read, total: rows.total };
    },
  };
}
