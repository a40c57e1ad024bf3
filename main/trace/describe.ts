import { formatBytes, nameOf } from '../../shared/format.ts';
import type { CommandRef } from '../../shared/model.ts';
import { findSite, objectRef } from './objects.ts';
import type { Command } from './operations.ts';
import type { Catalog } from './catalog.ts';

export function kernelName(catalog: Catalog, kernel: number): string {
  return catalog.kernel(kernel)?.name ?? 'no kernel';
}

export function describeCommand(
  catalog: Catalog,
  { operation, launch }: Pick<Command, 'operation' | 'launch'>,
): string {
  const name = (id: number): string => nameOf(objectRef(catalog.trace, id));
  switch (operation.kind) {
    case 'launch':
      return `launch ${launch} (${kernelName(catalog, operation.kernel)})`;
    case 'upload':
      return `upload to ${name(operation.buffer)}`;
    case 'copy':
      return `copy from ${name(operation.source)} to ${name(operation.buffer)}`;
    case 'clear':
      return `clear of ${name(operation.buffer)}`;
    case 'resolve':
      return `query resolve into ${name(operation.buffer)}`;
    case 'readback':
      return `readback of ${name(operation.buffer)}`;
    case 'transfer':
      return `${operation.label}, ${formatBytes(operation.size)}`;
    case 'texture':
      return operation.call[0];
    case 'render':
      return 'render pass';
    case 'signal':
      return `signal of ${name(operation.object)}`;
    case 'await':
      return `wait for ${name(operation.object)}`;
    case 'barrier':
    case 'wait':
      return operation.kind;
  }
}

/** Only a launch has a number to go by. */
export function describeEarlier(catalog: Catalog, command: Command): string {
  return `${command.launch === null ? 'an earlier ' : ''}${describeCommand(catalog, command)}`;
}

export function commandRef(catalog: Catalog, command: Command): CommandRef {
  const { position, launch, site } = command;
  return { position, launch, description: describeCommand(catalog, command), site: findSite(catalog.trace, site) };
}
