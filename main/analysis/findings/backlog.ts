/** What is left to do for commands that have been passed, in their order, while other threads examine some of them. */
const MOST_STEPS = 512;
const MOST_BYTES = 2 ** 28;
/** For each core, so that none waits while a long launch holds up the line. */
const MOST_AWAY = 4;

export interface Step {
  /** How much memory it holds on to. */
  readonly bytes: number;
  /** It waits for another thread. */
  readonly isAway: boolean;
  finish(): void | Promise<void>;
}

export class Backlog {
  private readonly steps: Step[] = [];
  private bytes = 0;
  private away = 0;

  constructor(private readonly cores: number) {}

  /** By counts alone and not by what is ready, so that the budget hears of each launch at the same point every time. */
  async add(step: Step): Promise<void> {
    this.steps.push(step);
    this.count(step, 1);
    const isFull = (): boolean =>
      this.away > MOST_AWAY * this.cores ||
      this.steps.length > MOST_STEPS ||
      (this.bytes > MOST_BYTES && this.away > 1);
    while (this.steps[0]?.isAway === false || isFull()) await this.finishFirst();
  }

  async drain(): Promise<void> {
    while (this.steps.length > 0) await this.finishFirst();
  }

  private finishFirst(): void | Promise<void> {
    const step = this.steps.shift() as Step;
    this.count(step, -1);
    return step.finish();
  }

  private count({ bytes, isAway }: Step, sign: number): void {
    this.bytes += sign * bytes;
    this.away += sign * Number(isAway);
  }
}
