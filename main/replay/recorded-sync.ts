/** What becomes of the program's own barriers, signals and waits when a plan departs from the recording. */
import type { ApiTraits } from '../../shared/drivers.ts';
import type { Command, Operation } from '../trace/operations.ts';
import { MEMORY_ACCESSES, STAGES, type Dependency, type SyncScope } from '../trace/synchronization.ts';
import { barrierBefore, type Step } from './steps.ts';

/** What recorded barriers order instead, by their positions in the recording. An empty list leaves one out. */
export type BarrierChanges = ReadonlyMap<number, readonly Dependency[]>;

export const EVERYTHING: SyncScope = { stages: STAGES, accesses: MEMORY_ACCESSES };
export const FULL_DEPENDENCY: Dependency = { source: EVERYTHING, destination: EVERYTHING };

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

/** For a plan that drops the program's waits, which may be all that orders one submit after another. */
export function* withWaitsAsBarriers({ impliesBarriers }: ApiTraits, steps: Iterable<Step>): Generator<Step> {
  let hasWaited = false;
  for (const step of steps) {
    const [first] = step.commands;
    if (step.kind === 'submit' && first && hasWaited)
      yield { ...step, commands: [barrierBefore(first, [FULL_DEPENDENCY]), ...step.commands] };
    else yield step;
    hasWaited = step.kind === 'direct' && (hasWaited || (!impliesBarriers && first?.operation.kind === 'wait'));
  }
}
