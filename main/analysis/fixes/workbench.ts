/** A shader as a fix changes it, step by step, with one launch to try each step on. */
import type { DataType } from '../../../shared/data-type.ts';
import type { Finding } from '../../../shared/findings.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import type { Kernel } from '../../ir/ir.ts';
import { lowerKernel } from '../../ir/lowered/lower.ts';
import type { Memory } from '../../ir/lowered/program.ts';
import { locate, type Span } from '../../ir/source.ts';
import type { Entry, ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import { CannotRewrite, type Rewriter } from '../../languages/rewriter.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { programTypeAt } from '../../trace/program-types.ts';
import type { Adaptable } from '../execution/prepare.ts';
import { countChosen, requireIndex, Trial } from '../execution/trial.ts';

export class Workbench {
  /** What has been done, as phrases. */
  readonly steps = new Set<string>();
  /** The first, the middle and the last workgroup, and those of the findings' examples. */
  private readonly chosen: number[];

  constructor(
    private readonly catalog: Catalog,
    public code: ShaderCode,
    readonly rewriter: Rewriter<ShaderCode>,
    private readonly entry: Entry,
    private readonly prepared: Adaptable,
    findings: readonly Finding[],
  ) {
    const { inputs } = prepared.trial;
    const examples = findings.flatMap(({ race, thread }) => race?.accesses ?? thread ?? []);
    const count = countChosen(inputs);
    const named = examples.map(({ workgroup }) => requireIndex(inputs.grid, workgroup, 'workgroup'));
    this.chosen = [...new Set([0, count >> 1, count - 1, ...named])].sort((a, b) => a - b);
  }

  /** A new one each time, which the caller may change. */
  compile(code = this.code): Kernel {
    const kernel = orShaderError(() => languageOf(code).compile(code, this.entry));
    if (kernel instanceof ShaderError)
      throw new CannotRewrite(`the changed shader would not compile: ${kernel.message}`);
    return kernel;
  }

  trialOf(kernel: Kernel): Trial {
    const { inputs, limits } = this.prepared.trialOf(lowerKernel(kernel));
    return new Trial({ ...inputs, chosen: this.chosen }, limits);
  }

  /** The program's own type for a buffer, where it has told it. */
  readonly programTypeOf = (memory: Memory): DataType | undefined => {
    const { operation } = this.prepared.command;
    const binding = bindingOf(this.catalog, operation, memory);
    return binding && programTypeAt(this.catalog, operation.kernel, binding)?.type;
  };

  take(code: ShaderCode, step: string): void {
    this.code = code;
    this.steps.add(step);
  }
}

export function lineOf({ source }: Kernel, { start }: Span): number {
  return locate(source, start).line;
}
