import type { RunSummary } from './model.ts';

/** Of a recorded command that failed. A trace has it only in the words of its ending. */
export function failingStatusOf({ ending }: RunSummary): number | undefined {
  return Number(/exited with status (\d+)/.exec(ending)?.[1]) || undefined;
}
