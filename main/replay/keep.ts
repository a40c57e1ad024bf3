import type { Catalog } from '../trace/catalog.ts';
import { countCommands } from '../trace/commands.ts';
import { END_OF_RUN } from '../trace/contents.ts';
import type { Command } from '../trace/operations.ts';
import { RECORDING } from '../trace/runs.ts';
import { originsOf } from '../trace/origins.ts';
import { keptBytes, type Survey } from './survey.ts';

/**
 * Which commands' outputs a replay keeps: all, if they fit the budget. Otherwise those that make up the buffers at the
 * position `around`, and from there on as many as fit.
 */
export function outputsToKeep(
  catalog: Catalog,
  { outputBytes, lastUse }: Survey,
  around: number,
  budget: number,
): (command: Command) => boolean {
  if (outputBytes <= budget) return () => true;
  const { trace } = catalog;
  const from = around === END_OF_RUN ? countCommands(trace, RECORDING) : around;
  const lastWriters = new Set(
    [...lastUse.keys()]
      .flatMap((id) => originsOf(trace, RECORDING, id, { offset: 0, size: catalog.bufferSize(id) || 0 }, from))
      .map(({ command }) => command?.position),
  );
  let left = budget;
  return ({ position, operation }) => {
    if (position < from) return lastWriters.has(position);
    left -= keptBytes(catalog, operation);
    return left >= 0 || position === from;
  };
}
