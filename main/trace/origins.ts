import type { Range } from '../../shared/ranges.ts';
import { getCommand } from './commands.ts';
import type { Command } from './operations.ts';
import { sourcesBefore } from './sources.ts';
import type { Trace } from './trace.ts';

/** A stretch of a buffer, and the command that made its bytes before any copy moved them. */
export interface Origin extends Range {
  /** Null where nothing wrote. */
  readonly command: Command | null;
  /** Where that command put them. */
  readonly source: { readonly buffer: number; readonly offset: number };
}

/** In order and without gaps. */
export function originsOf(trace: Trace, run: number, buffer: number, range: Range, position: number): Origin[] {
  return sourcesBefore(trace, run, buffer, range, position).map(({ offset, size, write, ...source }) => ({
    offset,
    size,
    command: write && getCommand(trace, run, write.position),
    source: { buffer: source.buffer, offset: offset - source.shift },
  }));
}
