/** Kernels as the checks read them. */
import type { FindingLocation, Slot } from '../../../shared/findings.ts';
import { findAccesses, isFollowed, type KernelAccesses } from '../../ir/static/accesses.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import type { Kernel, Variable } from '../../ir/ir.ts';
import { locateOrigin, originAt } from '../../ir/origins.ts';
import type { Span } from '../../ir/source.ts';
import { declarationAt, type Catalog, type KernelSource } from '../../trace/catalog.ts';

/** What a kernel does with one slot. */
export interface SlotUse extends KernelAccesses {
  /** The first, where the slot has several that are views of the same bytes. */
  readonly variable: Variable;
  readonly hasOtherViews: boolean;
}

export class CompiledKernel {
  private readonly slots = new Map<string, SlotUse>();

  constructor(readonly ir: Kernel) {
    const { accesses, consumptions } = findAccesses(ir);
    for (const variable of ir.globals) {
      if (!variable.slot || !isFollowed(ir, variable.slot)) continue;
      const other = this.useOf(variable.slot);
      const isOwn = (part: { variable: Variable }): boolean => part.variable === variable;
      this.slots.set(slotName(variable.slot), {
        variable: other?.variable ?? variable,
        hasOtherViews: !!other,
        accesses: [...(other?.accesses ?? []), ...accesses.filter(isOwn)],
        consumptions: [...(other?.consumptions ?? []), ...consumptions.filter(isOwn)],
      });
    }
  }

  useOf(slot: Slot): SlotUse | undefined {
    return this.slots.get(slotName(slot));
  }

  locate(spans: readonly Span[]): FindingLocation[] {
    return [...new Set(spans.map(({ start }) => start))].map((start) => locateOrigin(this.ir.source, start));
  }
}

export function slotName({ group, binding }: Slot): string {
  return `@group(${group}) @binding(${binding})`;
}

/** Needs only reflection, so it works on kernels that do not compile here. */
export function declarationLine(kernel: KernelSource | null, slot: Slot): FindingLocation[] {
  const declared = declarationAt(kernel, slot);
  return kernel && declared ? [originAt(kernel, declared.line)] : [];
}

export class CompiledKernels {
  private readonly known = new WeakMap<Kernel, CompiledKernel | ShaderError>();

  constructor(private readonly catalog: Catalog) {}

  /** The kernel, or why the front end cannot read it. */
  attempt(id: number): CompiledKernel | ShaderError {
    const ir = this.catalog.typedKernel(id);
    if (ir instanceof ShaderError) return ir;
    const kernel = this.known.get(ir) ?? orShaderError(() => new CompiledKernel(ir));
    this.known.set(ir, kernel);
    return kernel;
  }

  get(id: number): CompiledKernel | null {
    const kernel = this.attempt(id);
    return kernel instanceof CompiledKernel ? kernel : null;
  }
}
