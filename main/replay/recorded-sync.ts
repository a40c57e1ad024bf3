/** What becomes of the program's own barriers, signals and waits when a plan departs from the recording. */
import type { Command, Operation } from '../trace/operations.ts';
import { MEMORY_ACCESSES, STAGES, type Dependency } from '../trace/synchronization.ts';

/** What recorded barriers order instead, by their positions in the recording. An empty list leaves one out. */
export type BarrierChanges = ReadonlyMap<number, readonly Dependency[]>;

const EVERYTHING = { stages: STAGES, accesses: MEMORY_ACCESSES };

/** It does no work of its own, and only orders the commands around it. */
export function onlyOrders({ kind }: Operation): boolean {
  return kind === 'barrier' || kind === 'signal' || kind === 'await';
}

export function* withBarriers(commands: Iterable<Command>, changes: BarrierChanges | 'none'): Generator<Command> {
  for (const command of commands) {
    const { operation, position } = command;
    const dependencies = changes === 'none' ? [] : changes.get(position);
    if (operation.kind !== 'barrier' || !dependencies) yield command;
    else if (dependencies.length > 0)
      yield { ...command, operation: { kind: 'barrier', dependencies, since: operation.since } };
  }
}

/** A program may rely on a wait to order two submits. Where a plan drops the wait, this goes ahead of `next`. */
export function barrierBefore(next: Command): Command {
  const operation = { kind: 'barrier', dependencies: [{ source: EVERYTHING, destination: EVERYTHING }] } as const;
  return { ...next, operation, launch: null, status: 'ran', reason: null };
}
