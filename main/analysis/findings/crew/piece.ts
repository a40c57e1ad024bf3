/** Some workgroups of a launch, as another thread takes them and reports on them. All of it is plain data. */
import type { Range } from '../../../../shared/ranges.ts';
import type { Program } from '../../../ir/lowered/program.ts';
import { loweredProgram } from '../../../replay/lowered-programs.ts';
import { KernelFault, OutOfWork } from '../../../simulator/launch-run.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import { programFor } from '../../../trace/launch-memory.ts';
import { Trial, type TrialInputs, type TrialLimits, type Work } from '../../execution/trial.ts';
import { examine } from '../kernel/examine.ts';
import type { Examiner } from '../kernel/examined.ts';
import type { Example, Occurrence } from '../ledger.ts';
import { footprintOf, type Footprint } from './footprint.ts';

/** By memory id. */
export type Buffers = ReadonlyMap<number, Uint8Array>;

export interface Piece {
  readonly command: LaunchCommand;
  readonly inputs: Pick<TrialInputs, 'grid' | 'nulled' | 'unwritten'> & { readonly bound: Buffers };
  readonly addressed: readonly { readonly id: number; readonly start: bigint; readonly size: number }[];
  /** By index: runs of them, or a list. */
  readonly workgroups: readonly (Range | number)[];
  readonly limits: Omit<TrialLimits, 'tick'>;
  readonly wantsFootprint: boolean;
  /** In shared memory, and at first like the inputs. It writes what it changed there. */
  readonly outputs?: Record<'bound' | 'unwritten', Buffers>;
}

export interface PieceReport extends Work {
  /** Without their kernel, whose code is long. */
  readonly occurrences: readonly (Omit<Occurrence, 'example'> & { readonly example: Example })[];
  readonly milliseconds: number;
  /** How many workgroups ran, and whether that is all of them. */
  readonly finished: number;
  readonly isDone: boolean;
  readonly footprint: Footprint;
  readonly fault?: { readonly message: string; readonly isOutOfWork: boolean };
}

/** The other threads. */
export interface Crew {
  readonly size: number;
  examine(piece: Piece): Promise<PieceReport>;
}

/** Byte by byte, since another piece may be changing the rest of a word. */
function writeChanges(before: Uint8Array, after: Uint8Array, target: Uint8Array): void {
  const BLOCK = 4096;
  for (let start = 0; start < after.length; start += BLOCK) {
    const end = Math.min(after.length, start + BLOCK);
    if (Buffer.compare(before.subarray(start, end), after.subarray(start, end)) === 0) continue;
    for (let i = start; i < end; i++) if (before[i] !== after[i]) target[i] = after[i] as number;
  }
}

function trialOf({ catalog }: Pick<Examiner, 'catalog'>, piece: Piece): Trial {
  const { operation } = piece.command;
  const program = programFor(catalog, operation, loweredProgram(catalog, operation.kernel) as Program);
  const addressed = piece.addressed.map(({ id, ...place }) => ({ ...place, memory: program.memories[id] as never }));
  const chosen = piece.workgroups.flatMap((each) =>
    typeof each === 'number' ? each : Array.from({ length: each.size }, (_, i) => each.offset + i),
  );
  return new Trial({ ...piece.inputs, program, addressed, chosen }, { ...piece.limits, tick: () => {} });
}

export function examinePiece(context: Omit<Examiner, 'ledger'>, piece: Piece): PieceReport {
  const occurrences: PieceReport['occurrences'][number][] = [];
  const add = (occurrence: Occurrence): void =>
    void occurrences.push({ ...occurrence, kernel: null, example: occurrence.example() });
  const start = performance.now();
  const trial = trialOf(context, piece);
  const took = (): Pick<PieceReport, 'occurrences' | 'spent' | 'milliseconds'> => ({
    occurrences,
    spent: trial.spent,
    milliseconds: performance.now() - start,
  });
  try {
    const { run } = examine({ ...context, ledger: { add } }, piece.command, trial);
    for (const part of ['bound', 'unwritten'] as const) {
      for (const { id } of trial.written) {
        const [before, after] = [piece.inputs[part]?.get(id), run.setup[part]?.get(id) as Uint8Array | undefined];
        const target = piece.outputs?.[part].get(id);
        if (before && after && target) writeChanges(before, after, target);
      }
    }
    const footprint = piece.wantsFootprint ? footprintOf(run) : new Map();
    return { ...took(), copying: trial.copying, finished: run.finished, isDone: run.isDone, footprint };
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
    const fault = { message: error.message, isOutOfWork: error instanceof OutOfWork };
    return { ...took(), copying: 0, finished: 0, isDone: false, footprint: new Map(), fault };
  }
}
