/** How the terminal and the app word a sweep. */
import type { Sweep, SweepRow } from './comparison.ts';
import { describeTunings } from './tuning.ts';

export function describeSpeedup({ speedup, withinNoise }: Pick<SweepRow, 'speedup' | 'withinNoise'>): string {
  if (speedup === null) return '';
  if (withinNoise) return 'within the noise';
  return speedup > 1 ? `${speedup.toFixed(2)}x faster` : `${(1 / speedup).toFixed(2)}x slower`;
}

export function describeOutput({ run, equal }: SweepRow): string {
  return run === null ? 'did not run' : equal === null ? 'not all compared' : equal ? 'agrees' : 'differs';
}

export function describeFastest({ rows, fastest, isFastestChecked }: Sweep): string {
  const best = rows[fastest ?? -1];
  if (!best) return 'None is both right and measurably faster than the original.';
  const checked = `Its output agrees, and no fault appears${isFastestChecked ? '' : ' in what could be checked'}.`;
  return `The fastest is ${describeTunings(best.tunings)}. ${checked}`;
}
