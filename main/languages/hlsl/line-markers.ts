/** Slang writes no line directives in WGSL, so a call before each statement carries its line through, and is then removed. */
import { withOrigin } from './source-map.ts';

export const MARKER_DEFINITION = 'void ks_line(int line) { __intrinsic_asm "ks_line($0)"; }\n';

const TOKEN = /^[ \t]*#(?:\\\n|.)*|"[^"\n]*"|\w+|\S/gm;
const CONTROL = new Set(['if', 'for', 'while', 'switch']);
const CONTINUATIONS = new Set(['else', 'case', 'default', '}', ';']);
const COMPOUND = new Set([...CONTROL, 'do', '{', '[']);

interface Scope {
  readonly holdsStatements: boolean;
  /** The first word and the line of the statement that it belongs to. */
  readonly owner: { readonly word: string; readonly line: number };
}

/** `source` has no comments. */
export function addMarkers(source: string): string {
  const scopes: Scope[] = [];
  /** The word before each open parenthesis. */
  const parentheses: string[] = [];
  let owner = { word: '', line: 0 };
  let expects: 'statement' | 'body' | null = null;
  let [previous, line, counted] = ['', 1, 0];
  /** The word before the last pair of parentheses. */
  let called = '';
  let isWrapped = false;
  let followsDo = false;

  return source.replace(TOKEN, (token, offset: number) => {
    for (; counted < offset; counted++) if (source[counted] === '\n') line++;
    if (token.trimStart().startsWith('#')) return token;
    const inCode = scopes.at(-1)?.holdsStatements ?? false;
    const [position, before] = [expects, previous];
    const starts = position !== null && !CONTINUATIONS.has(token) && !(followsDo && token === 'while');
    let text = token;
    [expects, previous, followsDo] = [null, token, false];

    if (starts && position === 'statement') text = `ks_line(${line}); ${token}`;
    else if (starts && !COMPOUND.has(token)) [text, isWrapped] = [`{ ks_line(${line}); ${token}`, true];
    if (position !== null && token !== '{') owner = { word: token, line };

    if (token === ')') called = parentheses.pop() ?? '';
    if (token === '(') parentheses.push(before);
    else if (token === ')' && CONTROL.has(called) && inCode) expects = 'body';
    else if (parentheses.length > 0) return text;
    else if (token === 'else' || token === 'do') expects = 'body';
    else if (token === '{') {
      const holdsStatements = position !== null || (before === ')' && called !== 'register');
      scopes.push({ holdsStatements, owner: position === 'body' ? owner : { word: '', line } });
      if (holdsStatements) expects = 'statement';
    } else if (token === '}') {
      const closed = scopes.pop();
      // What follows a loop's body is its step and its test.
      if (inCode && /^(for|while)$/.test(closed?.owner.word ?? '')) text = `ks_line(${closed?.owner.line}); }`;
      followsDo = closed?.owner.word === 'do';
      if (inCode && scopes.at(-1)?.holdsStatements) expects = 'statement';
    } else if (inCode && (token === ';' || (token === ':' && /^(case|default)$/.test(owner.word)))) {
      if (isWrapped) text += ' }';
      [expects, isWrapped, owner] = ['statement', false, { ...owner, word: '' }];
    }
    return text;
  });
}

/** `declared` gives the line of a global of the WGSL. */
export function resolveMarkers(code: string, file: string, declared: (name: string) => number | undefined): string {
  const lines = file.split('\n');
  let current: number | undefined;
  return code
    .split('\n')
    .flatMap((text) => {
      const marked = /^\s*ks_line\(\(?i32\((\d+)\)/.exec(text);
      if (marked) current = Number(marked[1]);
      if (marked || /^\s*;$/.test(text)) return [];
      if (text === '}') current = undefined;
      const global = /^(?:@.*)?var<[^>]*> (\w+)/.exec(text)?.[1];
      const line = global ? declared(global) : current;
      return line !== undefined && /\w/.test(text) ? withOrigin(text, line, lines[line - 1] ?? '') : text;
    })
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}
