/** Pages of the launches and buffers that match a filter. */
import { setImmediate } from 'node:timers/promises';
import { Lru } from '../../../shared/lru.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getLaunch } from '../../trace/commands.ts';
import { getBuffer } from '../../trace/objects.ts';
import { getRun } from '../../trace/runs.ts';
import { matchBuffers, matchLaunches } from '../../trace/search.ts';
import type { Trace } from '../../trace/trace.ts';
import { bufferRow } from './buffers.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { launchRow } from './launches.ts';

/** Other requests are answered between slices of this many launches. */
const SLICE = 100_000;
const KEPT_SEARCHES = 4;

/** Scrolling pages through one search. A trace that changes gets a new catalog, and so is searched again. */
const searches = new WeakMap<Catalog, Lru<string, Promise<Uint32Array>>>();

function remembered(catalog: Catalog, key: string, search: () => Promise<Uint32Array>): Promise<Uint32Array> {
  const kept = searches.get(catalog) ?? new Lru(KEPT_SEARCHES);
  searches.set(catalog, kept);
  return kept.get(key, search).catch((error: unknown) => {
    searches.delete(catalog);
    throw error;
  });
}

async function findLaunches(trace: Trace, run: number, filter: string): Promise<Uint32Array> {
  const { launches } = getRun(trace, run);
  const found = new Uint32Array(launches);
  let total = 0;
  for (let start = 0; start < launches; start += SLICE) {
    const slice = matchLaunches(trace, run, filter, start, Math.min(launches, start + SLICE));
    found.set(slice, total);
    total += slice.length;
    await setImmediate();
  }
  return found.slice(0, total);
}

export function searchHandlers(kit: HandlerKit): Handlers<'searchLaunches' | 'listBuffers'> {
  return {
    searchLaunches: kit.query(async (catalog, { run, filter, start, count }) => {
      const found = await remembered(catalog, `${run} ${filter}`, () => findLaunches(catalog.trace, run, filter));
      const page = [...found.subarray(start, start + count)];
      return { total: found.length, rows: page.map((n) => launchRow(catalog, getLaunch(catalog.trace, run, n))) };
    }),
    listBuffers: kit.query(async (catalog, { filter, start, count }) => {
      const { trace } = catalog;
      const found = await remembered(catalog, `buffers ${filter}`, async () =>
        Uint32Array.from(matchBuffers(catalog, filter)),
      );
      const page = [...found.subarray(start, start + count)];
      return { total: found.length, rows: page.map((id) => bufferRow(catalog, getBuffer(trace, id))) };
    }),
  };
}
