import type { Oddities, Tally } from '../../../../shared/plots.ts';
import type { Values } from './values.ts';

/** Sums up values, which must come in order of index. */
export class Counter {
  minAt = 0;
  maxAt = 0;
  private min = Infinity;
  private max = -Infinity;
  private sum = 0;
  private finite = 0;
  private nan = 0;
  private infinite = 0;
  private missing = 0;
  private firstNonFinite: number | null = null;

  /** Takes the indices `from` up to `to`, of values whose first has the index `base`. */
  add({ numbers, isMissing }: Values, base: number, from: number, to: number): void {
    for (let index = from; index < to; index++) {
      const value = numbers[index - base] ?? 0;
      if (isMissing[index - base] === 1) this.missing++;
      else if (Number.isFinite(value)) {
        this.finite++;
        this.sum += value;
        if (value < this.min) {
          this.min = value;
          this.minAt = index;
        }
        if (value > this.max) {
          this.max = value;
          this.maxAt = index;
        }
      } else {
        if (Number.isNaN(value)) this.nan++;
        else this.infinite++;
        this.firstNonFinite ??= index;
      }
    }
  }

  get oddities(): Oddities {
    return { nan: this.nan, infinite: this.infinite, missing: this.missing, firstNonFinite: this.firstNonFinite };
  }

  get tally(): Tally {
    const { min, max, sum, finite } = this;
    // The sum of huge f64 values may overflow.
    const mean = Math.min(max, Math.max(min, sum / finite));
    return { ...this.oddities, finite: finite > 0 ? { min, max, mean } : null };
  }
}
