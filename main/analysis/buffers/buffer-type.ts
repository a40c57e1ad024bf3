/** What a buffer's bytes are at one moment. Programs pool their buffers, so a buffer has no one type. */
import type { BufferType, BufferView } from '../../../shared/api.ts';
import { runtimeArray, scalarType, type DataType, type Scalar, scalarsIn } from '../../../shared/data-type.ts';
import { UserError } from '../../../shared/errors.ts';
import { layoutType } from '../../../shared/layout.ts';
import type { Moment } from '../../../shared/model.ts';
import type { Range } from '../../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../../shared/scalars.ts';
import { findLaunchUsing, getCommand, getLaunch } from '../../trace/commands.ts';
import { END_OF_RUN, lastWrite, writersFrom } from '../../trace/contents.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { meaningOf, programTypeOf } from '../../trace/program-types.ts';
import { positionOf } from './moments.ts';

interface TypedBinding {
  readonly view: BufferView;
  readonly variable: string | null;
  readonly type: DataType;
  readonly range: Range;
}

export function typeOfView(catalog: Catalog, run: number, view: BufferView): DataType {
  if (view.as === 'layout') return layoutType(view.layout);
  if (view.as === 'program') {
    const program = programTypeOf(catalog, view.buffer);
    if (program) return program.type;
    throw new UserError(`The program gives no type to buffer #${view.buffer}.`);
  }
  if (view.as !== 'binding') return runtimeArray(scalarType(view.as === 'hex' ? 'u8' : view.scalar));
  const { operation } = getLaunch(catalog.trace, run, view.launch);
  const bound = catalog
    .bindings(operation.bindingSet)
    .find(({ group, binding }) => group === view.group && binding === view.binding);
  const type = bound && meaningOf(catalog, operation.kernel, bound).type;
  if (type) return type;
  throw new UserError(`Launch ${view.launch} gives no type to group ${view.group}, binding ${view.binding}.`);
}

function bindingsIn(catalog: Catalog, run: number, launch: number | undefined, buffer: number): TypedBinding[] {
  if (launch === undefined) return [];
  const { kernel, bindingSet } = getLaunch(catalog.trace, run, launch).operation;
  return catalog.bindings(bindingSet).flatMap((bound): TypedBinding[] => {
    const { resource, range, group, binding } = bound;
    if (resource !== buffer) return [];
    const { name, type } = meaningOf(catalog, kernel, bound);
    return type && range ? [{ view: { as: 'binding', launch, group, binding }, variable: name, type, range }] : [];
  });
}

function flat(scalar: Scalar): BufferType {
  return { name: `array<${scalar}>`, variable: null, scalar, view: { as: 'scalar', scalar } };
}

/** A kernel's type fits the buffer only if it starts where the buffer does. Otherwise a lone scalar type still does. */
function typeFrom(bindings: readonly TypedBinding[], isInPlace: boolean): BufferType | null {
  const [only = null, ...others] = new Set(bindings.flatMap(({ type }) => scalarsIn(type)));
  const scalar = others.length === 0 ? only : null;
  const first = bindings.find(({ range }) => range.offset === 0);
  if (first && isInPlace && bindings.every(({ type }) => type.name === first.type.name))
    return { name: first.type.name, variable: first.variable, scalar, view: first.view };
  return scalar && flat(scalar);
}

/**
 * The program's own type, if it has one. Else beside a launch that binds the buffer, its kernel's. Elsewhere, that of the kernel that wrote these contents or
 * first reads them, or else of what they were copied or uploaded from. Null when the trace does not say.
 */
export function typeAt(catalog: Catalog, asked: number, moment: Moment): BufferType | null {
  const { trace } = catalog;
  const { run } = moment;
  const program = programTypeOf(catalog, asked);
  if (program) {
    const whole = { offset: 0, size: catalog.bufferSize(asked) };
    const view = { as: 'program', buffer: asked } as const;
    return typeFrom([{ view, variable: program.name, type: program.type, range: whole }], true);
  }
  const own = bindingsIn(catalog, run, 'launch' in moment ? moment.launch : undefined, asked);
  if (own.length > 0) return typeFrom(own, true);

  // A chain of copies comes back to the same buffers ever earlier, so the last answer for each mostly holds.
  const lastLaunches = new Map<number, number | undefined>();
  const lastLaunchUsing = (buffer: number, end: number): number | undefined => {
    const known = lastLaunches.get(buffer);
    const holds = known === undefined ? lastLaunches.has(buffer) : getLaunch(trace, run, known).position <= end;
    if (!holds) lastLaunches.set(buffer, findLaunchUsing(trace, run, buffer, 'last', 0, end));
    return lastLaunches.get(buffer);
  };

  for (let [buffer, position, isInPlace] = [asked, positionOf(trace, moment), true]; ;) {
    const typeOf = (bindings: readonly TypedBinding[]): BufferType | null => {
      const type = typeFrom(bindings, isInPlace);
      return type && buffer !== asked ? { ...type, variable: null } : type;
    };
    const usedIn = (launch: number | undefined): TypedBinding[] => bindingsIn(catalog, run, launch, buffer);
    const whole = { offset: 0, size: catalog.bufferSize(buffer) };
    let write = lastWrite(trace, run, buffer, whole, position);
    while (write?.kind === 'seen') write = lastWrite(trace, run, buffer, whole, write.position);
    const [replacedAt = END_OF_RUN] = writersFrom(trace, run, buffer, whole, position, 1);
    const current = usedIn(findLaunchUsing(trace, run, buffer, 'first', write?.position ?? 0, replacedAt));
    if (current.length > 0 || !write) return typeOf(current);

    // A patch leaves the rest as the last kernel had it.
    const earlier = usedIn(lastLaunchUsing(buffer, write.position));
    const { size } = write;
    if (earlier.some(({ range }) => range.size > size)) return typeOf(earlier);
    if (write.source === null) {
      const { operation } = getCommand(trace, run, write.position);
      const scalar = operation.kind === 'upload' ? ARRAY_SCALARS[operation.arrayType ?? ''] : undefined;
      const isNew = scalar && !earlier.some(({ type }) => scalar === 'u8' || scalarsIn(type).includes(scalar));
      return isNew ? flat(scalar) : typeOf(earlier);
    }
    [buffer, position] = [write.source, write.position];
    isInPlace &&= write.offset === write.sourceOffset;
  }
}
