/** Finds names in a source text. A module gives lines only, and this tells apart what shares one. */
import type { Span } from '../../../ir/source.ts';

const LONGEST_MENTION = 200;
/** A comment that is not closed runs to the end, so that no search starts over. */
const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|^[ \t]*#|[\p{L}_][\p{L}\p{N}_]*|\d\w*|[{}();\n]/gmu;
const BLOCK_WORDS = new Set(['buffer', 'uniform', 'shared', 'cbuffer']);

export interface Mention extends Span {
  /** `update` is both, as in `+=`. */
  readonly use: 'load' | 'store' | 'update';
  /** Where the statement that it is in ends. */
  readonly semicolon: number;
}

export class Mentions {
  /** Where each name first stands outside any function or struct. */
  readonly declarations = new Map<string, number>();
  /** By line, where each name starts there. All that have "barrier" in them are also under that. */
  private readonly lines = new Map<number, Map<string, number[]>>();

  constructor(private readonly code: string) {
    let [line, depth, blockDepth, isDirective] = [1, 0, 0, false];
    for (const { 0: token, index } of code.matchAll(TOKEN)) {
      if (token === '\n' || token.startsWith('/*')) line += token.split('\n').length - 1;
      if (token === '\n' || token.endsWith('#')) isDirective = token.trim() === '#';
      if (isDirective || /^[\n/\d]/.test(token)) continue;
      if ('{('.includes(token)) depth++;
      else if ('})'.includes(token)) depth = Math.max(0, depth - 1);
      else if (token !== ';') this.add(line, token, index, depth <= blockDepth);
      if (depth === 0) blockDepth = BLOCK_WORDS.has(token) ? 1 : token === ';' || token === '}' ? 0 : blockDepth;
    }
  }

  /** Of a name or of `name.member`, each with the indices, members or arguments that follow it. */
  on(line: number, path: string): Mention[] {
    const [name = '', member] = path.split('.');
    return (this.lines.get(line)?.get(name) ?? []).flatMap((start) => {
      const end = this.endOf(start);
      if (member && /^[^.[]*\.([^.[]*)/.exec(this.code.slice(start, end))?.[1] !== member) return [];
      if (this.code.endsWith('.length()', end)) return [];
      const [before, after] = [this.code.slice(Math.max(0, start - 2), start), this.code.slice(end, end + 40)];
      const isUpdated = /^\s*(([-+*/%&|^]|<<|>>)=|\+\+|--)/.test(after) || before === '++' || before === '--';
      const semicolon = this.code.indexOf(';', end);
      return { start, end, semicolon, use: isUpdated ? 'update' : /^\s*=(?!=)/.test(after) ? 'store' : 'load' };
    });
  }

  private add(line: number, name: string, start: number, isDeclared: boolean): void {
    if (isDeclared && !this.declarations.has(name)) this.declarations.set(name, start);
    const names = this.lines.get(line) ?? new Map<string, number[]>();
    this.lines.set(line, names);
    for (const key of new Set([name, /barrier/i.test(name) ? 'barrier' : name]))
      if (!names.get(key)?.push(start)) names.set(key, [start]);
  }

  private endOf(start: number): number {
    const text = this.code.slice(start, start + LONGEST_MENTION);
    let [end, depth] = [0, 0];
    for (let i = 0; i < text.length; i++) {
      const character = text.charAt(i);
      if ('[('.includes(character)) depth++;
      else if (depth > 0) depth -= Number('])'.includes(character));
      else if (!/[\p{L}\p{N}_.]/u.test(character)) break;
      if (depth === 0) end = i + 1;
    }
    return start + end;
  }
}
