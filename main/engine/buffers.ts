import type { BufferView, Diff } from '../../shared/api.ts';
import { runtimeArray, scalarType, type DataType, type Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { layoutType } from '../../shared/layout.ts';
import type { BufferRow } from '../../shared/model.ts';
import { intersect, type Range } from '../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../shared/scalars.ts';
import { BUFFER_USAGE } from '../../shared/webgpu-flags.ts';
import type { BufferDiff } from '../analysis/buffer-diff.ts';
import { declarationAt, type Catalog } from '../analysis/catalog.ts';
import { scalarsIn } from '../analysis/compare/values.ts';
import { bufferAt, shifted } from '../analysis/moments.ts';
import { declaredRows, hexRows, typedRows, type Rows } from '../analysis/rows.ts';
import { firstLaunchBinding, getCommand, getLaunch } from '../trace/commands.ts';
import { END_OF_RUN, lastWrite } from '../trace/contents.ts';
import { getLayouts } from '../trace/layouts.ts';
import { findSite, getBuffer, type GpuBuffer } from '../trace/objects.ts';
import type { Trace } from '../trace/trace.ts';

export function bufferRow(trace: Trace, { id, label, descriptor: { size, usage }, site }: GpuBuffer): BufferRow {
  const flags = Object.entries(BUFFER_USAGE).flatMap(([name, flag]) => (usage & flag ? [name] : []));
  return { id, label, size, usage: flags, site: findSite(trace, site) };
}

function rowsOfView(catalog: Catalog, run: number, view: BufferView, range: Range): Rows {
  if (view.as === 'layout') return declaredRows(layoutType(view.layout), range);
  if (view.as === 'hex') return hexRows(range.size);
  if (view.as === 'scalar') return typedRows(runtimeArray(scalarType(view.scalar)), range.size);
  const { operation } = getLaunch(catalog.trace, run, view.launch);
  const type = declarationAt(catalog.kernel(operation.kernel), view)?.type;
  if (!type)
    throw new UserError(`Launch ${view.launch} gives no type to group ${view.group}, binding ${view.binding}.`);
  return typedRows(type, range.size);
}

/** `other` has the right side. */
export function openDiff(catalog: Catalog, other: Catalog, request: Diff): BufferDiff {
  const { trace } = catalog;
  const { id, descriptor } = getBuffer(trace, request.buffer);
  // A refused launch may bind more than its buffer has.
  const range = intersect(request, { offset: 0, size: descriptor.size }) ?? { offset: 0, size: 0 };
  const rows = rowsOfView(catalog, request.left.run, request.view, range);
  const { buffer, offset } = request.other ?? request;
  const right = shifted(bufferAt(other.trace, buffer, request.right), offset - request.offset);
  return { range, rows, left: bufferAt(trace, id, request.left), right };
}

/** What a buffer's values most likely are: by the first kernel to bind it, or else by where its bytes came from. */
export function likelyScalar(catalog: Catalog, run: number, buffer: number, position = END_OF_RUN): Scalar {
  const { trace } = catalog;
  const bound = firstLaunchBinding(trace, run, buffer);
  const type = bound && declarationAt(catalog.kernel(bound.kernel), bound)?.type;
  const [only, ...others] = new Set(type ? scalarsIn(type) : []);
  if (only) return others.length === 0 ? only : 'u32';

  const whole = { offset: 0, size: catalog.bufferSize(buffer) };
  let write = lastWrite(trace, run, buffer, whole, position);
  while (write?.kind === 'seen') write = lastWrite(trace, run, buffer, whole, write.position);
  if (write?.source) return likelyScalar(catalog, run, write.source, write.position);
  const operation = write && getCommand(trace, run, write.position).operation;
  return (operation?.kind === 'upload' && ARRAY_SCALARS[operation.arrayType ?? '']) || 'u32';
}

/** Its declared layout; or the type of the first kernel to bind it, if that is from its start; or its likely scalar. */
export function likelyType(catalog: Catalog, run: number, buffer: number): DataType {
  const layouts = getLayouts(catalog.trace);
  const name = [`#${buffer}`, catalog.object(buffer)?.label ?? ''].find((key) => Object.hasOwn(layouts, key));
  const layout = name === undefined ? undefined : layouts[name];
  const bound = firstLaunchBinding(catalog.trace, run, buffer);
  const type = layout
    ? layoutType(layout)
    : bound?.offset === 0 && declarationAt(catalog.kernel(bound.kernel), bound)?.type;
  return type || runtimeArray(scalarType(likelyScalar(catalog, run, buffer)));
}
