/** The layouts that the user declared for packed buffers. */
import { UserError } from '../../shared/errors.ts';
import { declaration, type Declaration, type Layouts } from '../../shared/layout.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';

export function getLayouts(trace: Trace): Layouts {
  const rows = trace
    .sql<{ buffer: string; layout: string | null }>(
      'SELECT buffer, iif(json_valid(layout), layout, NULL) AS layout FROM layouts ORDER BY buffer',
    )
    .all();
  return Object.fromEntries(
    rows.map(({ buffer, layout }) => {
      const parsed = declaration.safeParse(parseStored(layout ?? 'null'));
      if (!parsed.success) throw new UserError(`${trace.path} is damaged: the layout of "${buffer}" is not valid.`);
      return [buffer, parsed.data];
    }),
  );
}

/** A null layout removes the buffer's. */
export function setLayouts(trace: Trace, layouts: Readonly<Record<string, Declaration | null>>): void {
  trace.write(() => {
    for (const [buffer, layout] of Object.entries(layouts)) {
      if (layout) trace.sql('INSERT OR REPLACE INTO layouts VALUES (?, ?)').run(buffer, JSON.stringify(layout));
      else trace.sql('DELETE FROM layouts WHERE buffer = ?').run(buffer);
    }
  });
}
