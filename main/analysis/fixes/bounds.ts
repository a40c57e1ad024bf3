/** Guards the accesses that run past an array's end where the grid was rounded up. */
import type { Finding } from '../../../shared/findings.ts';
import { CannotRewrite, type Guard } from '../../languages/rewriter.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { bytesIn, type Trial } from '../execution/trial.ts';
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

function leavesSame(trial: Trial, run: LaunchRun, other: Trial): boolean {
  const changed = other.run();
  return trial.written.every((memory, i) => {
    const counterpart = other.written[i];
    return !!counterpart && Buffer.compare(bytesIn(run, memory), bytesIn(changed, counterpart)) === 0;
  });
}

export function mendBounds(bench: Workbench, findings: readonly Finding[]): void {
  const { rewriter } = bench;
  for (let i = 0; i < MOST_GUARDS; i++) {
    const [{ code }, kernel] = [bench, bench.compile()];
    const trial = bench.trialOf(kernel);
    const run = trial.run();
    const strays = [...run.host.strays.values()].sort((a, b) => a.site.id - b.site.id);
    const faulty = strays.filter(({ site }) => findings.some(({ variable }) => variable === site.name));
    if (faulty.length === 0) return;
    for (const stray of faulty) requireTail(trial, stray);
    const guardOf = ({ site, limit }: Stray, returns: boolean): Guard => ({
      access: site.span,
      isLoad: site.kind === 'load',
      limit,
      returns,
    });

    try {
      const returning = rewriter.withGuard(code, kernel, guardOf(strays[0] as Stray, true));
      // A thread that returns also skips whatever it did within bounds.
      if (leavesSame(trial, run, bench.trialOf(bench.compile(returning)))) {
        bench.take(returning, 'ends the threads that are past the end');
        continue;
      }
    } catch (error) {
      if (!(error instanceof CannotRewrite)) throw error;
    }
    // A guard around a store may cover loads too.
    const stray = faulty.find(({ site }) => site.kind !== 'load') ?? (faulty[0] as Stray);
    const step =
      stray.site.kind === 'load'
        ? 'reads zero past the end, which is for you to confirm as the right value'
        : 'skips the writes past the end';
    bench.take(rewriter.withGuard(code, kernel, guardOf(stray, false)), step);
  }
  throw new CannotRewrite(`it is still out of bounds after ${MOST_GUARDS} guards`);
}
