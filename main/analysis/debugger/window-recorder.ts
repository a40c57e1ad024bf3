/** Keeps the full state of the steps around one. */
import type { CellState, Effect, StepState, StepWindow } from '../../../shared/debugger.ts';
import type { SourceStep } from '../../simulator/flavour.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { ThreadListener } from './follower.ts';
import { Locals } from './locals.ts';
import { WorkgroupMemory } from './workgroup-memory.ts';

/** Steps on each side. */
const REACH = 1000;
/** The other threads can write thousands of cells at each barrier, so a side ends early with this many. */
const MOST_WRITES = 30_000;
/** Copying an array is one step. */
const MOST_EFFECTS = 200;

type OpenStep = Omit<StepState, 'effects' | 'omitted'> & { effects: Effect[]; omitted: number };

interface Running {
  readonly state: OpenStep;
  /** How many more effects to list. Those of its calls count apart, so that they cannot crowd out its own store. */
  readonly room: { own: number; others: number };
}

export class WindowRecorder implements ThreadListener {
  readonly memory: WorkgroupMemory;
  private readonly locals = new Locals();
  private steps: OpenStep[] = [];
  private snapshot: CellState[] = [];
  private from: number;
  private writes = 0;
  private number = -1;
  /** By depth, the statements that are running, where they are in the window. */
  private readonly running: (Running | undefined)[] = [];

  /** With `runsOn`, the thread goes on to its end after the window. */
  constructor(
    program: Program,
    private readonly thread: number,
    private readonly wanted: number,
    private readonly runsOn: boolean,
  ) {
    this.memory = new WorkgroupMemory(program);
    this.from = Math.max(0, wanted - REACH);
  }

  get window(): StepWindow {
    return { from: this.from, steps: this.steps, locals: this.locals.all, memory: this.snapshot };
  }

  step(number: number, { depth }: SourceStep): boolean | 'stop' {
    this.number = number;
    this.running.length = depth;
    const isPast = number > this.wanted + REACH || (number > this.wanted && this.writes > 2 * MOST_WRITES);
    if (isPast) return this.runsOn || this.running.some(Boolean) ? false : 'stop';
    if (number < this.from) this.memory.forgetRecent();
    // The step before the window tells which locals have changed at its first.
    return number >= this.from - 1;
  }

  values(step: SourceStep, registers: readonly (ScalarValue | null)[], workgroup: Workgroup): void {
    const { memory, number } = this;
    const locals = this.locals.describe(step, registers, workgroup, this.thread);
    if (number < this.from) return;
    if (number <= this.wanted && this.writes > MOST_WRITES) [this.from, this.steps, this.writes] = [number, [], 0];
    if (number === this.from) this.snapshot = memory.allIn(workgroup);
    const state = { locals, effects: [], omitted: 0, written: memory.recentIn(workgroup) };
    this.running[step.depth] = { state, room: { own: MOST_EFFECTS, others: MOST_EFFECTS } };
    this.steps.push(state);
    this.writes += state.written.length;
    memory.forgetRecent();
  }

  /** Every running statement lists it, so that stepping over a call hides nothing. */
  effect(_line: number, depth: number, describe: () => Effect): void {
    let effect: Effect | undefined;
    for (const [level, running] of this.running.entries()) {
      if (!running) continue;
      if (running.room[level === depth ? 'own' : 'others']-- > 0) running.state.effects.push((effect ??= describe()));
      else running.state.omitted++;
    }
  }

  workgroupWrite(memory: number, offset: number, thread: number, line: number): void {
    this.memory.noteWrite(memory, offset, thread, line);
  }
}
