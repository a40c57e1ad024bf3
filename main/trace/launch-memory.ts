/** What a launch gives the variables of its lowered kernel, for whatever runs that. */
import { formatBytes } from '../../shared/format.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Grid } from '../../shared/model.ts';
import type { Range } from '../../shared/ranges.ts';
import { viewOf } from '../../shared/scalars.ts';
import type { Memory } from '../ir/lowered/program.ts';
import { paddedSize, runtimeArrayOf } from '../ir/types.ts';
import type { Api } from './api.ts';
import type { Catalog } from './catalog.ts';
import type { Binding, Launch } from './operations.ts';
import { INDIRECT_BYTES } from './uses.ts';

/** Gives part of a buffer, to read or to change in place. */
export type BufferBytes = (buffer: number, range: Range) => Uint8Array;

export interface SkippedGrid {
  readonly grid: Grid;
  readonly by: Api;
}

export function bindingOf(catalog: Catalog, { bindingSet }: Launch, { variable }: Memory): Binding | undefined {
  const slot = variable?.slot;
  return catalog.bindings(bindingSet).find(({ group, binding }) => group === slot?.group && binding === slot.binding);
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

export function immediateBytes({ immediates = [] }: Launch, { type }: Memory): Uint8Array {
  const bytes = new Uint8Array(Math.max(paddedSize(type), ...immediates.map(([offset, part]) => offset + part.length)));
  for (const [offset, part] of immediates) bytes.set(part, offset);
  return bytes;
}

/** Why a launch's buffer cannot hold a variable, if it cannot. */
export function bindingProblem(catalog: Catalog, launch: Launch, memory: Memory): string | undefined {
  const { type, variable } = memory;
  const binding = bindingOf(catalog, launch, memory);
  const array = runtimeArrayOf(type);
  const least = array ? array.offset + array.stride : 'size' in type ? type.size : 0;
  if (!binding?.range) return `no buffer is bound to ${variable?.name}`;
  const { offset, size } = binding.range;
  if (offset % 4 !== 0 || offset + size > catalog.bufferSize(binding.resource))
    return `the range bound to ${variable?.name} is not valid`;
  if (size >= LIMITS.bindingBytes) return `${variable?.name} is bound to ${formatBytes(LIMITS.bindingBytes)} or more`;
  return size < least ? `${variable?.name} needs ${least} bytes, and ${size} are bound` : undefined;
}
