/** WGSL that was compiled from HLSL names the origin of each line in a comment, which every view of the code then shows. */
import type { FindingLocation } from '../../shared/findings.ts';
import { LINE_BREAK, locate, type Location, type Source } from './source.ts';

export const GENERATED_HEADER = '// Compiled from HLSL. Comments give the lines of the test.\n';

const ORIGIN = / {2}\/\/ HLSL (\d+): (.*)$/;

export function withOrigin(generated: string, line: number, text: string): string {
  return `${generated}  // HLSL ${line}: ${text.replace(LINE_BREAK, ' ').replaceAll('\0', ' ')}`;
}

export function originOf({ code }: Pick<Source, 'code'>, generated: Location): FindingLocation {
  if (!code.startsWith(GENERATED_HEADER)) return generated;
  const [, line, text] = ORIGIN.exec(generated.text) ?? [];
  if (text === undefined) return { ...generated, source: 'generated' };
  return { line: Number(line), column: Math.max(0, text.search(/\S/)) + 1, text, source: 'hlsl', generated };
}

/** In the source that the user wrote, where that is known. */
export function locateOrigin(source: Source, offset: number): FindingLocation {
  return originOf(source, locate(source, offset));
}
