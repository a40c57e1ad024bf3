/** Ends the threads past a row's end, and looks for signs that they are not merely spare. */
import { coordinatesOf } from '../../../shared/thread-text.ts';
import type { AccessSite } from '../../ir/lowered/program.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { CannotRewrite, unlessRefused } from '../../languages/rewriter.ts';
import { describeSpill, spillsAt, type Spill } from '../execution/row-spill.ts';
import type { Trial } from '../execution/trial.ts';
import { edgeWorkgroups } from '../execution/workgroup-sample.ts';
import { groupedBy } from '../findings/kernel/examined.ts';
import { elementAt, isRead, sitesInBuffers, Touches } from './touches.ts';
import { lineOf, type Workbench } from './workbench.ts';

interface Guarded {
  readonly code: ShaderCode;
  readonly trial: Trial;
  /** An access that is no longer made. A spare thread only repeats what the next row's threads do. */
  readonly lost: [AccessSite, number] | undefined;
}

/** As early as it can go without ending other work, so that the spare threads make no stray access before it. */
function guardFor(bench: Workbench, before: Trial, site: AccessSite, spill: Spill): Guarded {
  const { grid } = before.inputs;
  const edges = edgeWorkgroups(grid);
  // The rows that follow these are among the edges too.
  const outermost = edges.filter((index) =>
    coordinatesOf(index, grid).every((at, i) => i === spill.axis || at === 0 || at === (grid[i] as number) - 1),
  );
  const [kernel, made] = [bench.compile(), new Touches(before, outermost)];
  const guarded = (ahead: AccessSite): Guarded => {
    const code = bench.rewriter.withRowGuard(bench.code, kernel, site.span, spill.axis, ahead.span);
    const trial = bench.trialOf(bench.compile(code));
    return { code, trial, lost: made.lostIn(new Touches(trial, edges)) };
  };
  const earlier = sitesInBuffers(before).filter(({ id }) => id < site.id);
  for (const [first] of groupedBy(earlier, ({ span }) => lineOf(kernel, span)).values()) {
    const attempt = unlessRefused(() => guarded(first));
    if (attempt && !attempt.lost) return attempt;
  }
  try {
    return guarded(site);
  } catch (error) {
    if (!(error instanceof CannotRewrite)) throw error;
    throw new CannotRewrite(`${describeSpill(spill)}, and ${error.message}`);
  }
}

export function endRow(bench: Workbench, trial: Trial, site: AccessSite, spill: Spill): void {
  const { code, trial: after, lost } = guardFor(bench, trial, site, spill);
  const [narrower] = [...spillsAt(after, sitesInBuffers(after))].find(([, { axis }]) => axis === spill.axis) ?? [];
  const line = ({ program }: Trial, { span }: AccessSite): number => lineOf(program.kernel, span);
  if (narrower)
    bench.doubt(`At line ${line(after, narrower)}, ${narrower.name} has narrower rows, which still run on.`);
  if (spill.isShifted)
    bench.doubt(`The index at line ${line(trial, site)} does not start at a row's start, so fewer threads may fit.`);
  if (lost)
    bench.doubt(
      `The threads that it ends also ${isRead(lost[0]) ? 'read' : 'write'} ${elementAt(...lost)}, which no other does: the rows may be meant to overlap, or to be wider.`,
    );
  bench.take(code, "ends the threads that are past a row's end");
}
