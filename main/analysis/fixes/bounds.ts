/** Guards the accesses that run past an array's end where the grid was rounded up. */
import type { Finding } from '../../../shared/findings.ts';
import type { Kernel } from '../../ir/ir.ts';
import type { Span } from '../../ir/source.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { CannotRewrite, unlessRefused, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import { OutOfWork, type LaunchRun } from '../../simulator/launch-run.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { spillsAt } from '../execution/row-spill.ts';
import type { Trial } from '../execution/trial.ts';
import { doubtDroppedData, doubtSharedElements, doubtZero } from './doubts.ts';
import { extremesFor, neutralValue } from './neutral-value.ts';
import { leaveSame, storedElements } from './outputs.ts';
import { endRow } from './rows.ts';
import { guardTiles } from './tiles.ts';
import { isRead } from './touches.ts';
import { LEAST_WORK, lineOf, type Workbench } from './workbench.ts';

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

  /** `judged` has the variables whose reads an earlier round has judged, before its guard clamped some of them. */
  constructor(
    private readonly bench: Workbench,
    private readonly judged: Set<string>,
  ) {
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
      this.judgeRead(stray, isSame);
    }
    bench.take(code, STEPS[way]);
    return true;
  }

  /** Gives whether it took that guard. Without it, a flat one would leave the spare threads in the next row. */
  endsRows(strays: readonly Stray[]): boolean {
    const { bench, trial } = this;
    const sites = strays.map(({ site }) => site);
    for (const [site, spill] of spillsAt(trial, sites)) {
      try {
        endRow(bench, trial, site, spill);
        return true;
      } catch (error) {
        if (!(error instanceof CannotRewrite)) throw error;
        // What a spare thread reads may be discarded, and a store that matters there is a race.
        if (site.kind === 'update') throw error;
      }
    }
    return false;
  }

  fill(stray: Stray): void {
    const value = neutralValue(this.trial, stray, () => this.trialWith(this.guarded(stray, 'last')).run());
    if (!value) {
      const line = lineOf(this.kernel, stray.site.span);
      throw new CannotRewrite(
        `no value for the read at line ${line} is known to count for nothing: test its index, and have the threads past the end give what changes nothing, such as 0 to a sum`,
      );
    }
    this.judgeRead(stray, value === 'zero');
    this.bench.take(this.guarded(stray, value), STEPS[value]);
  }

  private judgeRead({ site }: Stray, givesZero: boolean): void {
    const { bench, trial, judged } = this;
    const reads = Array.from(this.run.host.strays.values(), (stray) => stray.site).filter(isRead);
    if (!judged.has(site.name))
      bench.doubt(
        doubtSharedElements(
          trial,
          reads.filter(({ name }) => name === site.name),
        ),
      );
    judged.add(site.name);
    if (givesZero) bench.doubt(doubtZero(trial, this.run, site));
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

export async function mendBounds(bench: Workbench, findings: readonly Finding[]): Promise<void> {
  await guardTiles(bench, 'store');
  await guardTiles(bench, 'load');
  const judged = new Set<string>();
  for (let i = 0; i < MOST_GUARDS; i++) {
    const round = new Round(bench, judged);
    const strays = [...round.run.host.strays.values()].sort((a, b) => a.site.id - b.site.id);
    const faulty = strays.filter(({ site }) => findings.some(({ variable }) => variable === site.name));
    const [first] = faulty;
    if (!first) return;
    for (const stray of faulty) requireTail(round.trial, stray);
    if (round.endsRows(faulty)) continue;
    const [earliest, write] = [strays[0] as Stray, faulty.find(({ site }) => site.kind !== 'load')];
    if (write && judged.size === 0) bench.doubt(doubtDroppedData(round.trial, write));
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
