/** An expression at a line, for every thread that comes there. */
import { z } from 'zod';
import { coordinates, onCpu } from './debugger.ts';
import type { ThreadRef } from './findings.ts';
import type { Json } from './json.ts';

export const USUAL_WATCH_LIMIT = 100;

/** Which threads of a launch are heard, and how much of them. */
export const someThreads = onCpu.extend({
  /** With it, that workgroup runs first and alone. */
  workgroup: coordinates.optional(),
  local: coordinates.optional(),
  limit: z.int().positive().default(USUAL_WATCH_LIMIT),
});

export const watchRequest = someThreads.extend({
  line: z.int().positive(),
  expression: z.string(),
  condition: z.string().optional(),
});
export type WatchRequest = z.infer<typeof watchRequest>;

export interface WatchedValue {
  readonly thread: ThreadRef;
  /** The debugger's step that comes next. */
  readonly step: number;
  /** What JSON has no number for is a string, and what nothing has written, or is out of bounds, is null. */
  readonly value: Json;
  readonly text: string;
}

export interface Watched {
  /** `after` is for an expression that needs what the line declares. */
  readonly side: 'before' | 'after';
  readonly type: string | null;
  /** The first that were met, by workgroup, thread and step. */
  readonly values: readonly WatchedValue[];
  readonly omitted: number;
  /** Why the launch did not run to its end, in a sentence. */
  readonly cutShort: string | null;
}
