/** The buffers and textures of a trace on the CPU, and a launch's view of them. */
import { formatBytes, nameOf } from '../../shared/format.ts';
import { idOf, type Json } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Grid } from '../../shared/model.ts';
import { endOf, type Range } from '../../shared/ranges.ts';
import { viewOf } from '../../shared/scalars.ts';
import { extentOf } from '../../shared/texel-copy.ts';
import type { Catalog } from '../trace/catalog.ts';
import { INDIRECT_BYTES } from '../trace/uses.ts';
import { objectRef } from '../trace/objects.ts';
import type { Binding, Launch, TextureTransfer } from '../trace/operations.ts';
import type { Memory, Program } from '../ir/lowered/program.ts';
import { paddedSize, runtimeArrayOf } from '../ir/types.ts';
import { KernelFault, type LaunchSetup } from './launch-run.ts';
import { overlapping } from './regions.ts';
import { texelFormat } from './texel-formats.ts';
import { copyRows, Texture, TextureView, type Rows } from './texture.ts';

/** WebGPU skips an indirect launch with more workgroups than this along an axis. */
export const MOST_WORKGROUPS = 65_535;

/** Gives part of a buffer, to read or to change in place. */
export type BufferBytes = (buffer: number, range: Range) => Uint8Array;

type TexelSide = GPUTexelCopyBufferLayout &
  Omit<GPUTexelCopyTextureInfo, 'texture'> & { texture?: Json; buffer?: Json };

export function bindingOf(catalog: Catalog, { bindingSet }: Launch, { variable }: Memory): Binding | undefined {
  const slot = variable?.slot;
  return catalog.bindings(bindingSet).find(({ group, binding }) => group === slot?.group && binding === slot.binding);
}

function askedGrid({ grid, indirect }: Launch, bytesOf: BufferBytes): Grid {
  if (!indirect) return grid ?? [0, 0, 0];
  const view = viewOf(bytesOf(indirect.buffer, { offset: indirect.offset, size: INDIRECT_BYTES }));
  return [0, 4, 8].map((offset) => view.getUint32(offset, true)) as unknown as Grid;
}

/** WebGPU skips an indirect launch that asks for too many workgroups, and raises no error. */
export function gridOf(launch: Launch, bytesOf: BufferBytes): Pick<LaunchSetup, 'grid' | 'skippedGrid'> {
  const grid = askedGrid(launch, bytesOf);
  const isSkipped = launch.indirect && grid.some((count) => count > MOST_WORKGROUPS);
  return isSkipped ? { grid: [0, 0, 0], skippedGrid: grid } : { grid };
}

export function immediateBytes({ immediates = [] }: Launch, { type }: Memory): Uint8Array {
  const bytes = new Uint8Array(Math.max(paddedSize(type), ...immediates.map(([offset, part]) => offset + part.length)));
  for (const [offset, part] of immediates) bytes.set(part, offset);
  return bytes;
}

/** Why a launch's buffer cannot hold a variable, if it cannot. WebGPU refuses such a launch. */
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

export class Resources {
  readonly textures = new Map<number, Texture>();

  constructor(private readonly catalog: Catalog) {}

  texture(id: number): Texture {
    let texture = this.textures.get(id);
    if (texture) return texture;
    const descriptor = this.catalog.object<GPUTextureDescriptor>(id)?.descriptor;
    const format = texelFormat(descriptor?.format ?? '');
    if (!descriptor || !format || (descriptor.sampleCount ?? 1) > 1) {
      const kind = format ? 'is multisampled' : `has the format ${descriptor?.format}`;
      throw new KernelFault(`texture ${nameOf(objectRef(this.catalog.trace, id))} ${kind}, which is not supported`);
    }
    this.textures.set(id, (texture = new Texture(descriptor, format)));
    return texture;
  }

  /** `data` comes with a `writeTexture`. */
  transfer({ call: [name, args] }: TextureTransfer, data: Uint8Array | null, bytesOf: BufferBytes): void {
    const sides = (name === 'writeTexture' ? [args[2], args[0]] : args.slice(0, 2)) as unknown as TexelSide[];
    const [width, height, depth] = extentOf(args.at(-1) as unknown as GPUExtent3D);
    const rowBytes = width * this.texture(idOf(sides[0]?.texture ?? sides[1]?.texture)).format.bytes;
    const [from, to] = sides.map((side): Rows => {
      if (side.texture) return this.texture(idOf(side.texture)).rows(side);
      const id = idOf(side.buffer);
      const bytes = id ? bytesOf(id, { offset: 0, size: this.catalog.bufferSize(id) }) : (data ?? new Uint8Array());
      return {
        bytes,
        offset: side.offset ?? 0,
        bytesPerRow: side.bytesPerRow ?? rowBytes,
        rowsPerImage: side.rowsPerImage ?? height,
      };
    });
    copyRows(from as Rows, to as Rows, rowBytes, height, depth);
  }

  setUp(program: Program, launch: Launch, bytesOf: BufferBytes): LaunchSetup {
    const { catalog } = this;
    const bound = new Map<number, Uint8Array | TextureView>();
    const buffers = new Map<number, (Range & { id: number })[]>();
    for (const memory of program.memories) {
      const { id, space, type } = memory;
      const binding = bindingOf(catalog, launch, memory);
      if (space === 'immediate') bound.set(id, immediateBytes(launch, memory));
      else if (type.kind === 'texture') {
        const view = catalog.object<GPUTextureViewDescriptor>(binding?.textureView ?? 0)?.descriptor ?? {};
        bound.set(id, new TextureView(this.texture(binding?.resource ?? 0), view));
      } else if (space === 'storage' || space === 'uniform') {
        const problem = bindingProblem(catalog, launch, memory);
        if (problem || !binding?.range) throw new KernelFault(problem);
        buffers.set(binding.resource, [...(buffers.get(binding.resource) ?? []), { ...binding.range, id }]);
      }
    }
    for (const [buffer, ranges] of buffers) {
      for (const { offset: start, size, items } of overlapping(ranges)) {
        const bytes = bytesOf(buffer, { offset: start, size });
        for (const item of items) bound.set(item.id, bytes.subarray(item.offset - start, endOf(item) - start));
      }
    }
    return { program, ...gridOf(launch, bytesOf), bound };
  }
}
