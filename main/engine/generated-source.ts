import { UserError } from '../../shared/errors.ts';
import type { Catalog } from '../trace/catalog.ts';
import { requireBackend } from './drivers.ts';

/** What a backend compiles for this launch's kernel. */
export function generatedSource(
  catalog: Catalog,
  { backend, run, launch }: { readonly backend: string; readonly run: number; readonly launch: number },
): Promise<string> {
  const source = requireBackend(catalog.api, backend).generatedSource?.(catalog, run, launch);
  if (!source) throw new UserError(`The ${backend} backend generates no source.`);
  return source;
}
