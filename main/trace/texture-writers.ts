/** The commands that may have written a texture. */
import { getCommand } from './commands.ts';
import type { Command } from './operations.ts';
import { RECORDING } from './runs.ts';
import type { Trace } from './trace.ts';

/** Those that ran before `position`, the last first. */
export function* textureWriters(trace: Trace, run: number, texture: number, position: number): Generator<Command> {
  const sets = trace
    .sql<number>("SELECT DISTINCT binding_set FROM bindings WHERE resource = ? AND kernel_access != 'read'")
    .pluck()
    .all(texture);
  const last = `SELECT position FROM commands WHERE run = ? AND position < ? AND status = 'ran' AND (
      binding_set IN (SELECT value FROM json_each(?)) OR kind IN ('texture', 'render') AND EXISTS (
        SELECT 1 FROM json_each(operation, '$.uses') WHERE value ->> 'resource' = ? AND value ->> 'access' != 'read'))
    ORDER BY position DESC LIMIT 1`;
  const before = (end: number): number | undefined => trace.value(last, run, end, JSON.stringify(sets), texture);
  for (let at = before(position); at !== undefined; at = before(at)) yield getCommand(trace, run, at);
}

/** A replay's upload of texels as the recording has it, where alone its data is stored. */
export function recordedTransfer(trace: Trace, { call }: Command): Command | undefined {
  const select = "SELECT position FROM commands WHERE run = ? AND kind = 'texture' AND call = ?";
  const position = trace.value<number>(select, RECORDING, call);
  return position === undefined ? undefined : getCommand(trace, RECORDING, position);
}
