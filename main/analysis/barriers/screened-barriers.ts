/** Judges a long launch's barriers with a GPU, which finds the workgroups that may race without each. The simulator runs only those. */
import { FLAG } from '../../ir/lowered/screen/contract.ts';
import type { Barrier, Instruction, Program } from '../../ir/lowered/program.ts';
import { countChosen, type Trial } from '../execution/trial.ts';
import type { Screened } from '../screen/screen.ts';
import type { Screening } from '../screen/screening.ts';
import type { Call, KernelBarriers } from './kernel-barriers.ts';

/** Each round shows the simulator this many of the flagged workgroups. */
const SHOWN = 2;

/** Threads still wait at these calls, which order nothing. */
function withoutOrder(program: Program, calls: readonly Call[]): Program {
  const weaken = (barrier: Barrier): Barrier =>
    !barrier.isImplicit && calls.some(({ span }) => span.start === barrier.span.start)
      ? { ...barrier, orders: [] }
      : barrier;
  const barriers = new Map(program.barriers.map((barrier) => [barrier, weaken(barrier)]));
  const all = (body: readonly Instruction[]): Instruction[] =>
    body.map((each) => {
      if (each.op === 'barrier') return { ...each, barrier: barriers.get(each.barrier) ?? weaken(each.barrier) };
      if (each.op === 'if') return { ...each, accept: all(each.accept), reject: all(each.reject) };
      return each.op === 'loop' || each.op === 'block' ? { ...each, body: all(each.body) } : each;
    });
  return { ...program, body: all(program.body), barriers: [...barriers.values()] };
}

function racing({ flagged, flags }: Screened): number[] {
  return flagged.filter((workgroup) => (flags[workgroup] as number) & (FLAG.race | FLAG.storageRace));
}

export class ScreenedBarriers {
  /** Kept, since the screen compiles once for each program. */
  private readonly variants = new WeakMap<Program, Map<string, Program>>();

  constructor(private readonly screening: Screening) {}

  /**
   * `trial` has all of the launch, and `screened` is what it gave as it stands. False if the simulator has to run all of it.
   *
   * @throws KernelFault
   */
  async examine(barriers: KernelBarriers, trial: Trial, launch: number, screened: Screened): Promise<boolean> {
    const show = (workgroups: readonly number[]): void =>
      barriers.examineSome(trial.aside({ chosen: [...new Set(workgroups)].sort((a, b) => a - b) }), launch);
    // A barrier may then order what the screen cannot tell apart.
    if (racing(screened).length > 0) return false;
    if (barriers.launches === 0) show([0, countChosen(trial.inputs) - 1]);
    const mayOrderAtomics = trial.program.sites.some(({ isAtomic }) => isAtomic);

    for (let before = ''; ;) {
      const open = barriers.calls.filter(({ need }) => !need);
      const state = open.map(({ span, isRemovable }) => [span.start, isRemovable]).join();
      if (open.length === 0) return true;
      if (state === before || mayOrderAtomics || open.some(({ isReached }) => !isReached)) return false;
      before = state;
      const flagged = await this.racingWithout(trial, open);
      if (!flagged?.length) return flagged !== null;
      show(flagged.slice(-SHOWN));
    }
  }

  /** Without the removable ones together, and without each of the others alone. Null if the GPU declines. */
  private async racingWithout({ inputs, program }: Trial, open: readonly Call[]): Promise<number[] | null> {
    const variants = this.variants.get(program) ?? new Map<string, Program>();
    this.variants.set(program, variants);
    const alone = open.filter(({ isRemovable }) => !isRemovable).map((call) => [call]);
    for (const calls of [open.filter(({ isRemovable }) => isRemovable), ...alone]) {
      if (calls.length === 0) continue;
      const key = calls.map(({ span }) => span.start).join();
      const variant = variants.get(key) ?? withoutOrder(program, calls);
      variants.set(key, variant);
      const screened = await this.screening.again({ ...inputs, program: variant });
      const flagged = screened && racing(screened);
      if (flagged?.length !== 0) return flagged;
    }
    return [];
  }
}
