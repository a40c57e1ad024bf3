export type Cells = readonly string[];

const NUMBER = /^[+-]?[\d,]*\.?\d+(e[+-]?\d+)?$/i;

/** A spreadsheet runs a cell that starts like a formula, even inside quotes, and labels come from the trace. */
function inert(cell: string): string {
  const text = cell.replace(/\s+/g, ' ').trim();
  return /^[=+\-@"]/.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

export function tabSeparated(rows: readonly Cells[]): string {
  return rows.map((cells) => cells.map(inert).join('\t')).join('\n');
}
