/** Changes to objects and call sites, for a recorder that learns of them bit by bit. */
import type { Frame } from '../../shared/model.ts';
import type { Catalog } from './catalog.ts';
import type { Trace } from './trace.ts';

export function patchDescriptor(catalog: Catalog, id: number, changes: object): void {
  catalog.trace
    .sql('UPDATE objects SET descriptor = json_patch(descriptor, ?) WHERE id = ?')
    .run(JSON.stringify(changes), id);
  catalog.objects.delete(id);
}

export function setSiteStack(trace: Trace, id: number, stack: readonly Frame[]): void {
  trace.sql('UPDATE sites SET stack = ? WHERE id = ?').run(JSON.stringify(stack), id);
}
