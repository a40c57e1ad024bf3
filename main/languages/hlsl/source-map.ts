/** WGSL that was compiled from HLSL names the origin of each line in a comment, which also survives an edit. */
import { indexSource, LINE_BREAK, type Location, type Source } from '../../ir/source.ts';

export const GENERATED_HEADER = '// Compiled from HLSL. Comments give the lines of the test.\n';

const ORIGIN = / {2}\/\/ HLSL (\d+): (.*)$/;

export function withOrigin(generated: string, line: number, text: string): string {
  return `${generated}  // HLSL ${line}: ${text.replace(LINE_BREAK, ' ').replaceAll('\0', ' ')}`;
}

function originOf(generated: Location): Location | null {
  const [, line, text] = ORIGIN.exec(generated.text) ?? [];
  return text === undefined ? null : { line: Number(line), column: Math.max(0, text.search(/\S/)) + 1, text };
}

export function mappedSource(code: string): Source {
  return { ...indexSource(code), map: { language: 'hlsl', originOf } };
}
