/** Two slots of one launch that share memory, one of them writable. */
import type { FindingLocation } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import { Lru } from '../../../shared/lru.ts';
import { intersect, type Range } from '../../../shared/ranges.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, Command, Launch } from '../../trace/operations.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { describeBytes } from './fields.ts';
import { declarationLine, slotName } from './kernels.ts';
import type { Example } from './ledger.ts';
import { bypassedValidation, type CheckContext, type FindingSource } from './source.ts';

interface Pair {
  readonly first: Binding;
  readonly second: Binding;
  /** Null for a texture. */
  readonly shared: Range | null;
}

interface Alias extends Pair {
  /** Of every slot that overlaps another in this resource. */
  readonly locations: readonly FindingLocation[];
}

function viewsOverlap(catalog: Catalog, a: Binding, b: Binding): boolean {
  const extents = ({ textureView }: Binding): [mips: Range, layers: Range] => {
    const view = catalog.object<GPUTextureViewDescriptor>(textureView ?? 0)?.descriptor ?? {};
    const layers = view.arrayLayerCount ?? (view.dimension === '2d' ? 1 : Infinity);
    return [
      { offset: view.baseMipLevel ?? 0, size: view.mipLevelCount ?? Infinity },
      { offset: view.baseArrayLayer ?? 0, size: layers },
    ];
  };
  const [[mips, layers], [otherMips, otherLayers]] = [extents(a), extents(b)];
  return intersect(mips, otherMips) !== null && intersect(layers, otherLayers) !== null;
}

function overlappingPairs(catalog: Catalog, bindings: readonly Binding[]): Pair[] {
  return bindings.flatMap((first, i) =>
    bindings.slice(i + 1).flatMap((second): Pair[] => {
      if (first.resource !== second.resource || (first.access === 'read' && second.access === 'read')) return [];
      const shared = first.range && second.range && intersect(first.range, second.range);
      return shared || (!first.range && viewsOverlap(catalog, first, second)) ? [{ first, second, shared }] : [];
    }),
  );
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
