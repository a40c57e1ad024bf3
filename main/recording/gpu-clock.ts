/** Places one device's timestamps on the run's clock. */
export class GpuClock {
  /** The least that has no launch start before it was submitted. It only grows, so order is kept. */
  private shift = -Infinity;

  constructor(
    private readonly origin: bigint,
    private readonly nsPerTick = 1,
  ) {}

  startedAfter(timestamp: bigint, submittedNs: number): void {
    this.shift = Math.max(this.shift, submittedNs - this.sinceOrigin(timestamp));
  }

  timeOf(timestamp: bigint): number {
    return this.sinceOrigin(timestamp) + this.shift;
  }

  private sinceOrigin(timestamp: bigint): number {
    return Math.round(Number(timestamp - this.origin) * this.nsPerTick);
  }
}
