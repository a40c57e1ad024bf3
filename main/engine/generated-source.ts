import type { ParsedRequest } from '../../shared/api.ts';
import { UserError } from '../../shared/errors.ts';
import { requireBackend } from './drivers.ts';
import type { OpenTraces } from './open-traces.ts';

/** What a backend compiles for this launch's kernel. */
export function generatedSource(
  traces: OpenTraces,
  { trace, backend, run, launch }: ParsedRequest<'getGeneratedSource'>,
): Promise<string> {
  return traces.use(trace, (catalog) => {
    const source = requireBackend(catalog.api, backend).generatedSource?.(catalog, run, launch);
    if (!source) throw new UserError(`The ${backend} backend generates no source.`);
    return source;
  });
}
