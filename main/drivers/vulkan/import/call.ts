/** What each part of the importer is given. */
import type { RunBuilder } from '../../../recording/run-builder.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { constant } from '../tables.ts';
import type { Fields, Uint64 } from './decode.ts';
import type { Gaps } from './gaps.ts';
import type { Handle } from './handles.ts';
import type { Note } from './records.ts';

/** What all processes share. */
export interface Session {
  readonly builder: RunBuilder;
  readonly catalog: Catalog;
  readonly gaps: Gaps;
  newId(): number;
}

export interface Call {
  /** Without any suffix of an extension that has since become core. */
  readonly name: string;
  readonly seq: number;
  /** Of the host's writes that were noticed at it, which come just before it. */
  readonly writeSeq: number | undefined;
  readonly timeNs: number;
  readonly durationNs: number;
  readonly site: number | null;
  readonly thread: number;
  readonly result: bigint;
  /** Its first argument. */
  readonly target: Handle;
  /** 0 before there is one. */
  readonly device: number;
  /** The notes that it gave rise to, and the structs among them. */
  readonly notes: readonly Note[];
  readonly structs: readonly Fields[];
}

/** By command. Each states the arguments that it reads. */
export type Handlers = Readonly<Record<string, (args: never, call: Call) => void>>;

export function hasFlag(flags: Uint64 | undefined, name: string): boolean {
  return (BigInt(flags ?? 0) & constant(name)) !== 0n;
}

/** A size may be `VK_WHOLE_SIZE`, and a count `VK_REMAINING_…`. */
export function atMost(size: Uint64, rest: number): number {
  return Math.max(0, Math.min(Number(size), rest));
}
