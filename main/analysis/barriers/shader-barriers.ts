/**
 * Turns what launches showed into answers about a shader's lines. Removing a line removes it from every entry point and
 * every pipeline of the shader, so it is needless only if all of those were examined and none needs it.
 */
import type { BarrierKernel, KernelBarrier } from '../../../shared/barriers.ts';
import { describeIncomplete, type Coverage } from '../../../shared/coverage.ts';
import { plural } from '../../../shared/format.ts';
import { locateOrigin } from '../../ir/origins.ts';
import type { Span } from '../../ir/source.ts';
import { capitalized, listed } from '../findings/kernel/examined.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Call, KernelBarriers } from './kernel-barriers.ts';

/** A pipeline that may need more than was seen. */
export interface Unexamined {
  /** Null if it is not known. */
  readonly entryPoint: string | null;
  /** A clause, such as "flip was never launched". */
  readonly why: string;
}

export interface ShaderEvidence {
  readonly code: ShaderCode;
  readonly kernels: KernelBarriers[];
  readonly unexamined: Unexamined[];
}

interface Use {
  readonly kernel: KernelBarriers;
  readonly call: Call;
}

type Answer = Pick<KernelBarrier, 'launch' | 'needed' | 'revealed' | 'removable' | 'reason'>;

export class ShaderBarriers {
  constructor(
    private readonly evidence: ShaderEvidence,
    private readonly coverage: Pick<Coverage, 'run' | 'complete'>,
  ) {}

  report(kernel: KernelBarriers): { barriers: KernelBarrier[]; kernel: BarrierKernel } {
    const barriers = kernel.calls.map((call): KernelBarrier => ({
      kernel: kernel.name,
      ...locateOrigin(kernel.program.kernel.source, call.span.start),
      name: call.name,
      ...this.answer({ kernel, call }),
    }));
    // One line may hold several, and one line of HLSL may become several.
    const kept = new Set(barriers.filter(({ removable }) => !removable).map(({ line }) => line));
    const removable = [...new Set(barriers.map(({ line }) => line))].filter((line) => !kept.has(line));
    const revealed = this.isRevealed(kernel, kernel.isRevealed);
    return {
      barriers,
      kernel: {
        kernel: kernel.name,
        launch: kernel.firstLaunch,
        examinedLaunches: kernel.launches,
        removable,
        revealed,
        summary: summarize(kernel, barriers, removable, revealed),
      },
    };
  }

  private answer(own: Use): Answer {
    const { span } = own.call;
    const others = this.evidence.kernels.flatMap((kernel) =>
      kernel.calls
        .filter((call) => call !== own.call && call.span.start === span.start)
        .map((call) => ({ kernel, call })),
    );
    const uses = [own, ...others];

    const needing = uses.find(({ call }) => call.need);
    if (needing?.call.need) {
      const { launch, harm } = needing.call.need;
      const revealed = this.isRevealed(needing.kernel, needing.call.isRevealed);
      const shows = revealed ? 'shows it' : `${revealed === null ? 'of what was examined ' : ''}does not show it`;
      const whose = needing === own ? '' : `Launch ${launch} (${needing.kernel.name}) of the same shader needs it. `;
      const reason = `${whose}Without it, ${harm}. The output ${shows}.`;
      return { launch, needed: true, revealed, removable: false, reason };
    }

    const unknown = { launch: own.kernel.firstLaunch, needed: null, revealed: null, removable: null };
    if (!own.call.isReached) return { ...unknown, reason: 'No examined launch reached it.' };
    const doubt = this.doubtAbout(uses, span);
    if (doubt) return { ...unknown, reason: `No race appears without it in what was examined, but ${doubt}.` };
    const keeping = uses.find(({ call }) => !call.isRemovable);
    const reason = keeping
      ? `No race appears without it alone, but one does${keeping === own ? '' : ` in ${keeping.kernel.name}`} once the removable ones are gone.`
      : 'No race appears without it.';
    return { ...unknown, needed: false, removable: !keeping, reason };
  }

  private doubtAbout(uses: readonly Use[], span: Span): string | undefined {
    if (!this.coverage.complete) return describeIncomplete(this.coverage.run);
    const { code, kernels, unexamined } = this.evidence;
    const reaching = languageOf(code).entryPointsReaching(code, span);
    const skipped = unexamined.find(({ entryPoint }) => entryPoint === null || reaching.includes(entryPoint));
    if (skipped) return skipped.why;
    const unlaunched = reaching.find((name) => kernels.every(({ entryPoint }) => entryPoint !== name));
    if (unlaunched) return `the entry point ${unlaunched} uses it too and was never launched`;
    const unreached = uses.find(({ call }) => !call.isReached);
    if (unreached) return `${unreached.kernel.name} uses it too and never reached it`;
    const racing = uses.find(({ kernel, call }) => call.orders.some((space) => kernel.racingSpaces.has(space)));
    return racing && `${racing.kernel.name} already races on that address space, which can hide a need`;
  }

  /** That the output shows nothing is known only if every launch was run. */
  private isRevealed({ entryPoint, isSampled }: KernelBarriers, wasSeen: boolean): boolean | null {
    const isWhole =
      !isSampled &&
      this.coverage.complete &&
      this.evidence.unexamined.every((other) => other.entryPoint !== entryPoint);
    return wasSeen || (isWhole ? false : null);
  }
}

function summarize(
  { name, program, calls, subgroupSize, racingSpaces }: KernelBarriers,
  barriers: readonly KernelBarrier[],
  removable: readonly number[],
  revealed: boolean | null,
): string {
  const needed = calls.filter(({ need }) => need).length;
  const unreached = calls.filter(({ isReached }) => !isReached).length;
  const linesWhere = (test: (barrier: KernelBarrier, call: Call) => boolean): number[] =>
    barriers.filter((barrier, i) => test(barrier, calls[i] as Call)).map(({ line }) => line);
  const unknown = linesWhere((barrier, { isReached }) => barrier.needed === null && isReached);
  const shared = linesWhere((barrier, { need }) => barrier.needed === true && !need);
  const those = (lines: readonly number[]): string =>
    `${lines.length > 1 ? 'those at lines' : 'the one at line'} ${listed(lines)}`;
  const threads = program.kernel.workgroupSize.reduce((product, length) => product * length);
  const why = threads <= subgroupSize ? `, because its ${plural(threads, 'thread')} share a subgroup` : '';
  const isAnyKept = calls.some(({ isReached, isRemovable }) => isReached && !isRemovable);
  const count = `${needed} of its ${plural(barriers.length, 'barrier')}${unknown.length > 0 ? ' in what was examined' : ''}`;
  return [
    `${name} needs ${count}${unreached > 0 ? `, and never reached ${unreached}` : ''}.`,
    shared.length > 0 && `Another kernel of its shader needs ${those(shared)}.`,
    unknown.length > 0 && `Too little was examined to judge ${those(unknown)}.`,
    removable.length > 0 &&
      `${capitalized(those(removable))} can be removed${removable.length > 1 ? ' together' : ''}.`,
    isAnyKept && revealed === false && `A test of its output would pass with its barriers removed${why}.`,
    racingSpaces.size > 0 && 'It has a race as it stands, which `check` explains.',
  ]
    .filter(Boolean)
    .join(' ');
}
