/** The thread debugger's requests and results. It keeps no state: each request runs the launch again, the same way. */
import { z } from 'zod';
import type { ThreadRef } from './findings.ts';
import type { Grid } from './model.ts';
import { SUBGROUP_SIZES } from './replay.ts';

/** A thread is followed no further than this. */
export const MOST_STEPS = 1_000_000;

const whole = z.int().nonnegative();
export const coordinates = z.tuple([whole, whole, whole]).readonly();

export const onCpu = z.object({
  /** With its edits. By default the recording. */
  run: whole.default(1),
  launch: whole,
  /** Orders the workgroups, subgroups and threads: 1 forward, 2 backward, others at random. */
  seed: whole.default(1),
  /** Null takes the recording's. */
  subgroupSize: z.literal(SUBGROUP_SIZES).nullable().default(null),
  /** The operations that one workgroup may take. An observed run is slow, so this too is about ten seconds. */
  workLimit: z.number().positive().default(2e9),
});

/** The first step that touches `element` at this line or leaves the variable `outOfBounds`; else the first at the line. */
const sought = z.object({ line: whole, element: z.string().optional(), outOfBounds: z.string().optional() });

export const debugRequest = onCpu.extend({
  thread: z.object({ workgroup: coordinates, local: coordinates }),
  /** The workgroups that the seed puts earlier run before the thread's, which otherwise is the first. */
  inTurn: z.boolean().default(false),
  /** The step that the window is to hold. */
  at: whole.or(sought).default(0),
  /** Without the path, the run ends with the window. */
  withPath: z.boolean().default(true),
});

/** `offset` counts from the start of the buffer. */
export const writerRequest = onCpu.extend({ buffer: whole, offset: whole, size: whole.min(1) });

export type CpuRequest = z.infer<typeof onCpu>;
export type SoughtStep = z.infer<typeof sought>;
export type DebugRequest = z.infer<typeof debugRequest>;
export type WriterRequest = z.infer<typeof writerRequest>;

/** A statement, once for each chain of calls that leads to it. */
export interface Statement {
  readonly line: number;
  /** From 1. The length may reach past the line's end. */
  readonly column: number;
  readonly length: number;
  /** The calls around it. */
  readonly depth: number;
  readonly function: string;
}

export interface ThreadPath {
  readonly kernel: string;
  readonly code: string;
  readonly grid: Grid;
  readonly workgroupSize: Grid;
  readonly subgroupSize: number;
  /** Some inputs were not in the trace, and come from running earlier launches on the CPU. */
  readonly hasComputedInputs: boolean;
  readonly statements: readonly Statement[];
  /** For each step, the statement that is about to run. */
  readonly steps: readonly number[];
  /** Why the steps end before the thread does, in a sentence. */
  readonly cutShort: string | null;
  /** The name of each scalar and vector in workgroup memory. */
  readonly cells: readonly string[];
}

export interface Local {
  readonly name: string;
  readonly type: string;
  readonly value: string;
  /** It is new, or differs from the function's previous step. */
  readonly changed: boolean;
}

/** What a thread does between one step and the next. */
export type Effect = { readonly line: number } & (
  | {
      readonly kind: 'reads' | 'writes' | 'updates';
      /** Such as `particles[3].position.x`. */
      readonly element: string;
      /** After the access. Null for a texture with several levels. */
      readonly value: string | null;
    }
  | {
      readonly kind: 'out-of-bounds';
      readonly isRead: boolean;
      readonly variable: string;
      readonly index: number;
      readonly limit: number;
    }
  | { readonly kind: 'barrier'; readonly name: string }
  | { readonly kind: 'prints'; readonly text: string }
);

export interface CellState {
  /** Its index in `ThreadPath.cells`. */
  readonly cell: number;
  readonly value: string;
  /** By `local_invocation_index`. Null while nothing has written it. */
  readonly writer: { readonly thread: number; readonly line: number } | null;
}

export interface StepState {
  /** Indices into the window's `locals`, in the order of declaration. */
  readonly locals: readonly number[];
  readonly effects: readonly Effect[];
  /** How many more effects there were. */
  readonly omitted: number;
  /** What any thread wrote to workgroup memory since the previous step. */
  readonly written: readonly CellState[];
}

export interface StepWindow {
  /** The number of its first step. */
  readonly from: number;
  readonly steps: readonly StepState[];
  readonly locals: readonly Local[];
  /** Workgroup memory at its first step. */
  readonly memory: readonly CellState[];
}

export interface ThreadRun {
  readonly path: ThreadPath | null;
  /** The step that was asked for, or the last. Null when the thread never reaches the line that was sought. */
  readonly step: number | null;
  readonly window: StepWindow;
}

export interface ElementWrite {
  readonly thread: ThreadRef;
  readonly step: number;
  readonly line: number;
  readonly isAtomic: boolean;
  readonly element: string;
  readonly value: string;
}

export interface ElementWriters {
  /** The last hundred, last first. */
  readonly writes: readonly ElementWrite[];
  readonly total: number;
  /** What a debug request needs to give the same steps and values. */
  readonly inTurn: boolean;
  /** Whether the CPU left the bytes that the run holds. Null when it lacks those. */
  readonly matchesRecording: boolean | null;
  /** The line of a write that left this binding's bounds, which a driver may have moved onto these bytes. */
  readonly strayLine: number | null;
}
