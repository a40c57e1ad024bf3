/** As much of the grammar of GLSL and HLSL as it takes to tell where a statement ends, and which branches hold a place. */
import { Lru } from '../../../../shared/lru.ts';
import { holdsSpan, type Span } from '../../../ir/source.ts';

export interface TextStatement extends Span {
  readonly kind: 'if' | 'loop' | 'block' | 'other';
  /** Of an `if`, between its brackets. */
  readonly condition?: Span;
  /** For an `if`, its two sides. */
  readonly inner: readonly TextStatement[];
}

const ASSIGNED = /(?<![.\w])(\w+)\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)\s*(\w+)/g;
const bare = new Lru<string, string>(2);

/** With spaces in place of comments, directives and what strings hold, so that offsets stay as they are. */
export function withoutComments(code: string): string {
  const hidden = /\/\/.*|\/\*[^]*?(?:\*\/|$)|^[ \t]*#.*|"(?:\\.|[^"\\\n])*"/gm;
  return bare.get(code, () => code.replace(hidden, (text) => text.replace(/./g, ' ')));
}

/** Whether another can go before what starts here. */
export function startsStatement(code: string, start: number): boolean {
  const text = withoutComments(code);
  const isPart = /^(\}|else\b|case\b|default\b|void\b)/.test(text.slice(start, start + 8));
  return /[;{}]/.test(text.slice(0, start).trimEnd().slice(-1)) && !isPart;
}

/** Just past the bracket that closes the one here. */
export function closing(text: string, open: number): number {
  let [at, depth] = [open, 0];
  do depth += Number('([{'.includes(text.charAt(at))) - Number(')]}'.includes(text.charAt(at)));
  while (++at < text.length && depth > 0);
  return at;
}

/** The next from an offset on. */
export function statementAt(code: string, from: number): TextStatement {
  const text = withoutComments(code);
  const skip = (pattern: RegExp, at: number): number =>
    at + (Object.assign(new RegExp(pattern, 'y'), { lastIndex: at }).exec(text)?.[0].length ?? 0);
  const start = skip(/\s*/, from);
  // Attributes, such as `[unroll]`.
  let head = start;
  while (text[head] === '[') head = skip(/\s*/, closing(text, head));
  const word = text.slice(head, skip(/\w*/, head));
  const pastSemicolon = (at: number): number => text.indexOf(';', at) + 1 || text.length;

  if (text[head] === '{') {
    const [end, inner] = [closing(text, head), [] as TextStatement[]];
    for (let at = head + 1; skip(/\s*/, at) < end - 1; at = inner.at(-1)?.end ?? end) inner.push(statementAt(code, at));
    return { kind: 'block', start, end, inner };
  }
  if (word === 'do') return { kind: 'loop', start, end: pastSemicolon(statementAt(code, head + 2).end), inner: [] };
  const open = skip(/\s*/, head + word.length);
  if (!['if', 'for', 'while', 'switch'].includes(word) || text[open] !== '(')
    return { kind: 'other', start, end: pastSemicolon(head), inner: [] };
  const close = closing(text, open);
  const body = statementAt(code, close);
  if (word !== 'if') return { kind: word === 'switch' ? 'other' : 'loop', start, end: body.end, inner: [] };
  const pastElse = skip(/\s*else\b/, body.end);
  const inner = pastElse > body.end ? [body, statementAt(code, pastElse)] : [body];
  return { kind: 'if', start, end: (inner[1] ?? body).end, condition: { start: open + 1, end: close - 1 }, inner };
}

/** From this one down to the innermost that holds a span. */
export function statementsTo(statement: TextStatement | undefined, span: Span): TextStatement[] {
  if (!statement || !holdsSpan(statement, span)) return [];
  return [statement, ...statement.inner.flatMap((inner) => statementsTo(inner, span))];
}

/** On one line, without comments. */
export function quoted(code: string, { start, end }: Span): string {
  return withoutComments(code)
    .slice(start, end)
    .replace(/\s*\n\s*/g, ' ')
    .trim();
}

/** Not those of members. */
export function namesIn(text: string): string[] {
  return text.match(/(?<![.\w])[A-Za-z_]\w*/g) ?? [];
}

/** The variables that a text declares with a value, or changes as a whole. */
export function assignedIn(text: string): string[] {
  return Array.from(text.matchAll(ASSIGNED), ([, after, before]) => after ?? before ?? '');
}
