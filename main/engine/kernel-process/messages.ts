/** What the engine asks of the process that runs kernels, and what it hears back. */
import type { Finding } from '../../../shared/findings.ts';

export interface TraceFile {
  /** As the user knows it, and the file to open. */
  readonly path: string;
  readonly file: string;
}

export type ToWorker = { readonly task: string; readonly request: unknown } | 'stop';

export interface Status {
  readonly message: string;
  readonly fraction?: number;
  /** Changes whenever work is known to have moved on. */
  readonly ticks: number;
  /** Such as "launch 3 (reduce)"; empty when none is running. */
  readonly running: string;
}

export type FromWorker =
  | ({ readonly type: 'status' } & Status)
  | { readonly type: 'found'; readonly findings: readonly Finding[] }
  /** Everything has compiled, and commands are about to run. */
  | { readonly type: 'started'; readonly timeoutSeconds: number }
  | { readonly type: 'done'; readonly result: unknown }
  | { readonly type: 'failed'; readonly message: string };
