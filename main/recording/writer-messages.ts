import type { NewRun } from '../trace/runs.ts';
import type { Output } from './output-file.ts';

export interface ProgramExit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Ending {
  readonly complete: boolean;
  readonly text: string;
}

export interface RecordingPlan {
  readonly output: Output;
  readonly spool: string;
  /** Another temporary folder that goes when the recording ends. */
  readonly scratch?: string;
  readonly run: NewRun;
  /** Epoch milliseconds, from which the run's times count. */
  readonly startMs: number;
}

export interface WriterJob extends RecordingPlan {
  /** Its folder in the list of unfinished recordings. */
  readonly entry?: string;
  readonly isPrompt: boolean;
  /** The program's process group, if no terminal can reach it. The writer stops it when the engine dies. */
  readonly group?: number;
}

export type FromWriter =
  | { readonly type: 'progress'; readonly launches: number }
  | { readonly type: 'done' }
  | { readonly type: 'failed'; readonly message: string };
