/** Turns the calls that move bytes, and render passes, into operations. */
import { idOf, refsIn, type Json, type Ref } from '../../../../shared/json.ts';
import type { Access } from '../../../../shared/model.ts';
import { texelCopyReach, wordsCovering } from '../texel-copy.ts';
import { TEXTURE_USAGE } from '../flags.ts';
import { boundResource, type BindGroupDescriptor } from './bindings.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { BufferRange } from '../capture/protocol.ts';
import type { Operation, RecordedCall, RenderPass, TextureTransfer, Use } from '../../../trace/operations.ts';

const QUERY_BYTES = 8;
const { STORAGE_BINDING } = TEXTURE_USAGE;

type TexelSide = GPUTexelCopyBufferLayout & { readonly buffer?: Ref; readonly texture?: Ref };

/** An omitted argument is logged as null. */
export function integer(value: Json | undefined, otherwise = 0): number {
  return value === null || value === undefined ? otherwise : Math.trunc(Number(value));
}

function texelUse(catalog: Catalog, side: TexelSide | null, extent: Json | undefined, access: Access): Use[] {
  if (side?.texture) return [{ resource: idOf(side.texture), range: null, access }];
  if (!side?.buffer) return [];
  const resource = idOf(side.buffer);
  const { offset = 0 } = side;
  const end = offset + texelCopyReach(side, extent as GPUExtent3D);
  return [{ resource, range: wordsCovering(offset, end, catalog.bufferSize(resource)), access }];
}

export function textureTransfer(
  catalog: Catalog,
  name: string,
  args: readonly Json[],
  bytes?: number,
): TextureTransfer {
  const [source, destination] = (name === 'writeTexture' ? [null, args[0]] : args) as (TexelSide | null)[];
  const uses = [
    ...texelUse(catalog, source ?? null, args[2], 'read'),
    ...texelUse(catalog, destination ?? null, args[2], 'write'),
  ];
  return { kind: 'texture', call: [name, args], uses, bytes };
}

/** Undefined for a call on an encoder that is not a command. */
export function transferOf(catalog: Catalog, name: string, args: readonly Json[]): Operation | undefined {
  switch (name) {
    case 'copyBufferToBuffer': {
      // The short form leaves out both offsets.
      const [from, fromOffset, to, toOffset, size] = idOf(args[1]) ? [args[0], 0, args[1], 0, args[2]] : args;
      const [source, sourceOffset] = [idOf(from), integer(fromOffset)];
      const rest = catalog.bufferSize(source) - sourceOffset;
      return {
        kind: 'copy',
        source,
        sourceOffset,
        buffer: idOf(to),
        offset: integer(toOffset),
        size: integer(size, rest),
      };
    }
    case 'clearBuffer': {
      const [buffer, offset] = [idOf(args[0]), integer(args[1])];
      return { kind: 'clear', buffer, offset, size: integer(args[2], catalog.bufferSize(buffer) - offset) };
    }
    case 'resolveQuerySet':
      return { kind: 'resolve', buffer: idOf(args[3]), offset: integer(args[4]), size: integer(args[2]) * QUERY_BYTES };
    case 'copyBufferToTexture':
    case 'copyTextureToBuffer':
    case 'copyTextureToTexture':
      return textureTransfer(catalog, name, args);
    default:
      return undefined;
  }
}

/** Everything that a render pass's calls refer to. A texture that could be written as storage is taken to be. */
function usesOfDrawing(catalog: Catalog, id: number): Use[] {
  const object = catalog.object(id);
  if (object?.kind === 'render-bundle') return refsIn(object.descriptor).flatMap((ref) => usesOfDrawing(catalog, ref));
  if (object?.kind === 'buffer')
    return [{ resource: id, range: { offset: 0, size: catalog.bufferSize(id) }, access: 'read' }];
  if (object?.kind !== 'bind-group') return [];
  return (object.descriptor as unknown as BindGroupDescriptor).entries.flatMap((entry): Use[] => {
    const { resource } = boundResource(catalog, entry.resource);
    const bound = catalog.object<{ usage?: number }>(resource);
    if (bound?.kind !== 'texture') return usesOfDrawing(catalog, resource);
    return [{ resource, range: null, access: (bound.descriptor.usage ?? 0) & STORAGE_BINDING ? 'read-write' : 'read' }];
  });
}

export function renderPass(
  catalog: Catalog,
  descriptor: Json,
  calls: readonly RecordedCall[],
  writes: readonly BufferRange[],
): RenderPass {
  const attachments = refsIn(descriptor)
    .map((id) => boundResource(catalog, { $: id }).resource)
    .filter((id) => catalog.object(id)?.kind === 'texture');
  const written = writes.map(([resource, offset, size]): Use => ({
    resource,
    range: { offset, size },
    access: 'read-write',
  }));
  const uses = [
    ...[...new Set(refsIn(calls))].flatMap((id) => usesOfDrawing(catalog, id)),
    ...attachments.map((resource): Use => ({ resource, range: null, access: 'read-write' })),
  ];
  const last = new Map([...uses, ...written].map((use) => [use.resource, use]));
  const isNew = (use: Use): boolean => last.get(use.resource) === use;
  return { kind: 'render', descriptor, calls, uses: [...uses.filter(isNew), ...written] };
}
