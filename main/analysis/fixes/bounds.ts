/** Guards the accesses that run past an array's end where the grid was rounded up. */
import type { Finding } from '../../../shared/findings.ts';
import type { Kernel } from '../../ir/ir.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { CannotRewrite, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import type { Trial } from '../execution/trial.ts';
import { extremesFor, neutralValue } from './neutral-value.ts';
import { leaveSame, storedElements } from './outputs.ts';
import { lineOf, type Workbench } from './workbench.ts';

const MOST_GUARDS = 32;

/** Anywhere else the index itself is wrong, and a guard would only hide that. */
function requireTail({ inputs: { grid }, program }: Trial, { site, workgroup, index, where }: Stray): void {
  const at = coordinatesOf(workgroup, grid);
  const isLast = grid.every((size) => size === 1) || grid.some((size, axis) => size > 1 && at[axis] === size - 1);
  const isInBuffer = site.memory?.space === 'storage' || site.memory?.space === 'uniform';
  const line = `line ${lineOf(program.kernel, site.span)}`;
  if ((index | 0) < 0)
    throw new CannotRewrite(`the index at ${line} goes below zero, so what belongs there is not known`);
  if (!isLast || !isInBuffer || where)
    throw new CannotRewrite(`${line} does not merely run past a buffer's end in the last workgroups`);
}

const STEPS = {
  return: 'ends the threads that are past the end',
  row: "ends the threads that are past a row's end",
  skip: 'skips what is done with an element past the end',
  write: 'skips the writes past the end',
  zero: 'reads zero past the end, which is for you to confirm as the right value',
  last: 'reads the last element in place of those past the end, which leaves a minimum or a maximum as it is',
};

/** One guard, for the kernel as the bench now has it. */
class Round {
  private readonly kernel: Kernel;
  readonly trial: Trial;
  readonly run: LaunchRun;

  constructor(private readonly bench: Workbench) {
    this.kernel = bench.compile();
    this.trial = bench.trialOf(this.kernel);
    this.run = this.trial.run();
  }

  guarded({ site, limit }: Stray, way: Guard['way']): ShaderCode {
    const { rewriter, code } = this.bench;
    return rewriter.withGuard(code, this.kernel, { access: site.span, isLoad: site.kind === 'load', limit, way });
  }

  /** Gives whether it took a guard that leaves out more than the access itself. */
  leavesOut(stray: Stray, way: 'return' | 'skip'): boolean {
    try {
      const code = this.guarded(stray, way);
      const changed = this.trialWith(code);
      const isSame = leaveSame(this.run, changed.run());
      // A thread with no element has nothing to add to a sum or a bin.
      const hasNone =
        this.trial.program.sites.find(({ name, kind }) => name === stray.site.name && kind === 'load') === stray.site;
      const isRight = (isSame && way === 'return') || ((isSame || hasNone) && this.keepsStores(stray, changed));
      if (isRight) this.bench.take(code, STEPS[way]);
      return isRight;
    } catch (error) {
      if (error instanceof CannotRewrite) return false;
      throw error;
    }
  }

  /** Gives whether it took that guard, which is needless where the grid fits the rows. */
  endsRows({ site }: Stray): boolean {
    const { bench } = this;
    const code = site.kind === 'store' && bench.rewriter.withRowGuard?.(bench.code, this.kernel, site.span);
    if (!code || this.trialWith(code).run().host.strayCount === this.run.host.strayCount) return false;
    bench.take(code, STEPS.row);
    return true;
  }

  fill(stray: Stray): void {
    const value = neutralValue(this.trial, stray, () => this.trialWith(this.guarded(stray, 'last')).run());
    if (!value) {
      const line = lineOf(this.kernel, stray.site.span);
      throw new CannotRewrite(
        `no value for the read at line ${line} is known to count for nothing: test its index, and have the threads past the end give what changes nothing, such as 0 to a sum`,
      );
    }
    this.bench.take(this.guarded(stray, value), STEPS[value]);
  }

  private trialWith(code: ShaderCode): Trial {
    return this.bench.trialOf(this.bench.compile(code));
  }

  /** An element that a thread stores, whatever it read, is still its job. */
  private keepsStores({ site }: Stray, changed: Trial): boolean {
    const { trial } = this;
    const [high] = extremesFor(trial, site);
    const [other, kept] = [storedElements(trial, { strayValue: () => high }), storedElements(changed)];
    return [...storedElements(trial)].every((element) => kept.has(element) || !other.has(element));
  }
}

export function mendBounds(bench: Workbench, findings: readonly Finding[]): void {
  for (let i = 0; i < MOST_GUARDS; i++) {
    const round = new Round(bench);
    const strays = [...round.run.host.strays.values()].sort((a, b) => a.site.id - b.site.id);
    const faulty = strays.filter(({ site }) => findings.some(({ variable }) => variable === site.name));
    const [first] = faulty;
    if (!first) return;
    for (const stray of faulty) requireTail(round.trial, stray);
    if (faulty.some((stray) => round.endsRows(stray))) continue;
    if (round.leavesOut(strays[0] as Stray, 'return')) continue;
    // A guard around a store may cover loads too.
    const write = faulty.find(({ site }) => site.kind !== 'load');
    if (write) bench.take(round.guarded(write, 'skip'), STEPS.write);
    else if (!round.leavesOut(first, 'skip')) round.fill(first);
  }
  throw new CannotRewrite(`it is still out of bounds after ${MOST_GUARDS} guards`);
}
