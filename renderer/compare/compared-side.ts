import type { ShownRun } from '../trace/shown-run.ts';

export interface ComparedSide {
  readonly run: ShownRun;
  /** Such as "Run 2", with the file's name for a run of another trace. */
  readonly name: string;
  /** Absent for a run of another trace. */
  readonly showLaunch: ((launch: number) => void) | undefined;
}
