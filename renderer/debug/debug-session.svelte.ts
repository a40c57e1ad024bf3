import type { Request } from '../../shared/api.ts';
import type { StepWindow, ThreadPath, ThreadRun } from '../../shared/debugger.ts';
import { Job } from '../client/job.svelte.ts';
import type { DebugTarget } from '../trace/debug-target.ts';

/** One thread's steps, and the state of those near the one that is shown. */
export class DebugSession {
  path = $state.raw<ThreadPath>();
  step = $state(0);
  /** The thread never reaches the line that was sought. */
  missedLine = $state<number>();
  /** The last job, which holds its progress or its failure. */
  job = $state.raw<Job<'debugThread'>>();
  #window = $state.raw<StepWindow>();
  #isClosed = false;

  constructor(
    private readonly trace: string,
    private readonly run: number,
    readonly target: DebugTarget,
  ) {}

  /** Undefined while the shown step is outside it. */
  get window(): StepWindow | undefined {
    const known = this.#window;
    return known && this.step >= known.from && this.step < known.from + known.steps.length ? known : undefined;
  }

  async open(): Promise<void> {
    const { at } = this.target;
    const run = await this.#run({});
    if (!run?.path) return;
    if (run.step === null && typeof at === 'object') this.missedLine = at.line;
    [this.path, this.#window, this.step] = [run.path, run.window, run.step ?? 0];
  }

  /** One job runs at a time, so a dragged scrubber cannot start a process for each step that it passes. */
  async goTo(step: number): Promise<void> {
    this.step = step;
    while (!this.window && !this.job?.active && !this.#isClosed) {
      const run = await this.#run({ at: this.step, withPath: false });
      if (!run) return;
      this.#window = run.window;
    }
  }

  retry(): Promise<void> {
    return this.path ? this.goTo(this.step) : this.open();
  }

  close(): void {
    this.#isClosed = true;
    void this.job?.stop();
  }

  #run(changes: Partial<Request<'debugThread'>>): Promise<ThreadRun | undefined> {
    this.job = new Job('Debug', 'debugThread', { trace: this.trace, run: this.run, ...this.target, ...changes });
    return this.job.result;
  }
}
