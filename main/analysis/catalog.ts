import { Lru } from '../../shared/lru.ts';
import type { Json } from '../../shared/json.ts';
import { findKernel, findObject, getBindingSet, type GpuObject, type Kernel } from '../trace/objects.ts';
import type { Binding, Operation, Use } from '../trace/operations.ts';
import type { Trace } from '../trace/trace.ts';
import { compileKernel } from '../wgsl/compile.ts';
import { orWgslError, WgslError } from '../wgsl/error.ts';
import type { Kernel as Program } from '../wgsl/ir.ts';
import { reflectKernel, type KernelInterface, type KernelResource } from '../wgsl/reflect.ts';
import { usesOf } from './uses.ts';

export interface KernelSource extends Kernel {
  readonly code: string;
  /** Null when the code could not be read, and then `problem` says why. */
  readonly reflection: KernelInterface | null;
  readonly problem: string | null;
}

export function describeKernel(kernel: Kernel, code: string): KernelSource {
  const found = orWgslError(() => reflectKernel(code, kernel.entryPoint ?? undefined, kernel.overrides));
  if (found instanceof WgslError) return { ...kernel, code, reflection: null, problem: found.message };
  return { ...kernel, code, reflection: found, problem: null };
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
  private readonly programs = new Lru<number, Program | WgslError>(1024);
  /** Some programs make a new pipeline of the same code for every launch. */
  private readonly programsByCode = new Lru<string, Program | WgslError>(256);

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

  /** A kernel's typed IR, or why it has none. */
  program(id: number): Program | WgslError {
    return this.programs.get(id, () => {
      const { code = '', entryPoint, overrides = {} } = this.kernel(id) ?? {};
      return this.programsByCode.get(JSON.stringify([entryPoint, overrides]) + code, () =>
        orWgslError(() => compileKernel(code, entryPoint ?? undefined, overrides)),
      );
    });
  }

  readonly bindings = (set: number): readonly Binding[] =>
    this.bindingSets.get(set, () => getBindingSet(this.trace, set));

  uses(operation: Operation): readonly Use[] {
    return usesOf(operation, this.bindings);
  }
}
