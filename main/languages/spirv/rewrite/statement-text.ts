/** As much of the grammar of GLSL and HLSL as it takes to tell where a statement ends, and which branches hold a place. */
import { Lru } from '../../../../shared/lru.ts';
import { holdsSpan, type Span } from '../../../ir/source.ts';

export interface TextStatement extends Span {
  readonly kind: 'if' | 'loop' | 'switch' | 'block' | 'other';
  /** Of an `if`, between its brackets. */
  readonly condition?: Span;
  /** For an `if`, its two sides, and for a loop its body. */
  readonly inner: readonly TextStatement[];
}

const ASSIGNED = /(?<![.\w])(\w+)\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)\s*(\w+)/g;
const bare = new Lru<string, string>(2);

/** With spaces in place of comments, directives and what strings hold, so that offsets stay as they are. */
export function withoutComments(code: string): string {
  const hidden = /\/\/.*|\/\*[^]*?(?:\*\/|$)|^[ \t]*#(?:\\\r?\n|.)*|"(?:\\.|[^"\\\n])*"/gm;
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
function statementAt(code: string, from: number): TextStatement {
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
  if (word === 'case' || word === 'default')
    return { kind: 'other', start, end: text.indexOf(':', head) + 1 || text.length, inner: [] };
  if (word === 'do') {
    const body = statementAt(code, head + word.length);
    return { kind: 'loop', start, end: pastSemicolon(body.end), inner: [body] };
  }
  const open = skip(/\s*/, head + word.length);
  if (!['if', 'for', 'while', 'switch'].includes(word) || text[open] !== '(')
    return { kind: 'other', start, end: pastSemicolon(head), inner: [] };
  const close = closing(text, open);
  const body = statementAt(code, close);
  if (word !== 'if') return { kind: word === 'switch' ? 'switch' : 'loop', start, end: body.end, inner: [body] };
  const pastElse = skip(/\s*else\b/, body.end);
  const inner = pastElse > body.end ? [body, statementAt(code, pastElse)] : [body];
  return { kind: 'if', start, end: (inner[1] ?? body).end, condition: { start: open + 1, end: close - 1 }, inner };
}

/** From this one down to the innermost that holds a span. */
export function statementsTo(statement: TextStatement | undefined, span: Span): TextStatement[] {
  if (!statement || !holdsSpan(statement, span)) return [];
  return [statement, ...statement.inner.flatMap((inner) => statementsTo(inner, span))];
}

export function conditionalsIn(code: string, { start, end }: Span): string[] {
  return code.slice(start, end).match(/(?<=^[ \t]*#[ \t]*)(if|el|endif)/gm) ?? [];
}

function isBalanced(code: string, span: Span): boolean {
  let depth = 0;
  return (
    conditionalsIn(code, span).every((word) => (word === 'if' ? ++depth : word === 'el' ? depth : depth--) > 0) &&
    depth === 0
  );
}

/** From its function's body down to the innermost that holds an offset. */
export function statementsAround(code: string, offset: number): TextStatement[] {
  const text = withoutComments(code);
  let open = text.indexOf('{');
  while (open >= 0 && closing(text, open) <= offset) open = text.indexOf('{', closing(text, open));
  const path = open < 0 ? [] : statementsTo(statementAt(code, open), { start: offset, end: offset + 1 });
  // Both sides of an `#if` are read here, so what starts on one side and ends on another is no statement.
  const torn = path.findLastIndex((statement) => !isBalanced(code, statement));
  const first = path.findIndex(({ kind }, i) => i > torn && kind === 'block');
  return first < 0 ? [] : path.slice(first);
}

/** Whether a line can be added on that side of it. */
export function touchesLineEnd(code: string, { start, end }: Span, side: 'before' | 'after'): boolean {
  const text = withoutComments(code);
  const beside =
    side === 'before' ? text.slice(text.lastIndexOf('\n', start) + 1, start) : /.*/.exec(text.slice(end))?.[0];
  return !beside?.trim();
}

/** What holds whenever `?:`, `&&` and `||` let a thread past the start of a statement, outermost first. */
export function conditionsOf(lead: string): string[] {
  const level = (start: number): { start: number; chosen: string[]; shortCircuit: string[] } => ({
    ...{ start, chosen: [], shortCircuit: [] },
  });
  const levels = [level(0)];
  for (const { 0: token, index } of lead.matchAll(/[[(]|[\])]|&&|\|\||<<=|>>=|[<>=!]=|[=,?:]|\breturn\b/g)) {
    const [own, end] = [levels.at(-1) ?? level(0), index + token.length];
    const left = lead.slice(own.start, index).trim();
    if ('[('.includes(token)) levels.push(level(end));
    else if ('])'.includes(token)) levels.pop();
    else if (token === '&&') own.shortCircuit = [left];
    else if (token === '||') own.shortCircuit = [`!(${left})`];
    else if (token === '?') Object.assign(own, level(end), { chosen: [...own.chosen, left] });
    else if (token === ':')
      Object.assign(own, level(end), { chosen: [...own.chosen.slice(0, -1), `!(${own.chosen.at(-1)})`] });
    else if (!/^[<>=!]=$/.test(token)) Object.assign(own, level(end));
  }
  return levels.flatMap(({ chosen, shortCircuit }) => [...chosen, ...shortCircuit]);
}

/** The macros that name a variable, also through others. */
export function macrosNaming(code: string, variable: string): string[] {
  const macros = [...code.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|.)*)/gm)];
  const names = new Set([variable]);
  for (const name of names)
    for (const [, macro = '', body = ''] of macros) if (namesIn(body).includes(name)) names.add(macro);
  return [...names].slice(1);
}

/** On one line, without comments. */
export function quoted(code: string, { start, end }: Span): string {
  return withoutComments(code)
    .slice(start, end)
    .replace(/\s*\n\s*/g, ' ')
    .trim();
}

/** A pattern for this code, with `space` allowed around its punctuation. */
export function patternFor(text: string, space: string): string {
  return text.replace(/\s/g, '').replace(/\W/g, (mark) => `${space}\\${mark}${space}`);
}

/** Not those of members. */
export function namesIn(text: string): string[] {
  return text.match(/(?<![.\w])[A-Za-z_]\w*/g) ?? [];
}

/** The variables that a text declares with a value, or changes as a whole. */
export function assignedIn(text: string): string[] {
  return Array.from(text.matchAll(ASSIGNED), ([, after, before]) => after ?? before ?? '');
}
