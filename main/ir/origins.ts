/** Places in the source that the user wrote, where a source map tells them. */
import type { FindingLocation } from '../../shared/findings.ts';
import { lineAt, locate, type Location, type Source } from './source.ts';

function originOf({ map }: Source, generated: Location): FindingLocation {
  if (!map) return generated;
  const origin = map.originOf(generated);
  return origin ? { ...origin, source: map.language, generated } : { ...generated, source: 'generated' };
}

export function locateOrigin(source: Source, offset: number): FindingLocation {
  return originOf(source, locate(source, offset));
}

/** Without a column, that of the line's first word. */
export function originAt(source: Source, line: number, column?: number): FindingLocation {
  const text = lineAt(source, line);
  return originOf(source, { line, column: column ?? Math.max(0, text.search(/\S/)) + 1, text });
}
