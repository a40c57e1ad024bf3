import { endOf, type Range } from '../../shared/ranges.ts';
import { getCommand } from '../trace/commands.ts';
import { writesBefore } from '../trace/contents.ts';
import type { Command } from '../trace/operations.ts';
import type { Trace } from '../trace/trace.ts';

/** A stretch of a buffer, and the command that made its bytes before any copy moved them. */
export interface Origin extends Range {
  /** Null where nothing wrote. */
  readonly command: Command | null;
  /** Where that command put them. */
  readonly source: { readonly buffer: number; readonly offset: number };
}

/** In order and without gaps. */
export function originsOf(trace: Trace, run: number, buffer: number, range: Range, position: number): Origin[] {
  const found: Origin[] = [];
  // `shift` turns an offset in the buffer being searched into one in the buffer asked for.
  const open = [{ buffer, range, position, shift: 0 }];
  for (let item = open.pop(); item; item = open.pop()) {
    for (const { offset, size, write } of writesBefore(trace, run, item.buffer, item.range, item.position)) {
      if (write?.kind === 'copy') {
        const delta = (write.sourceOffset ?? 0) - write.offset;
        const moved = { offset: offset + delta, size };
        open.push({ buffer: write.source ?? 0, range: moved, position: write.position, shift: item.shift - delta });
      } else {
        const command = write && getCommand(trace, run, write.position);
        found.push({ offset: offset + item.shift, size, command, source: { buffer: item.buffer, offset } });
      }
    }
  }
  return found.sort((a, b) => endOf(a) - endOf(b));
}
