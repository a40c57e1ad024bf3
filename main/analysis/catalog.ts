import { Lru } from '../../shared/lru.ts';
import type { Json } from '../../shared/json.ts';
import { findKernel, findObject, getBindingSet, type GpuObject, type Kernel } from '../trace/objects.ts';
import type { Binding, Operation, Use } from '../trace/operations.ts';
import type { Trace } from '../trace/trace.ts';
import { WgslError } from '../wgsl/error.ts';
import { reflectKernel, type KernelInterface, type KernelResource } from '../wgsl/reflect.ts';
import { usesOf } from './uses.ts';

export interface KernelSource extends Kernel {
  readonly code: string;
  /** Null when the code could not be read, and then `problem` says why. */
  readonly reflection: KernelInterface | null;
  readonly problem: string | null;
}

export function describeKernel(kernel: Kernel, code: string): KernelSource {
  try {
    const reflection = reflectKernel(code, kernel.entryPoint ?? undefined, kernel.overrides);
    return { ...kernel, code, reflection, problem: null };
  } catch (error) {
    if (!(error instanceof WgslError)) throw error;
    return { ...kernel, code, reflection: null, problem: error.message };
  }
}

export function declarationAt(
  kernel: KernelSource | null,
  { group, binding }: Pick<Binding, 'group' | 'binding'>,
): KernelResource | undefined {
  return kernel?.reflection?.resources.find((resource) => resource.group === group && resource.binding === binding);
}

/** A trace's objects, kernels and binding sets, with the ones in use kept in memory. */
export class Catalog {
  readonly objects = new Lru<number, GpuObject | null>(16_384);
  readonly kernels = new Lru<number, KernelSource | null>(1024);
  readonly bindingSets = new Lru<number, readonly Binding[]>(4096);

  constructor(readonly trace: Trace) {}

  object<Descriptor = Json>(id: number): GpuObject<Descriptor> | null {
    return this.objects.get(id, () => findObject(this.trace, id) ?? null) as GpuObject<Descriptor> | null;
  }

  bufferSize(id: number): number {
    return Math.trunc(this.object<{ size?: number }>(id)?.descriptor.size ?? 0);
  }

  code(module: number): string {
    return String(this.object<{ code?: string }>(module)?.descriptor.code ?? '');
  }

  kernel(id: number): KernelSource | null {
    return this.kernels.get(id, () => {
      const kernel = findKernel(this.trace, id);
      return kernel ? describeKernel(kernel, this.code(kernel.module)) : null;
    });
  }

  readonly bindings = (set: number): readonly Binding[] =>
    this.bindingSets.get(set, () => getBindingSet(this.trace, set));

  uses(operation: Operation): readonly Use[] {
    return usesOf(operation, this.bindings);
  }
}
