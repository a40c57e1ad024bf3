/** Guards the accesses that run past an array's end where the grid was rounded up. */
import type { Finding } from '../../../shared/findings.ts';
import type { Kernel } from '../../ir/ir.ts';
import type { Span } from '../../ir/source.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { CannotRewrite, unlessRefused, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import { OutOfWork, type LaunchRun } from '../../simulator/launch-run.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { spillAt } from '../execution/row-spill.ts';
import type { Trial } from '../execution/trial.ts';
import { doubtSharedElements, doubtZero } from './doubts.ts';
import { extremesFor, neutralValue } from './neutral-value.ts';
import { leaveSame, storedElements } from './outputs.ts';
import { LEAST_WORK, lineOf, ROW_STEP, type Workbench } from './workbench.ts';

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
  skip: 'skips what is done with an element past the end',
  write: 'skips the writes past the end',
  zero: 'reads zero past the end, which adds nothing to a sum',
  last: 'reads the last element in place of those past the end, which leaves a minimum or a maximum as it is',
};

/** One guard, for the kernel as the bench now has it. */
class Round {
  private readonly kernel: Kernel;
  readonly trial: Trial;
  readonly run: LaunchRun;

  constructor(private readonly bench: Workbench) {
    this.kernel = bench.compile();
    const trial = bench.trialOf(this.kernel);
    this.run = trial.run();
    // Another value may be a loop's bound.
    this.trial = trial.aside({}, { workLimit: Math.max(LEAST_WORK, 2 * this.run.spent) });
  }

  guarded({ site, limit }: Stray, way: Guard['way'], ahead?: Span): ShaderCode {
    const { rewriter, code } = this.bench;
    const isLoad = site.kind === 'load';
    return rewriter.withGuard(code, this.kernel, { access: site.span, isLoad, limit, way, ahead });
  }

  /** Gives whether one test of a write's index, ahead of the first stray access, ends all of them and changes nothing else. */
  endsAll(first: Stray, write: Stray): boolean {
    const code = unlessRefused(() => this.guarded(write, 'return', first.site.span));
    const run = code && this.trialWith(code).run();
    if (!run || run.host.strayCount > 0 || !leaveSame(this.run, run)) return false;
    this.bench.take(code, STEPS.return);
    return true;
  }

  /** Gives whether it took a guard that leaves out more than the access itself. */
  leavesOut(stray: Stray, way: 'return' | 'skip'): boolean {
    const { bench, trial } = this;
    const code = unlessRefused(() => this.guarded(stray, way));
    const changed = code && unlessRefused(() => this.trialWith(code));
    if (!changed) return false;
    const isSame = leaveSame(this.run, changed.run());
    if (!isSame || way === 'skip') {
      // A thread with no element has nothing to add to a sum or a bin.
      const hasNone =
        trial.program.sites.find(({ name, kind }) => name === stray.site.name && kind === 'load') === stray.site;
      if (!(isSame || hasNone) || !this.keepsStores(stray, changed)) return false;
      bench.doubt(doubtSharedElements(trial, stray) ?? (isSame ? doubtZero(trial, stray.site) : undefined));
    }
    bench.take(code, STEPS[way]);
    return true;
  }

  /** Gives whether it took that guard. What a thread stores after a read is still its job. */
  endsRows({ site }: Stray): boolean {
    const spill = spillAt(this.trial, site);
    if (!spill) return false;
    const guarded = (): ShaderCode => this.bench.withRowGuard(site, spill);
    // With no race to show it, an atomic update would go on counting those threads twice.
    const code = site.kind === 'update' ? guarded() : unlessRefused(guarded);
    if (!code) return false;
    if (site.kind === 'load' && storedElements(this.trialWith(code)).size < storedElements(this.trial).size)
      return false;
    this.bench.take(code, ROW_STEP);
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
    const { bench, trial } = this;
    bench.doubt(doubtSharedElements(trial, stray) ?? (value === 'zero' ? doubtZero(trial, stray.site) : undefined));
    bench.take(this.guarded(stray, value), STEPS[value]);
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
    const [earliest, write] = [strays[0] as Stray, faulty.find(({ site }) => site.kind !== 'load')];
    try {
      if (write && write !== earliest && round.endsAll(earliest, write)) continue;
      if (round.leavesOut(earliest, 'return')) continue;
      // A guard around a store may cover loads too.
      if (write) bench.take(round.guarded(write, 'skip'), STEPS.write);
      else if (!round.leavesOut(first, 'skip')) round.fill(first);
    } catch (error) {
      if (!(error instanceof OutOfWork)) throw error;
      throw new CannotRewrite('what it reads past the end decides how long a loop runs, so no value for it is safe');
    }
  }
  throw new CannotRewrite(`it is still out of bounds after ${MOST_GUARDS} guards`);
}
