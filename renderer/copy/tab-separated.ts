export type Cells = readonly string[];

const NUMBER = /^[+-]?[\d,]*\.?\d+(e[+-]?\d+)?$/i;
const ODD_COMPONENT = /^(-?Infinity|NaN|\?\?)$/;

/** A spreadsheet runs a cell that starts like a formula, even inside quotes, and labels come from the trace. */
function inert(cell: string): string {
  const words = cell.trim().split(/\s+/);
  const text = words.join(' ');
  if (!/^[=+\-@"]/.test(text) || NUMBER.test(text)) return text;
  const isVector = words.length > 1 && words.every((word) => NUMBER.test(word) || ODD_COMPONENT.test(word));
  if (!isVector) return `'${text}`;
  // With only spaces between them, `-1 -2` is also a subtraction.
  return words.every((word) => /^[+-]/.test(word)) ? words.join(', ') : text;
}

export function tabSeparated(rows: readonly Cells[]): string {
  return rows.map((cells) => cells.map(inert).join('\t')).join('\n');
}
