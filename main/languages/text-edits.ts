/** Changes to a shader's text that leave the rest of it, and its way of laying out lines, as they were. */
import type { Span } from '../ir/source.ts';

/** Gives a part of the text with the other edits made in it. */
export type Quote = (span: Span) => string;

/** An empty span inserts. */
export interface TextEdit extends Span {
  readonly text: string | ((quote: Quote) => string);
}

const isInsertion = ({ start, end }: Span): boolean => start === end;

/** An edit that lies within another is made only where that one quotes it. */
export function edited(
  code: string,
  edits: readonly TextEdit[],
  within: Span = { start: 0, end: code.length },
): string {
  const ordered = edits.toSorted(
    (a, b) => a.start - b.start || Number(isInsertion(b)) - Number(isInsertion(a)) || b.end - a.end,
  );
  let [result, at] = ['', within.start];
  for (const edit of ordered) {
    if (edit.start < at || edit.end > within.end) continue;
    const inner = edits.filter((other) => other !== edit && !isInsertion(other));
    const text = typeof edit.text === 'string' ? edit.text : edit.text((span) => edited(code, inner, span));
    result += code.slice(at, edit.start) + text;
    at = edit.end;
  }
  return result + code.slice(at, within.end);
}

/** What to put between two statements at this one's depth: a new line if it starts its own, and else a space. */
export function separatorAt(code: string, { start }: Span): string {
  const lineBreak = code.lastIndexOf('\n', start - 1);
  const lead = code.slice(lineBreak + 1, start);
  return lineBreak < 0 || lead.trim() ? ' ' : `${code[lineBreak - 1] === '\r' ? '\r' : ''}\n${lead}`;
}

export function insertBefore(code: string, statement: Span, lines: readonly string[]): TextEdit {
  const { start } = statement;
  return { start, end: start, text: lines.map((line) => line + separatorAt(code, statement)).join('') };
}

/** A comment that ends the statement's line stays with it. */
export function insertAfter(code: string, statement: Span, lines: readonly string[]): TextEdit {
  const own = separatorAt(code, statement);
  const rest = own === ' ' ? undefined : /^[ \t]*(\/\/.*)?(?=\r?\n)/.exec(code.slice(statement.end))?.[0];
  const at = statement.end + (rest?.length ?? 0);
  return { start: at, end: at, text: lines.map((line) => (rest === undefined ? ' ' : own) + line).join('') };
}

/** One level, as the text first has it. */
export function indentOf(code: string): string {
  return /^[ \t]+(?=[^\s*])/m.exec(code)?.[0] ?? '  ';
}

/** Puts statements in braces under a head, on their line if they have only one. */
export function enclose(code: string, statements: Span, head: string): TextEdit {
  const [text, outer] = [code.slice(statements.start, statements.end), separatorAt(code, statements)];
  if (outer === ' ' || !text.includes('\n')) return { ...statements, text: `${head} { ${text} }` };
  const indented = `${outer}${text}`.replace(/\n(?=.*\S)/g, `\n${indentOf(code)}`);
  return { ...statements, text: `${head} {${indented}${outer}}` };
}

/** Made of the words of `hint`, and found nowhere in `code`. */
export function unusedName(code: string, hint: string): string {
  const stem = (hint.match(/[A-Za-z][A-Za-z\d]*|(?<!\w)\d+/g) ?? ['value']).slice(0, 4).join('_');
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}_${number}`;
    if (!new RegExp(`\\b${name}\\b`).test(code)) return name;
  }
}
