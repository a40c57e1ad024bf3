/** The buffers and textures of a trace on the CPU, and a launch's view of them. */
import { nameOf } from '../../shared/format.ts';
import { endOf, type Range } from '../../shared/ranges.ts';
import type { Catalog } from '../trace/catalog.ts';
import {
  bindingOf,
  bindingProblem,
  gridOf,
  immediateBytes,
  leastBytes,
  programFor,
  type BufferBytes,
} from '../trace/launch-memory.ts';
import { objectRef, type GpuBuffer } from '../trace/objects.ts';
import type { Launch, TextureTransfer } from '../trace/operations.ts';
import { orShaderError, ShaderError } from '../ir/error.ts';
import { ADDRESS_GROUP } from '../ir/ir.ts';
import type { Memory, Program } from '../ir/lowered/program.ts';
import { boundView, type SamplerDescriptor, type TextureDescriptor } from '../trace/textures.ts';
import type { AddressedBuffer } from './addresses.ts';
import { KernelFault, type LaunchSetup } from './launch-run.ts';
import { overlapping } from './regions.ts';
import { samplingsOf } from './sampling.ts';
import { texelFormat } from './texel-formats.ts';
import { copyRows, Texture, TextureView, type Rows } from './texture.ts';

export class Resources {
  readonly textures = new Map<number, Texture>();

  constructor(private readonly catalog: Catalog) {}

  texture(id: number): Texture {
    let texture = this.textures.get(id);
    if (texture) return texture;
    const descriptor = this.catalog.object<TextureDescriptor>(id)?.descriptor;
    const format = texelFormat(descriptor?.format ?? '');
    if (!descriptor || !format || (descriptor.sampleCount ?? 1) > 1) {
      const kind = format ? 'is multisampled' : `has the format ${descriptor?.format}`;
      throw new KernelFault(`texture ${nameOf(objectRef(this.catalog.trace, id))} ${kind}, which is not supported`);
    }
    this.textures.set(id, (texture = new Texture(descriptor, format)));
    return texture;
  }

  /** `data` is what came with it from the host. */
  transfer(operation: TextureTransfer, data: Uint8Array | null, bytesOf: BufferBytes): void {
    const copies = this.catalog.api.texelCopies(operation);
    if (!copies) throw new KernelFault(`${operation.call[0]} is not supported`);
    for (const { source, destination, size } of copies) {
      const [width, height, depth] = size;
      const sides = [source, destination];
      const rowBytes = width * this.texture(sides.find((side) => 'texture' in side)?.texture ?? 0).format.bytes;
      const [from, to] = sides.map((side): Rows => {
        if ('texture' in side) return this.texture(side.texture).rows(side);
        const { buffer, offset = 0, bytesPerRow = rowBytes, rowsPerImage = height } = side;
        const bytes = buffer === null ? data : bytesOf(buffer, { offset: 0, size: this.catalog.bufferSize(buffer) });
        return { bytes: bytes ?? new Uint8Array(), offset, bytesPerRow, rowsPerImage };
      });
      copyRows(from as Rows, to as Rows, rowBytes, height, depth);
    }
  }

  /** The setup's program is the one to go by: see `programFor`. */
  setUp(lowered: Program, launch: Launch, bytesOf: BufferBytes): LaunchSetup {
    const { catalog } = this;
    const program = orShaderError(() => programFor(catalog, launch, lowered));
    if (program instanceof ShaderError) throw new KernelFault(program.message);
    const isChecked = program.kernel.rules.outOfBounds === 'contained';
    const addressed: AddressedBuffer[] = [];
    const bound = new Map<number, Uint8Array | TextureView>();
    const samplers = new Map<number, SamplerDescriptor>();
    const buffers = new Map<number, (Range & { id: number })[]>();
    for (const memory of program.memories) {
      const { id, space, type } = memory;
      const binding = bindingOf(catalog, launch, memory);
      if (space === 'immediate') bound.set(id, immediateBytes(launch, memory));
      else if (type.kind === 'texture') {
        bound.set(id, new TextureView(this.texture(binding?.resource ?? 0), boundView(catalog, binding)));
      } else if (space === 'storage' || space === 'uniform') {
        const problem = bindingProblem(catalog, launch, memory, isChecked ? leastBytes(memory, 1) : 0);
        if (problem || !binding?.range) throw new KernelFault(problem);
        buffers.set(binding.resource, [...(buffers.get(binding.resource) ?? []), { ...binding.range, id }]);
        if (binding.group === ADDRESS_GROUP)
          addressed.push({
            memory,
            start: this.addressOf(binding.resource) + BigInt(binding.range.offset),
            size: binding.range.size,
          });
      }
    }
    for (const { sampler } of samplingsOf(program).values()) samplers.set(sampler.id, this.sampler(launch, sampler));
    for (const [buffer, ranges] of buffers) {
      for (const { offset: start, size, items } of overlapping(ranges)) {
        const bytes = bytesOf(buffer, { offset: start, size });
        for (const item of items) bound.set(item.id, bytes.subarray(item.offset - start, endOf(item) - start));
      }
    }
    return { program, ...gridOf(catalog, launch, bytesOf), samplers, bound, addressed };
  }

  private sampler(launch: Launch, memory: Memory): SamplerDescriptor {
    const { catalog } = this;
    const binding = bindingOf(catalog, launch, memory);
    const own = binding && catalog.api.samplerAt?.(catalog, launch, binding);
    if (typeof own === 'string') throw new KernelFault(`the sampler of ${memory.variable?.name} ${own}`);
    return own ?? catalog.object<SamplerDescriptor>(binding?.resource ?? 0)?.descriptor ?? {};
  }

  private addressOf(buffer: number): bigint {
    const address = this.catalog.object<GpuBuffer['descriptor']>(buffer)?.descriptor.address;
    if (/^\d+$/.test(address ?? '')) return BigInt(address as string);
    throw new KernelFault(`the address of ${nameOf(objectRef(this.catalog.trace, buffer))} is not in the trace`);
  }
}
