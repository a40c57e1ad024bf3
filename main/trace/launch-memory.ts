/** What a launch gives the variables of its lowered kernel, for whatever runs that. */
import { formatBytes } from '../../shared/format.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Grid } from '../../shared/model.ts';
import type { Range } from '../../shared/ranges.ts';
import { viewOf } from '../../shared/scalars.ts';
import { ADDRESS_GROUP } from '../ir/ir.ts';
import { lowerKernel } from '../ir/lowered/lower.ts';
import type { Memory, Program } from '../ir/lowered/program.ts';
import { isFollowed } from '../ir/static/accesses.ts';
import { paddedSize, runtimeArrayOf } from '../ir/types.ts';
import type { Api } from './api.ts';
import type { Catalog } from './catalog.ts';
import type { Binding, Command, Launch } from './operations.ts';
import { INDIRECT_BYTES } from './uses.ts';

/** Gives part of a buffer, to read or to change in place. */
export type BufferBytes = (buffer: number, range: Range) => Uint8Array;

export interface SkippedGrid {
  readonly grid: Grid;
  readonly by: Api;
}

export function bindingOf(catalog: Catalog, { bindingSet }: Launch, { variable }: Memory): Binding | undefined {
  const slot = variable?.slot;
  const isAtSlot = ({ group, binding, element }: Binding): boolean =>
    group === slot?.group && binding === slot.binding && element === (slot.element ?? 0);
  return slot ? catalog.bindings(bindingSet).find(isAtSlot) : undefined;
}

/**
 * The program with a memory for each element of its arrays of descriptors that the launch binds, and for each buffer that
 * its addresses may lead to.
 *
 * @throws UnsupportedError
 */
export function programFor(catalog: Catalog, { bindingSet }: Launch, program: Program): Program {
  const { kernel, usesAddresses } = program;
  if (!usesAddresses && kernel.globals.every(({ count }) => count === undefined)) return program;
  const descriptors = catalog
    .bindings(bindingSet)
    .filter((binding) => !isFollowed(kernel, binding))
    .map(({ group, binding, element, resource }) => {
      const name = group === ADDRESS_GROUP ? catalog.object(resource)?.label || null : null;
      return { group, binding, element, name };
    });
  return lowerKernel(kernel, descriptors);
}

export function canPrint(catalog: Catalog, { operation, status }: Command): boolean {
  return status === 'ran' && operation.kind === 'launch' && !!catalog.kernel(operation.kernel)?.reflection?.prints;
}

function askedGrid({ grid, indirect }: Launch, bytesOf: BufferBytes): Grid {
  if (!indirect) return grid ?? [0, 0, 0];
  const view = viewOf(bytesOf(indirect.buffer, { offset: indirect.offset, size: INDIRECT_BYTES }));
  return [0, 4, 8].map((offset) => view.getUint32(offset, true)) as unknown as Grid;
}

/** An API may skip an indirect launch that asks for too many workgroups. */
export function gridOf({ api }: Catalog, launch: Launch, bytesOf: BufferBytes): { grid: Grid; skipped?: SkippedGrid } {
  const grid = askedGrid(launch, bytesOf);
  const isSkipped = launch.indirect && grid.some((count) => count > api.mostIndirectWorkgroups);
  return isSkipped ? { grid: [0, 0, 0], skipped: { grid, by: api } } : { grid };
}

export function immediateBytes({ immediates = [] }: Launch, { type }: Pick<Memory, 'type'>): Uint8Array {
  const bytes = new Uint8Array(Math.max(paddedSize(type), ...immediates.map(([offset, part]) => offset + part.length)));
  for (const [offset, part] of immediates) bytes.set(part, offset);
  return bytes;
}

/** What a binding has to hold: all of the variable, with so many elements of a runtime-sized array. */
export function leastBytes({ type }: Memory, elements: number): number {
  const array = runtimeArrayOf(type);
  return array ? array.offset + elements * array.stride : 'size' in type ? type.size : 0;
}

/** Why a launch's buffer cannot be a variable's, if it cannot. */
export function bindingProblem(catalog: Catalog, launch: Launch, memory: Memory, least: number): string | undefined {
  const { variable } = memory;
  const binding = bindingOf(catalog, launch, memory);
  if (!binding?.range) return `no buffer is bound to ${variable?.name}`;
  const { offset, size } = binding.range;
  if (offset % 4 !== 0 || offset + size > catalog.bufferSize(binding.resource))
    return `the range bound to ${variable?.name} is not valid`;
  if (size >= LIMITS.bindingBytes) return `${variable?.name} is bound to ${formatBytes(LIMITS.bindingBytes)} or more`;
  return size < least ? `${variable?.name} needs ${least} bytes, and ${size} are bound` : undefined;
}
