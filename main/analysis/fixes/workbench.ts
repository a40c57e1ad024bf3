/** A shader as a fix changes it, step by step, with one launch to try each step on. */
import type { DataType } from '../../../shared/data-type.ts';
import type { Finding } from '../../../shared/findings.ts';
import type { Grid } from '../../../shared/model.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import type { Kernel } from '../../ir/ir.ts';
import { lowerKernel } from '../../ir/lowered/lower.ts';
import type { Memory } from '../../ir/lowered/program.ts';
import { locate, type Span } from '../../ir/source.ts';
import type { Entry, ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import { CannotRewrite, type Rewriter } from '../../languages/rewriter.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { programTypeAt } from '../../trace/program-types.ts';
import type { Adaptable } from '../execution/prepare.ts';
import { countChosen, requireIndex, Trial } from '../execution/trial.ts';
import { computeSame } from './outputs.ts';

export const LEAST_WORK = 1e7;

function straysIn({ host }: LaunchRun): Set<string> {
  return new Set(Array.from(host.strays.values(), ({ site }) => site.name));
}

/** The recorded grid may fit its data exactly, and then only a larger one tries the author's guards. Null if that cannot run. */
function straysPastGrid(trial: Trial): Set<string> | null {
  const [x, y, z] = trial.inputs.grid;
  const grid: Grid = [x + 1, y + Number(y > 1), z + Number(z > 1)];
  try {
    const chosen = [grid[0] * grid[1] * grid[2] - 1];
    return straysIn(trial.aside({ grid, chosen }, { workLimit: Math.max(LEAST_WORK, trial.spent) }).run());
  } catch (error) {
    if (error instanceof KernelFault) return null;
    throw error;
  }
}

export class Workbench {
  /** What has been done, as phrases. */
  readonly steps = new Set<string>();
  /** Why that may not be what the author means, as sentences. */
  readonly doubts = new Set<string>();
  /** The first, the middle and the last workgroup, and those of the findings' examples. */
  private readonly chosen: number[];
  private otherLaunches: Adaptable[] | undefined;

  constructor(
    private readonly catalog: Catalog,
    public code: ShaderCode,
    readonly rewriter: Rewriter<ShaderCode>,
    private readonly entry: Entry,
    private readonly prepared: Adaptable,
    findings: readonly Finding[],
    private readonly readyOthers = (): Promise<Adaptable[]> => Promise.resolve([]),
  ) {
    const { inputs } = prepared.trial;
    const examples = findings.flatMap(({ race, thread }) => race?.accesses ?? thread ?? []);
    const count = countChosen(inputs);
    const named = examples.map(({ workgroup }) => requireIndex(inputs.grid, workgroup, 'workgroup'));
    this.chosen = [...new Set([0, count >> 1, count - 1, ...named])].sort((a, b) => a - b);
  }

  get launch(): number {
    return this.prepared.command.launch;
  }

  /** The code as it is now, with each of the kernel's launches that may have another shape. */
  async others(): Promise<Workbench[]> {
    // Their inputs may take a run of all that came before.
    this.otherLaunches ??= await this.readyOthers();
    return this.otherLaunches.map(
      (other) => new Workbench(this.catalog, this.code, this.rewriter, this.entry, other, []),
    );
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

  /** Takes a change that is only to prepare for a barrier, to make an update atomic or to save time. */
  takeEquivalent(code: ShaderCode, step: string): void {
    const [before, after] = [this.code, code].map((each) => this.trialOf(this.compile(each))) as [Trial, Trial];
    const forward: [LaunchRun, LaunchRun] = [before.run(), after.run()];
    if (!computeSame(before, after, forward))
      throw new CannotRewrite(`the change that ${step} would alter what a thread computes`);
    const known = straysIn(forward[0]);
    const added = (a: ReadonlySet<string>, b: ReadonlySet<string>): string[] => [...b].filter((name) => !a.has(name));
    const guarded = straysPastGrid(before);
    const [name] = [
      ...added(known, straysIn(forward[1])),
      ...(guarded && added(known, guarded).length === 0 ? added(known, straysPastGrid(after) ?? known) : []),
    ];
    if (name !== undefined)
      throw new CannotRewrite(`the change that ${step} would take ${name} out of the test that keeps it within bounds`);
    this.take(code, step);
  }

  take(code: ShaderCode, step: string): void {
    this.code = code;
    this.steps.add(step);
  }

  doubt(sentence: string | undefined): void {
    if (sentence) this.doubts.add(sentence);
  }
}

export function lineOf({ source }: Kernel, { start }: Span): number {
  return locate(source, start).line;
}
