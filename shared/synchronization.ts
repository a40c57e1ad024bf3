/** A program's own barriers, as reports name them. */
import type { FindingLocation } from './findings.ts';
import type { CommandRef, Hazard } from './model.ts';

/** In the names of main/trace/synchronization.ts. */
export interface ScopeNames {
  readonly stages: readonly string[];
  readonly accesses: readonly string[];
}

export interface DependencyNames {
  readonly source: ScopeNames;
  readonly destination: ScopeNames;
}

export interface UnorderedCommand extends Omit<CommandRef, 'site'> {
  readonly startNs: number;
  /** Null for the host. */
  readonly queue: number | null;
  /** Of a launch's access, in its own kernel. */
  readonly line: FindingLocation | null;
}

/** Two commands that touch the same bytes, with nothing to order them. */
export interface UnorderedPair {
  readonly hazard: Hazard;
  readonly earlier: UnorderedCommand;
  readonly later: UnorderedCommand;
  /** The barrier that would. Null where it takes a semaphore or a wait. */
  readonly add: DependencyNames | null;
}

export function describeScope({ stages, accesses }: ScopeNames): string {
  return `${stages.join(', ') || 'no stage'}${accesses.length > 0 ? ` (${accesses.join(', ')})` : ''}`;
}

export function describeDependency({ source, destination }: DependencyNames): string {
  return `${describeScope(source)} → ${describeScope(destination)}`;
}

/** Without the accesses, and with all of a barrier's dependencies as one. */
export function describeStages(dependencies: readonly DependencyNames[]): string {
  const stagesOf = (side: keyof DependencyNames): string =>
    describeScope({ stages: [...new Set(dependencies.flatMap((each) => each[side].stages))], accesses: [] });
  return `${stagesOf('source')} → ${stagesOf('destination')}`;
}
