/** The source that a module carries, as a rewrite changes it. A line keeps its identity, so instructions can follow it. */
import { lineAt, locate, type Source, type Span } from '../../../ir/source.ts';
import { edited, type TextEdit } from '../../text-edits.ts';
import { statementsAround, withoutComments } from './statement-text.ts';

export interface Line {
  /** Empty for one that was added. */
  readonly span: Span;
  readonly added?: string;
}

/** A line after a statement, or the brace that closes it. */
interface Trailer {
  readonly line: Line;
  /** Where that statement starts. */
  readonly owner: number;
  readonly isBrace: boolean;
}

export class SourceLines {
  private readonly original: readonly { readonly line: Line; readonly before: Line[]; readonly after: Trailer[] }[];
  private readonly edits = new Map<string, TextEdit>();
  private readonly braced = new Set<number>();

  constructor(private readonly source: Source) {
    this.original = source.lineStarts.slice(0, -1).map((start, i) => ({
      line: { span: { start, end: start + lineAt(source, i + 1).length } },
      before: [],
      after: [],
    }));
  }

  /** By its number before any change. */
  numbered(line: number | undefined): Line | undefined {
    return this.original[(line ?? 0) - 1]?.line;
  }

  /** Beside the statement in which a span starts, which must have its first line to itself, or for `after` its last. */
  insert(side: 'before' | 'after', span: Span, text: string): Line {
    const [own = span, parent] = statementsAround(this.source.code, span.start).reverse();
    const line = this.lineLike(own.start, text);
    if (side === 'before') this.rowAt(own.start)?.before.push(line);
    else this.rowAt(Math.max(own.end, span.end) - 1)?.after.push({ line, owner: own.start, isBrace: false });
    if (parent && parent.kind !== 'block') this.brace(own, parent);
    return line;
  }

  /** Within one line. */
  replace({ start, end }: Span, text: string): void {
    this.edits.set(`${start} ${end}`, { start, end, text });
  }

  finish(): { readonly text: string; readonly numbers: ReadonlyMap<Line | undefined, number> } {
    const edits = [...this.edits.values()];
    const lines = this.original.flatMap(({ line, before, after }) => {
      const trailers = after.toSorted((a, b) => b.owner - a.owner || Number(a.isBrace) - Number(b.isBrace));
      return [...before, line, ...trailers.map((trailer) => trailer.line)];
    });
    const texts = lines.map(({ span, added }) => `${added ?? edited(this.source.code, edits, span)}\n`);
    return { text: texts.join(''), numbers: new Map(lines.map((line, i) => [line, i + 1])) };
  }

  private brace(body: Span, parent: Span): void {
    if (this.braced.has(body.start)) return;
    this.braced.add(body.start);
    const head = withoutComments(this.source.code).slice(0, body.start).trimEnd().length;
    this.replace({ start: head, end: head }, ' {');
    this.rowAt(body.end - 1)?.after.push({ line: this.lineLike(parent.start, '}'), owner: body.start, isBrace: true });
  }

  private rowAt(offset: number): SourceLines['original'][number] | undefined {
    return this.original[locate(this.source, offset).line - 1];
  }

  /** Indented as the one with this offset. */
  private lineLike(offset: number, text: string): Line {
    return { span: { start: 0, end: 0 }, added: (/^\s*/.exec(locate(this.source, offset).text)?.[0] ?? '') + text };
  }
}
