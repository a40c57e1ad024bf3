/** A range of the source, in UTF-16 code units. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Source {
  readonly code: string;
  readonly lineStarts: readonly number[];
  /** For code that a compiler wrote. */
  readonly map?: SourceMap;
  /** It was written out from a binary, and is in no file of the user's. */
  readonly isListing?: true;
}

export interface SourceMap {
  /** That of the original. */
  readonly language: string;
  /** Null for a line that has no counterpart. */
  originOf(generated: Location): Location | null;
}

export interface Location {
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  /** The whole line, without its line break. */
  readonly text: string;
}

export const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;

export function indexSource(code: string): Source {
  const lineStarts = [0];
  for (const match of code.matchAll(LINE_BREAK)) lineStarts.push(match.index + match[0].length);
  return { code, lineStarts };
}

/** Counting from 1, and without its line break. */
export function lineAt({ code, lineStarts }: Source, line: number): string {
  return code.slice(lineStarts[line - 1] ?? code.length, lineStarts[line]).replace(LINE_BREAK, '');
}

export function locate(source: Source, offset: number): Location {
  const { lineStarts } = source;
  let low = 0;
  let high = lineStarts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((lineStarts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1, text: lineAt(source, low + 1) };
}

/** Copies the range alone, so that the IR does not keep syntax trees alive. */
export function spanOf({ start, end }: Span): Span {
  return { start, end };
}

export function isSameSpan(a: Span, b: Span): boolean {
  return a.start === b.start && a.end === b.end;
}

export function holdsSpan(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
