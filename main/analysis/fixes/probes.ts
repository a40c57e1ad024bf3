/**
 * A kernel with a barrier in every place that could take one. Threads wait at all of them, so they compute the same
 * whichever are said to order memory, and each choice is judged without compiling again.
 */
import { workgroupBarrier, type Kernel, type SharedSpace, type Statement } from '../../ir/ir.ts';
import type { Barrier } from '../../ir/lowered/program.ts';
import { isSameSpan, type Span } from '../../ir/source.ts';
import { uniformGaps } from '../../ir/static/uniformity.ts';
import { VOID } from '../../ir/types.ts';
import { isJump, listsIn, nodesOf } from '../../ir/walk.ts';
import type { NewBarrier, StatementGap } from '../../languages/rewriter.ts';
import { racesIn, type Race } from '../execution/race-detector.ts';
import type { Trial } from '../execution/trial.ts';
import { fewest } from './fewest.ts';
import type { Workbench } from './workbench.ts';

/** No span of the source starts below zero. */
const startOf = (probe: number): number => -1 - probe;

function extentOf({ start, end }: Span, parts: readonly Statement[]): Span {
  const spans = [...listsIn(parts).flat(), ...nodesOf(parts).filter(({ kind }) => kind === 'load')].map(
    ({ span }) => span,
  );
  return { start, end: spans.reduce((last, span) => Math.max(last, span.end), end) };
}

export class Probes {
  readonly all: NewBarrier[] = [];
  /** Those that a barrier can go before. In some languages the span of one that holds others is only its head. */
  readonly statements: { readonly span: Span; readonly extent: Span }[] = [];
  private readonly trial: Trial;

  constructor(
    private readonly bench: Workbench,
    private readonly spaces: readonly SharedSpace[],
  ) {
    const kernel = bench.compile();
    this.insertInto(kernel);
    this.trial = bench.trialOf(kernel);
  }

  /** With only these in force. */
  races(kept: readonly NewBarrier[], trial = this.trial): Race[] {
    const removedBarriers = new Set(this.all.flatMap((probe, i) => (kept.includes(probe) ? [] : startOf(i))));
    return racesIn(trial, { removedBarriers });
  }

  /** Of sets as small, the one that is waited at least often, and then the latest in the code. */
  fewest(isHarmful: (race: Race) => boolean, example: number): NewBarrier[] {
    const { all } = this;
    const waits = new Map<number, number>();
    const barrier = ({ span }: Barrier): void => void waits.set(span.start, (waits.get(span.start) ?? 0) + 1);
    this.trial.run({ observer: { barrier } });
    const weightOf = (probe: NewBarrier): number => {
      const index = all.indexOf(probe);
      return 1 + (Math.log2(1 + (waits.get(startOf(index)) ?? 0)) + 0.01 * (1 - index / all.length)) / 1e4;
    };
    const reached = all.filter((_, i) => waits.has(startOf(i)));
    const isEnough = (trial: Trial) => (kept: readonly NewBarrier[]) => !this.races(kept, trial).some(isHarmful);
    // Workgroups mostly race alike, so what is fewest for one seldom fails the others.
    const forOne = fewest(reached, weightOf, isEnough(this.trial.aside({ chosen: [example] })));
    const chosen = isEnough(this.trial)(forOne) ? forOne : fewest(reached, weightOf, isEnough(this.trial));
    return all.filter((probe) => chosen.includes(probe));
  }

  private insertInto(kernel: Kernel): void {
    const { rewriter, code } = this.bench;
    const uniform = uniformGaps(kernel);
    // Before any other statement, a barrier does what it would do after it.
    const matters = (statements: readonly Statement[]): boolean =>
      nodesOf(statements, true).some((node) => 'space' in node && this.isWatched(node.space)) ||
      nodesOf(statements).some(isJump);
    const seen = new Set<string>();
    const keyOf = ({ span }: Statement): string => `${span.start} ${span.end}`;

    for (const list of kernel.functions.flatMap(({ body }) => listsIn(body))) {
      const own = list.filter((node) => !seen.has(keyOf(node)));
      const probed = list.flatMap((node) => {
        const gap = { side: 'before', statement: node.span } as const;
        const isFirst = !seen.has(keyOf(node));
        seen.add(keyOf(node));
        // What is on a statement's later lines may come between the parts on its first.
        const isAlike = (other: Statement): boolean => isSameSpan(other.span, node.span);
        const parts = isFirst ? list.slice(list.indexOf(node), list.findLastIndex(isAlike) + 1) : [];
        const isOpen = uniform.before.has(node) && matters(parts) && rewriter.admitsBarrier(code, gap);
        if (isOpen) this.statements.push({ span: node.span, extent: extentOf(node.span, parts) });
        return isOpen ? [...this.probesAt(gap), node] : node;
      });
      const last = list.at(-1);
      if (last && own.includes(last) && uniform.after.has(last) && !isJump(last) && matters(list)) {
        const gap = { side: 'after', statement: last.span } as const;
        if (rewriter.admitsBarrier(code, gap)) probed.push(...this.probesAt(gap));
      }
      (list as Statement[]).splice(0, Infinity, ...probed);
    }
  }

  private isWatched(space: string): boolean {
    return this.spaces.includes((space === 'handle' ? 'texture' : space) as SharedSpace);
  }

  private probesAt(gap: StatementGap): Statement[] {
    return this.spaces.map((space) => {
      const start = startOf(this.all.push({ ...gap, space }) - 1);
      const span = { start, end: start };
      const expression = { kind: 'barrier', semantics: workgroupBarrier('', space), type: VOID, span } as const;
      return { kind: 'evaluate', expression, span };
    });
  }
}
