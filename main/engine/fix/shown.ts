/** What a search has changed, as its user would make the change. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Fix } from '../../../shared/fixes.ts';
import { nameOf } from '../../../shared/format.ts';
import type { Source } from '../../ir/source.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { findSite, objectRef } from '../../trace/objects.ts';
import { findingsFor } from '../drivers.ts';
import type { Changes } from './candidate.ts';
import type { Search } from './search.ts';

/** Such a write is no call, and has the site of the next. */
const MAPPED_WRITE = 'write to mapped memory ahead of the call';

function sourceIn(catalog: Catalog, { shaders }: Changes, module: number): Source {
  const code = shaders.get(module) ?? catalog.module(module);
  return languageOf(code).sourceOf(code);
}

export async function shownChanges(
  catalog: Catalog,
  { base, candidate, module: id, kernel }: Search,
): Promise<Pick<Fix, 'patch' | 'code' | 'module' | 'calls'>> {
  const api = await findingsFor(catalog.api.name);
  const known = new Set(base.calls.map((call) => JSON.stringify(call)));
  const calls = candidate.calls
    .filter((call) => !known.has(JSON.stringify(call)))
    .map(({ site, before, call }) => ({
      code: api.spellCall?.(call) ?? JSON.stringify(call),
      before: typeof call === 'string' && !catalog.api.impliesBarriers ? MAPPED_WRITE : before,
      site: findSite(catalog.trace, site),
    }));
  if (id === undefined) return { patch: null, code: null, module: null, calls };
  const own = objectRef(catalog.trace, id);
  const module = own.label || kernel === null ? own : { ...own, name: kernel };
  const [before, after] = [sourceIn(catalog, base, id), sourceIn(catalog, candidate, id)];
  const name = nameOf(module).replace(/\s/g, ' ');
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(name, name, before.code, after.code, undefined, undefined, options);
  return { patch, code: after.isListing ? null : after.code, module, calls };
}
