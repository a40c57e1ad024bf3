/** How a driver takes part in a recording. Nothing of what its frames hold gets past this. */
import type { Api } from '../trace/api.ts';
import type { Frame } from './frames.ts';
import type { RunBuilder } from './run-builder.ts';

/** What a recorder is told. */
export interface CaptureSettings {
  /** The folder for its streams; spool.ts has their names. */
  readonly spool: string;
  /** No timestamps and no copies of launch outputs. */
  readonly light: boolean;
  /** The most launch output to copy in all, in bytes. */
  readonly budget: number;
}

export interface ReadFrame {
  /** When it was written, on the run's clock. Of all streams' next frames, the earliest is written first. */
  readonly timeNs: number;
  /** Called in a transaction, and before its stream's next frame is read. */
  write(): void;
}

/** Turns the frames of all one API's streams into the commands of a run. */
export interface Importer {
  read(stream: string, frame: Frame): ReadFrame;
  /** Writes whatever it held back, in a transaction. Gives a clause that says why the run is incomplete, if it is. */
  finish?(): string | undefined;
}

/** The run's clock counts from `startMs`, in epoch milliseconds. */
export type CreateImporter = (builder: RunBuilder, startMs: number) => Importer;

export interface ImportedApi extends Api {
  readonly createImporter: CreateImporter;
  /** Why a program that started this API left no stream in the spool, if one did. */
  explainAbsence?(spool: string): string | undefined;
}
