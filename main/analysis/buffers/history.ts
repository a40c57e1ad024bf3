/** Every command that changed one element of a buffer. */
import type { ParsedRequest } from '../../../shared/api.ts';
import type { HistoryEntry, HistoryPage } from '../../../shared/comparison.ts';
import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import { formatByte, formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import { getCommand } from '../../trace/commands.ts';
import { writersFrom, type Contents } from '../../trace/contents.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandRef } from '../../trace/describe.ts';
import { bufferAt } from './moments.ts';

/** Each costs a chunk, and most may have left this element alone. */
const WRITERS_A_PAGE = 1000;

export function historyOf(catalog: Catalog, request: ParsedRequest<'getHistory'>): HistoryPage {
  const { trace } = catalog;
  const { run, buffer, offset, scalar, components, from } = request;
  const width = scalar === 'hex' ? 1 : SCALAR_SIZES[scalar];
  const range = { offset, size: width * components };
  const before = (position: number): Contents => bufferAt(trace, buffer, { run, at: 'position', position }).read(range);
  const texts = ({ bytes, missing }: Contents): HistoryEntry['value'] =>
    Array.from({ length: components }, (_, i) => {
      if (missing.length > 0) return null;
      if (scalar === 'hex') return formatByte(bytes[i] ?? 0);
      return formatScalar(READ_SCALAR[scalar](viewOf(bytes), i * width), scalar);
    });

  const writers = writersFrom(trace, run, buffer, range, from, WRITERS_A_PAGE + 1);
  const entries: HistoryEntry[] = [];
  let previous = before(from);
  for (const position of writers.slice(0, WRITERS_A_PAGE)) {
    const current = before(position + 1);
    const isKnown = previous.missing.length + current.missing.length === 0;
    if (!isKnown || Buffer.compare(previous.bytes, current.bytes) !== 0) {
      entries.push({ command: commandRef(catalog, getCommand(trace, run, position)), value: texts(current) });
    }
    previous = current;
  }
  return { entries, next: writers[WRITERS_A_PAGE] ?? null };
}
