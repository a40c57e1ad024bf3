/** Splits a test as LLVM's `split-file` does. */
import { TestError, unsupported } from '../../languages/test-error.ts';

export interface Section {
  readonly name: string;
  /** The line of the file that `text` starts on. */
  readonly line: number;
  readonly text: string;
}

const HEADING = /^\s*(?:#|\/\/)---\s+(\S+)\s*$/;
/** For the suite's runner. Without an `end` section they trail the last one, in any style of comment. */
const DIRECTIVE = /^\s*(?:#|\/\/|;)?\s*(?:RUN|REQUIRES|XFAIL|UNSUPPORTED|CHECK(?:-[A-Z]+)?):/;

export function splitSections(text: string): Section[] {
  const sections: { name: string; line: number; lines: string[] }[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    const name = HEADING.exec(line)?.[1];
    if (name) sections.push({ name, line: index + 2, lines: [] });
    else sections.at(-1)?.lines.push(DIRECTIVE.test(line) ? '' : line);
  }
  return sections.map(({ lines, ...section }) => ({ ...section, text: lines.join('\n') }));
}

export function onlySection(
  sections: readonly Section[],
  isWanted: (section: Section) => boolean,
  example: string,
): Section {
  const [first, second] = sections.filter(isWanted);
  if (!first) throw new TestError(null, `It has no section such as \`#--- ${example}\`.`);
  if (second) throw unsupported(second.line - 1, `more than one ${example}`);
  return first;
}

/** The text, with its lines numbered as the file's are. */
export function inPlace({ line, text }: Section): string {
  return '\n'.repeat(line - 1) + text;
}

/** They are expectations too, which FileCheck would hold against the offloader's output. */
export function hasCheckLines(text: string): boolean {
  return /^\W*CHECK[\w-]*:/m.test(text);
}
