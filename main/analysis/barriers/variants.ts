import { listKernels } from '../../trace/objects.ts';
import { getRun } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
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
  private readonly shaders = new Map<string, { readonly module: number; readonly variants: Map<string, Variant> }>();
  private readonly byKernel = new Map<number, Variant>();
  /** By the recording's module. A pipeline that was never launched would get the new code too. */
  private readonly edited: ReadonlyMap<number, number>;

  constructor(
    private readonly catalog: Catalog,
    run: number,
  ) {
    const edits = getRun(catalog.trace, run).replay?.edits ?? [];
    this.edited = new Map(edits.map(({ original, module }) => [original, module]));
  }

  of(id: number): Variant {
    const known = this.byKernel.get(id);
    if (known) return known;
    const kernel = this.catalog.kernel(id);
    const { module: recorded = 0, reflection, entryPoint: given = null, overrides = {} } = kernel ?? {};
    const module = this.edited.get(recorded) ?? recorded;
    const code = module === recorded ? (kernel?.code ?? '') : this.catalog.code(module);
    const entryPoint = reflection?.entryPoint ?? given;
    const variants = this.shaders.get(code)?.variants ?? new Map<string, Variant>();
    // Binary modules may carry one text and have been compiled with different macros.
    const stored = this.catalog.module(module);
    const build = typeof stored === 'string' ? '' : Buffer.from(stored).toString('latin1');
    const key = JSON.stringify([entryPoint, Object.entries(overrides).sort()]) + build;
    const variant = variants.get(key) ?? { name: kernelName(this.catalog, id), entryPoint, isLaunched: false };
    this.shaders.set(code, { module, variants: variants.set(key, variant) });
    this.byKernel.set(id, variant);
    return variant;
  }

  /** For each shader, with the pipelines that the program made and never launched. */
  evidence(): ShaderEvidence[] {
    for (const { id } of listKernels(this.catalog.trace)) this.of(id);
    return Array.from(this.shaders.values(), ({ module, variants }) => ({
      code: this.catalog.module(module),
      kernels: [...variants.values()].flatMap(({ barriers }) => barriers ?? []),
      unexamined: [...variants.values()].flatMap(({ name, entryPoint, isLaunched, firstSkipped }) => {
        if (!isLaunched) return { entryPoint, why: `a pipeline of this shader, ${name}, was never launched` };
        if (firstSkipped === undefined) return [];
        return { entryPoint, why: `launch ${firstSkipped} (${name}) was not examined to its end` };
      }),
    }));
  }
}
