import { listKernels } from '../../trace/objects.ts';
import type { Catalog } from '../catalog.ts';
import { kernelName } from '../describe.ts';
import type { KernelBarriers } from './kernel-barriers.ts';
import type { ShaderEvidence } from './shader-barriers.ts';

/** What became of the pipelines that have one shader, entry point and set of overrides. */
interface Variant {
  readonly name: string;
  readonly entryPoint: string | null;
  isLaunched: boolean;
  firstSkipped?: number;
  barriers?: KernelBarriers;
}

export class Variants {
  /** By the shader's text, since a program may make a module of it many times. */
  private readonly shaders = new Map<string, Map<string, Variant>>();
  private readonly byKernel = new Map<number, Variant>();

  constructor(private readonly catalog: Catalog) {}

  of(id: number): Variant {
    const known = this.byKernel.get(id);
    if (known) return known;
    const { code = '', reflection, entryPoint: given = null, overrides = {} } = this.catalog.kernel(id) ?? {};
    const entryPoint = reflection?.entryPoint ?? given;
    const variants = this.shaders.get(code) ?? new Map<string, Variant>();
    const key = JSON.stringify([entryPoint, Object.entries(overrides).sort()]);
    const variant = variants.get(key) ?? { name: kernelName(this.catalog, id), entryPoint, isLaunched: false };
    this.shaders.set(code, variants.set(key, variant));
    this.byKernel.set(id, variant);
    return variant;
  }

  /** For each shader, with the pipelines that the program made and never launched. */
  evidence(): ShaderEvidence[] {
    for (const { id } of listKernels(this.catalog.trace)) this.of(id);
    return Array.from(this.shaders.values(), (variants) => ({
      kernels: [...variants.values()].flatMap(({ barriers }) => barriers ?? []),
      unexamined: [...variants.values()].flatMap(({ name, entryPoint, isLaunched, firstSkipped }) => {
        if (!isLaunched) return { entryPoint, why: `a pipeline of this shader, ${name}, was never launched` };
        if (firstSkipped === undefined) return [];
        return { entryPoint, why: `launch ${firstSkipped} (${name}) was not examined to its end` };
      }),
    }));
  }
}
