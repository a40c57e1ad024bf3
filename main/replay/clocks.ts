/**
 * A replay leaves the GPU idle while it reads the trace, and an idle GPU lowers its clocks: an H200 from 1,980 MHz to 345
 * within seconds, which makes kernels five times slower. So timed work follows a fixed piece of arithmetic, which is
 * repeated until it runs as fast as it ever has.
 */

/** Steps of one thread's arithmetic: a few milliseconds, with no memory traffic to disturb the caches. */
export const SPIN_STEPS = 400_000;
/** The first time, there is no speed to aim for, and this has to be long enough for the clocks to rise. */
const FIRST_MS = 600;
/** An H200 takes up to 350 ms to raise its clocks, and lowers them after 2 s. This keeps them from falling in a pass. */
const KEEP_UP = { everyMs: 1000, forMs: 200 };
/** A GPU that is hot or shared may never be as fast again. */
const GIVE_UP_MS = 2000;
const AS_FAST = 1.05;

export class Clocks {
  private fastestMs = Infinity;
  private keptUpAtMs = 0;

  /** `spin` runs the arithmetic once, and waits for it. */
  constructor(private readonly spin: () => Promise<void>) {}

  async raise(): Promise<void> {
    const start = performance.now();
    const isDue = start - this.keptUpAtMs > KEEP_UP.everyMs;
    const leastMs = this.fastestMs === Infinity ? FIRST_MS : isDue ? KEEP_UP.forMs : 0;
    let fastestNowMs = Infinity;
    for (let now = start; now - start < GIVE_UP_MS;) {
      const before = now;
      await this.spin();
      now = performance.now();
      fastestNowMs = Math.min(fastestNowMs, now - before);
      this.fastestMs = Math.min(this.fastestMs, fastestNowMs);
      if (now - start >= KEEP_UP.forMs) this.keptUpAtMs = now;
      if (now - start >= leastMs && now - before <= AS_FAST * this.fastestMs) return;
    }
    this.fastestMs = fastestNowMs;
  }
}
