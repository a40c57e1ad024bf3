/** Two slots of one launch that share memory, one of them writable. */
import type { FindingLocation } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import { Lru } from '../../../shared/lru.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, Command, Launch } from '../../trace/operations.ts';
import { overlappingPairs, type SlotPair } from '../../trace/overlap.ts';
import { describeBytes } from '../buffers/fields.ts';
import { declarationLine, slotName } from './kernels.ts';
import type { Example } from './ledger.ts';
import { bypassedValidation, type CheckContext, type FindingSource } from './source.ts';

interface Alias extends SlotPair {
  /** Of every slot that overlaps another in this resource. */
  readonly locations: readonly FindingLocation[];
}

export function describeSlot(slot: Binding): string {
  const access = slot.access === 'read' ? 'read-only' : 'writable';
  return `${slot.name ?? 'an unused slot'} (${slotName(slot)}, ${access})`;
}

export class AliasedBindings implements FindingSource {
  private readonly aliases = new Lru<string, Alias[]>(1024);

  constructor(private readonly context: CheckContext) {}

  visit(command: Command): void {
    const { operation, status, reason, launch, call, site } = command;
    const isBypassed = bypassedValidation(this.context, command);
    // A launch that its API ran is within that API's rules.
    if (operation.kind !== 'launch' || (status !== 'refused' && !isBypassed)) return;
    const { catalog, ledger, explained, apiFindings } = this.context;
    const kernel = catalog.kernel(operation.kernel);
    const isTheReason = apiFindings.isRefusalForSharing?.(reason ?? '');
    // Without reflection, access is a guess.
    if (!isTheReason && !kernel?.reflection) return;

    for (const alias of this.aliases.get(`${operation.kernel} ${operation.bindingSet}`, () => this.find(operation))) {
      if (isTheReason || isBypassed) explained.add(call);
      const { resource: buffer, name: variable } = alias.first;
      const subject = { launch, kernel, buffer, variable, locations: alias.locations };
      const example = (): Example => ({ ...this.describe(alias, launch), sites: [['launched at', site]] });
      ledger.add({ kind: 'aliased-binding', severity: 'error', ...subject, example });
    }
  }

  /** One for each resource. */
  private find({ kernel, bindingSet }: Launch): Alias[] {
    const { catalog } = this.context;
    const pairs = overlappingPairs(catalog, catalog.bindings(bindingSet));
    return pairs.flatMap((pair) => {
      const alike = pairs.filter(({ first }) => first.resource === pair.first.resource);
      if (alike[0] !== pair) return [];
      const slots = alike.flatMap(({ first, second }) => [first, second]);
      return { ...pair, locations: slots.flatMap((slot) => declarationLine(catalog.kernel(kernel), slot)) };
    });
  }

  private describe({ first, second, shared }: Alias, launch: number | null): Example {
    const name = nameOf(objectRef(this.context.catalog.trace, first.resource));
    const what = shared ? `${describeBytes(shared)} of ${name}` : `the same texels of ${name}`;
    const fix = shared ? 'Bind it once and use bitcast for the other type' : 'Bind it once';
    const message =
      `Launch ${launch} binds ${what} as both ${describeSlot(first)} and ${describeSlot(second)}. ` +
      'Vulkan allows that, Direct3D 11 nulls one of the slots, and WebGPU drops the whole command buffer. ' +
      `${fix}, or give each slot a ${shared ? 'buffer' : 'texture'} of its own.`;
    const slot = { group: first.group, binding: first.binding };
    return { message, element: shared && { ...shared, buffer: first.resource, slot } };
  }
}
