import type { BufferView, Diff } from '../../shared/api.ts';
import { runtimeArray, scalarType, type DataType, type Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import type { BufferRow } from '../../shared/model.ts';
import { intersect } from '../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../shared/scalars.ts';
import { BUFFER_USAGE } from '../../shared/webgpu-flags.ts';
import type { BufferDiff } from '../analysis/buffer-diff.ts';
import { declarationAt, type Catalog } from '../analysis/catalog.ts';
import { bufferAt } from '../analysis/moments.ts';
import { hexRows, typedRows } from '../analysis/rows.ts';
import { firstLaunchBinding, getCommand, getLaunch } from '../trace/commands.ts';
import { END_OF_RUN, lastWrite } from '../trace/contents.ts';
import { findSite, getBuffer, type GpuBuffer } from '../trace/objects.ts';
import type { Trace } from '../trace/trace.ts';

export function bufferRow(trace: Trace, { id, label, descriptor: { size, usage }, site }: GpuBuffer): BufferRow {
  const flags = Object.entries(BUFFER_USAGE).flatMap(([name, flag]) => (usage & flag ? [name] : []));
  return { id, label, size, usage: flags, site: findSite(trace, site) };
}

function typeOfView(catalog: Catalog, run: number, view: BufferView): DataType | null {
  if (view.as !== 'binding') return view.as === 'hex' ? null : runtimeArray(scalarType(view.scalar));
  const { operation } = getLaunch(catalog.trace, run, view.launch);
  const type = declarationAt(catalog.kernel(operation.kernel), view)?.type;
  if (!type)
    throw new UserError(`Launch ${view.launch} gives no type to group ${view.group}, binding ${view.binding}.`);
  return type;
}

export function openDiff(catalog: Catalog, request: Diff): BufferDiff {
  const { trace } = catalog;
  const { id, descriptor } = getBuffer(trace, request.buffer);
  // A refused launch may bind more than its buffer has.
  const range = intersect(request, { offset: 0, size: descriptor.size }) ?? { offset: 0, size: 0 };
  const type = typeOfView(catalog, request.left.run, request.view);
  const rows = type ? typedRows(type, range.size) : hexRows(range.size);
  return { range, rows, left: bufferAt(trace, id, request.left), right: bufferAt(trace, id, request.right) };
}

function scalarsIn(type: DataType): Scalar[] {
  if (type.kind === 'struct') return type.members.flatMap((member) => scalarsIn(member.type));
  return type.kind === 'scalar' ? [type.scalar] : scalarsIn(type.element);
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
