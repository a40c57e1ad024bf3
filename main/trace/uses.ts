import type { Access } from '../../shared/model.ts';
import type { Binding, BufferRange, Operation, Use } from './operations.ts';

/** Three u32 workgroup counts. */
export const INDIRECT_BYTES = 12;

export function bufferUse({ buffer, offset, size }: BufferRange, access: Access): Use {
  return { resource: buffer, range: { offset, size }, access };
}

/** What a command reads and may write. `bindingsOf` gives a launch's binding set. */
export function usesOf(operation: Operation, bindingsOf: (set: number) => readonly Binding[]): readonly Use[] {
  switch (operation.kind) {
    case 'launch': {
      const uses: Use[] = [];
      for (const { kind, resource, range, kernelAccess } of bindingsOf(operation.bindingSet)) {
        if (kernelAccess && kind !== 'sampler') uses.push({ resource, range, access: kernelAccess });
      }
      if (operation.indirect) uses.push(bufferUse({ ...operation.indirect, size: INDIRECT_BYTES }, 'read'));
      return uses;
    }
    case 'copy':
      return [
        bufferUse({ buffer: operation.source, offset: operation.sourceOffset, size: operation.size }, 'read'),
        bufferUse(operation, 'write'),
      ];
    case 'upload':
    case 'clear':
    case 'resolve':
      return [bufferUse(operation, 'write')];
    case 'readback':
      return [bufferUse(operation, 'read')];
    case 'texture':
    case 'render':
      return operation.uses;
    case 'transfer':
    case 'barrier':
    case 'signal':
    case 'await':
    case 'wait':
      return [];
  }
}

/** The buffer ranges among `uses` that may be written. */
export function writtenBuffers(uses: readonly Use[]): BufferRange[] {
  return uses.flatMap(({ resource, range, access }) =>
    range && range.size > 0 && access !== 'read' ? [{ buffer: resource, ...range }] : [],
  );
}
