/** The source that a module carries, as a rewrite changes it. A line keeps its identity, so instructions can follow it. */
import { lineAt, locate, type Source, type Span } from '../../../ir/source.ts';
import { edited, type TextEdit } from '../../text-edits.ts';

export interface Line {
  /** Empty for one that was added. */
  readonly span: Span;
  readonly added?: string;
}

export class SourceLines {
  private readonly original: readonly Line[];
  private readonly lines: Line[];
  private readonly edits = new Map<string, TextEdit>();

  constructor(private readonly source: Source) {
    this.original = source.lineStarts
      .slice(0, -1)
      .map((start, i) => ({ span: { start, end: start + lineAt(source, i + 1).length } }));
    this.lines = [...this.original];
  }

  /** By its number before any change. */
  numbered(line: number | undefined): Line | undefined {
    return this.original[(line ?? 0) - 1];
  }

  /** The statement must have its first line to itself, or for `after` its last. */
  insert(side: 'before' | 'after', statement: Span, text: string): Line {
    const first = locate(this.source, statement.start);
    const next = side === 'before' ? first.line : locate(this.source, statement.end - 1).line + 1;
    const line = { span: { start: 0, end: 0 }, added: (/^\s*/.exec(first.text)?.[0] ?? '') + text };
    const following = this.numbered(next);
    this.lines.splice(following ? this.lines.indexOf(following) : Infinity, 0, line);
    return line;
  }

  /** Within one line. */
  replace({ start, end }: Span, text: string): void {
    this.edits.set(`${start} ${end}`, { start, end, text });
  }

  finish(): { readonly text: string; readonly numbers: ReadonlyMap<Line | undefined, number> } {
    const edits = [...this.edits.values()];
    const texts = this.lines.map(({ span, added }) => `${added ?? edited(this.source.code, edits, span)}\n`);
    return { text: texts.join(''), numbers: new Map(this.lines.map((line, i) => [line, i + 1])) };
  }
}
