/** Hands launches to the crew, the long ones in pieces, and puts their reports together. */
import { between } from '../../../../shared/ranges.ts';
import { KernelFault, OutOfWork, type LaunchSetup } from '../../../simulator/launch-run.ts';
import { copyRegions, regionsOf } from '../../../simulator/regions.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import { dependsOnOthers } from '../../compare/atomic-order.ts';
import type { Admitted } from '../../execution/sampling.ts';
import { bytesBound, countChosen, writtenMemories, type TrialInputs } from '../../execution/trial.ts';
import { contested, type Footprint } from './footprint.ts';
import type { Buffers, Crew, Piece, PieceReport } from './piece.ts';
import { SharedArena } from './shared-arena.ts';

/** In operations. Starting the threads takes about as long as the first, and passing a launch to one as the second. */
const [START_WORK, LEAST_WORK] = [4e8, 3e6];
const PIECE_WORK = 2e8;
/** Each piece copies and scans the buffers that the launch writes, so it needs this much work for each of their bytes. */
const WORK_PER_BYTE = 15;
const MOST_PIECES = 256;
/** How many times its share of the launch's budget a piece may take. */
const UNEVENNESS = 4;

export interface Needs {
  /** Later launches start from what it leaves. */
  readonly result: boolean;
  readonly stores: boolean;
}

export interface Outcome extends Omit<PieceReport, 'footprint' | 'fault'> {
  readonly footprints: readonly Footprint[];
  readonly fault?: KernelFault;
  /** If it was needed. */
  readonly result?: LaunchSetup;
}

function keyOf({ kind, severity, variable }: Outcome['occurrences'][number]): string {
  return [kind, severity, variable].join();
}

function joined(reports: readonly PieceReport[], discarded: readonly PieceReport[]): Outcome {
  const sum = (all: readonly PieceReport[], part: 'spent' | 'copying' | 'milliseconds' | 'finished'): number =>
    all.reduce((total, report) => total + report[part], 0);
  const seen = new Set<string>();
  const { fault } = reports.find((report) => report.fault) ?? {};
  return {
    // One with no count is of the launch as a whole.
    occurrences: reports
      .flatMap(({ occurrences }) => occurrences)
      .filter((each) => each.count !== undefined || (!seen.has(keyOf(each)) && seen.add(keyOf(each)))),
    spent: sum([...reports, ...discarded], 'spent'),
    copying: sum([...reports, ...discarded], 'copying'),
    milliseconds: sum([...reports, ...discarded], 'milliseconds'),
    finished: sum(reports, 'finished'),
    isDone: reports.every(({ isDone }) => isDone),
    footprints: reports.map(({ footprint }) => footprint),
    fault: fault && new (fault.isOutOfWork ? OutOfWork : KernelFault)(fault.message),
  };
}

/** `union` is of the pieces that meet. If it ran out of time, they may have found more. */
function merged(reports: readonly PieceReport[], meets: readonly boolean[], union: PieceReport | null): Outcome {
  if (!union) return joined(reports, []);
  const [met, apart] = [reports.filter((_, i) => meets[i]), reports.filter((_, i) => !meets[i])];
  if (union.isDone) return joined([union, ...apart], met);
  const { occurrences, ...rest } = joined([union, ...apart], met);
  const known = new Set(occurrences.map(keyOf));
  const more = joined(met, []).occurrences.filter((each) => !known.has(keyOf(each)));
  return { ...rest, occurrences: [...occurrences, ...more] };
}

export class Foreman {
  private readonly arena = new SharedArena();
  /** The launch that the arena holds. */
  private inArena: Promise<unknown> | undefined;
  private offered = 0;

  constructor(private readonly crew: Crew) {}

  /** How many cores the launch gets. Undefined if it is to run in this thread. */
  coresFor(inputs: TrialInputs, work: number, needs: Needs): number | undefined {
    const { size } = this.crew;
    if (work < LEAST_WORK + bytesBound(inputs) || (this.offered += work) < START_WORK) return undefined;
    if (inputs.program.memories.some(({ space }) => space === 'texture')) return undefined;
    const pieces = this.piecesFor(inputs, work, needs);
    // Even one core gains by pieces, since only those with a fault are run again.
    if (pieces > 1) return Math.min(pieces, size);
    // Whole, it runs beside other launches, unless those wait for it or are much shorter.
    return size === 1 || needs.result || work > 10 * PIECE_WORK ? undefined : size;
  }

  /** Resolves once the crew has it, with the promise of its outcome. */
  async start(command: LaunchCommand, admitted: Admitted, needs: Needs): Promise<{ outcome: Promise<Outcome> }> {
    const { inputs, estimate, limits } = admitted;
    const { grid, nulled, chosen, addressed = [] } = inputs;
    const count = this.piecesFor(inputs, estimate, needs);
    const isShared = count > 1 || needs.result;
    const own: Buffers[] = [inputs.bound as Buffers, inputs.unwritten ?? new Map()];
    const written = writtenMemories(inputs.program);
    const changing = own.map((map) => new Map([...map].filter(([id]) => written.some((memory) => memory.id === id))));
    if (isShared) await this.inArena;
    const [bound, unwritten, ...outputs] = (
      isShared ? this.arena.copy(needs.result ? [...own, ...changing] : own) : own
    ) as [Buffers, Buffers, ...Buffers[]];

    let done = 0;
    const run = async (workgroups: Piece['workgroups'], share: number): Promise<PieceReport> => {
      const report = await this.crew.examine({
        command,
        inputs: { grid, nulled, bound, unwritten },
        addressed: addressed.map(({ memory, ...place }) => ({ ...place, id: memory.id })),
        workgroups,
        limits: { subgroupSize: limits.subgroupSize, workLimit: limits.workLimit, budget: share * limits.budget },
        wantsFootprint: count > 1 || needs.stores,
        outputs: needs.result ? { bound: outputs[0] as Buffers, unwritten: outputs[1] as Buffers } : undefined,
      });
      admitted.advance((done += report.spent));
      return report;
    };
    const edge = (piece: number): number => Math.round((piece * countChosen(inputs)) / count);
    const pieces = Array.from(
      { length: count },
      (_, i) => chosen?.slice(edge(i), edge(i + 1)) ?? [between(edge(i), edge(i + 1))],
    );

    const finish = async (): Promise<Outcome> => {
      // The last goes first: it is the likeliest to have a fault, and then takes the longest.
      const share = Math.min(1, UNEVENNESS / count);
      const last = run(pieces.at(-1) ?? [], share);
      const reports = await Promise.all([...pieces.slice(0, -1).map((piece) => run(piece, share)), last]);
      const meets = reports.some(({ fault }) => fault) ? [] : contested(reports.map(({ footprint }) => footprint));
      // Those that meet in memory may race, which shows only when they run as one.
      const together = pieces.filter((_, i) => meets[i]).flat();
      const outcome = merged(
        reports,
        meets,
        together.length > 0 ? await run(together, 1 / (admitted.cores ?? 1)) : null,
      );
      return needs.result ? { ...outcome, result: resultOf(inputs, outputs) } : outcome;
    };
    const outcome = finish();
    // The caller hears of a failure when it comes to this launch.
    const ended = outcome.catch(() => {});
    if (isShared) this.inArena = ended;
    return { outcome };
  }

  private piecesFor(inputs: TrialInputs, work: number, needs: Needs): number {
    const { program, bound } = inputs;
    const written = writtenMemories(program);
    const regions = regionsOf(program, bound).filter(({ members }) => written.some((memory) => members.has(memory)));
    // What atomics leave cannot be put together from the pieces.
    const updates = program.sites.some(({ kind, memory }) => kind === 'update' && memory?.space === 'storage');
    if (dependsOnOthers(program) || (needs.result && updates)) return 1;
    const least = Math.max(PIECE_WORK, WORK_PER_BYTE * regions.reduce((sum, { size }) => sum + size, 0));
    const { size } = this.crew;
    const count = Math.floor(Math.min(work / least, MOST_PIECES, countChosen(inputs)));
    return Math.max(1, count > size ? count - (count % size) : count);
  }
}

/** In memory of its own, since the arena's is used again. */
function resultOf(inputs: TrialInputs, outputs: readonly Buffers[]): LaunchSetup {
  const [bound, unwritten] = [inputs.bound, inputs.unwritten ?? new Map()].map((given, i) => {
    const [copy] = copyRegions(inputs.program, given, writtenMemories(inputs.program));
    for (const [id, bytes] of outputs[i] ?? []) (copy.get(id) as Uint8Array).set(bytes);
    return copy;
  }) as [Buffers, Buffers];
  return { ...inputs, bound, unwritten };
}
