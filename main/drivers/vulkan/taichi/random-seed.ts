/** Every thread that calls `ti.random` reads one word and counts it up, with no atomic, to get a seed of its own. */
import type { Catalog } from '../../../trace/catalog.ts';
import type { BufferRange } from '../../../trace/operations.ts';

export const TEMPORARIES = { label: 'temporaries', size: 2 ** 20 };
const SEED_OFFSET = 4096;

export function excuseForRace(catalog: Catalog, { buffer, offset }: BufferRange): string | undefined {
  const isSeed =
    offset === SEED_OFFSET &&
    catalog.object(buffer)?.label === TEMPORARIES.label &&
    catalog.bufferSize(buffer) === TEMPORARIES.size;
  return isSeed
    ? 'Taichi seeds `ti.random` this way on purpose, so its numbers differ from one run or replay to the next.'
    : undefined;
}
