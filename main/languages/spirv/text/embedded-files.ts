/** The source files that a module carries, as one text. The entry point's comes first, so its lines keep their numbers. */
import { LIMITS } from '../../../../shared/limits.ts';
import { indexSource, type Source } from '../../../ir/source.ts';
import type { SourceLine } from '../binary/instruction.ts';
import type { Module } from '../binary/module.ts';

/** For SPIR-V 1.0, glslang puts its options before the text. */
const PREAMBLE = /^(\/\/ OpModuleProcessed .*\r?\n)+#line 1\r?\n/;
/** Compilers do not count these as line breaks, and editors would. */
const NOT_BREAKS = /[\v\f\u0085\u2028\u2029]/g;
const LINE_DIRECTIVE = /^\s*#\s*line\s+(\d+)(?:\s+"(.*)")?/;
const MOST_STRETCHES = 4096;
/** A module that a fix has changed carries the whole text again under this name, and counts its lines straight through. */
export const CHANGED_FILE = '<fixed>';

/** Lines that the compiler numbered one after another. */
interface Stretch {
  readonly file: string;
  readonly first: number;
  /** The number of that line in the whole text. */
  readonly at: number;
  count: number;
}

export class EmbeddedFiles {
  readonly source: Source;
  private readonly stretches: Stretch[] = [];
  private readonly found = new Map<string, number | undefined>();

  private constructor(
    private readonly module: Module,
    main: number | undefined,
  ) {
    const { debug } = module;
    const lines: string[] = [];
    const isChanged = debug.string(main ?? 0) === CHANGED_FILE;
    const files = [...debug.texts]
      .filter(([id]) => !isChanged || id === main)
      .sort(([a], [b]) => Number(b === main) - Number(a === main));
    for (const [id, parts] of files) {
      const file = debug.string(id);
      const text = Buffer.concat(parts).toString().replace(PREAMBLE, '').replace(NOT_BREAKS, ' ');
      if (lines.length > 0)
        lines.push('', `// ${file.replace(/[\s\p{C}]/gu, ' ')}, whose first line is line ${lines.length + 3} here`);
      let stretch = this.start(file, 1, lines.length + 1);
      for (const line of text.replace(/\r?\n$/, '').split(/\r\n?|\n/)) {
        lines.push(line);
        stretch.count++;
        const [, number, name = stretch.file] = LINE_DIRECTIVE.exec(line) ?? [];
        if (number && !isChanged) stretch = this.start(name, Number(number), lines.length + 1);
      }
    }
    this.source = indexSource(`${lines.join('\n')}\n`);
  }

  /** Null unless the module has both a text and lines that lead into it. */
  static of(module: Module): EmbeddedFiles | null {
    const bytes = [...module.debug.texts.values()].flat().reduce((sum, { length }) => sum + length, 0);
    if (bytes === 0 || bytes > LIMITS.shaderCharacters) return null;
    const { blocks } = module.functions.get(module.entryPoints[0]?.function ?? 0) ?? {};
    const lines = [...(blocks?.values() ?? [])].flatMap(({ body, exit }) => [...body, exit]).map(({ from }) => from);
    const files = new EmbeddedFiles(module, lines.findLast(Boolean)?.file);
    return lines.some((line) => files.lineOf(line)) ? files : null;
  }

  /** In the whole text. */
  lineOf(from: SourceLine | null): number | undefined {
    if (!from) return undefined;
    const key = `${from.file} ${from.line}`;
    if (!this.found.has(key)) {
      const name = this.module.debug.string(from.file);
      const stretch = this.stretches.findLast(
        ({ file, first, count }) => file === name && from.line >= first && from.line < first + count,
      );
      this.found.set(key, stretch && stretch.at + from.line - stretch.first);
    }
    return this.found.get(key);
  }

  private start(file: string, first: number, at: number): Stretch {
    const stretch = { file, first, at, count: 0 };
    if (this.stretches.length < MOST_STRETCHES) this.stretches.push(stretch);
    return stretch;
  }
}
