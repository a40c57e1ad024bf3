import { Lru } from '../../shared/lru.ts';
import type { Json } from '../../shared/json.ts';
import type { KernelInterface, KernelResource } from '../ir/reflection.ts';
import { languageOf } from '../languages/languages.ts';
import type { ShaderCode } from '../languages/language.ts';
import { apiNamed, type Api } from './api.ts';
import { kernelNames } from './kernel-names.ts';
import { findKernel, findModule, findObject, getBindingSet, type GpuObject, type StoredKernel } from './objects.ts';
import type { Binding, Operation, Use } from './operations.ts';
import { apiOf } from './runs.ts';
import type { Trace } from './trace.ts';
import { orShaderError, ShaderError } from '../ir/error.ts';
import type { Kernel } from '../ir/ir.ts';
import type { Source } from '../ir/source.ts';
import { usesOf } from './uses.ts';

export interface KernelSource extends StoredKernel, Source {
  /** Null when the code could not be read, and then `problem` says why. */
  readonly reflection: KernelInterface | null;
  readonly problem: string | null;
}

export function describeKernel(kernel: StoredKernel, code: ShaderCode): KernelSource {
  const language = languageOf(code);
  const described = { ...kernel, ...language.sourceOf(code) };
  const found = orShaderError(() => language.reflect(code, kernel));
  if (found instanceof ShaderError) return { ...described, reflection: null, problem: found.message };
  return { ...described, reflection: found, problem: null };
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
  private readonly modules = new Lru<number, ShaderCode>(64);
  private readonly typed = new Lru<number, Kernel | ShaderError>(1024);
  /** Some programs make a new pipeline of the same code for every launch. */
  private readonly typedByCode = new Lru<string, Kernel | ShaderError>(256);
  private recordedApi: Api | undefined;

  constructor(
    readonly trace: Trace,
    readonly apis: readonly Api[],
  ) {}

  /** The recording's, which is that of every run. */
  get api(): Api {
    return (this.recordedApi ??= apiNamed(this.apis, apiOf(this.trace)));
  }

  object<Descriptor = Json>(id: number): GpuObject<Descriptor> | null {
    return this.objects.get(id, () => findObject(this.trace, id) ?? null) as GpuObject<Descriptor> | null;
  }

  bufferSize(id: number): number {
    return Math.trunc(this.object<{ size?: number }>(id)?.descriptor.size ?? 0);
  }

  /** As the program gave it. */
  module(id: number): ShaderCode {
    const text = this.object<{ code?: string }>(id)?.descriptor.code;
    return text === undefined ? this.modules.get(id, () => findModule(this.trace, id) ?? '') : String(text);
  }

  /** As users read it. */
  source(module: number): Source {
    const code = this.module(module);
    return languageOf(code).sourceOf(code);
  }

  code(module: number): string {
    return this.source(module).code;
  }

  kernel(id: number): KernelSource | null {
    return this.kernels.get(id, () => {
      const kernel = findKernel(this.trace, id);
      if (!kernel) return null;
      const name = kernelNames(this.trace).get(id) ?? kernel.name;
      return describeKernel({ ...kernel, name }, this.module(kernel.module));
    });
  }

  /** A kernel's typed IR, or why it has none. */
  typedKernel(id: number): Kernel | ShaderError {
    return this.typed.get(id, () => {
      const { module = 0, entryPoint = null, overrides = {} } = this.kernel(id) ?? {};
      const code = this.module(module);
      const text = typeof code === 'string' ? code : Buffer.from(code).toString('latin1');
      const subgroupSize = this.api.subgroupSizeOf?.(this, id);
      return this.typedByCode.get(JSON.stringify([entryPoint, overrides, subgroupSize]) + text, () =>
        orShaderError(() => ({
          ...languageOf(code).compile(code, { entryPoint, overrides }),
          ...(subgroupSize && { subgroupSize }),
        })),
      );
    });
  }

  readonly bindings = (set: number): readonly Binding[] =>
    this.bindingSets.get(set, () => getBindingSet(this.trace, set));

  uses(operation: Operation): readonly Use[] {
    return usesOf(operation, this.bindings);
  }
}
