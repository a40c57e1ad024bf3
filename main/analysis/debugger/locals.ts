/** The names in scope at each step, with each distinct state of one stored once. */
import type { DataType } from '../../../shared/data-type.ts';
import type { Local } from '../../../shared/debugger.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { SourceStep } from '../../simulator/flavour.ts';
import type { Views } from '../../simulator/views.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import { atomsOf, type MemoryPlace, type Scope } from '../../ir/lowered/program.ts';
import { paddedSize } from '../../ir/types.ts';
import { formatValue, storedSource, type ScalarSource } from './values.ts';

function sourceAt(
  { memory, offset, indices }: MemoryPlace,
  { views }: Workgroup,
  thread: number,
): ScalarSource | string {
  // The registers that hold those indices are not among a step's values.
  if (indices.length > 0) return `part of ${memory.variable?.name ?? 'an array'}`;
  const [own, size] = [views[memory.id] as Views, paddedSize(memory.type)];
  const isPerThread = memory.space === 'local' && own.byte.length > size;
  return storedSource(own, offset + (isPerThread ? thread * size : 0));
}

/** For each name in a step's scope, innermost first: what gives its scalars once, or else a text to show in their place. */
export function sourcesIn(
  step: SourceStep,
  registers: readonly (ScalarValue | null)[],
  workgroup: Workgroup,
  thread: number,
): Map<Scope, ScalarSource | string> {
  const sources = new Map<Scope, ScalarSource | string>();
  for (let scope = step.scope, start = 0; scope; scope = scope.outer) {
    const { value } = scope;
    if (typeof value === 'string') sources.set(scope, `points into ${value}`);
    else if ('memory' in value) sources.set(scope, sourceAt(value, workgroup, thread));
    else {
      let next = start;
      sources.set(scope, () => registers[next++] ?? null);
      start += atomsOf(value).length;
    }
  }
  return sources;
}

export class Locals {
  readonly all: Local[] = [];
  private readonly indices = new Map<string, number>();
  /** By depth, the values at that function's last step. */
  private readonly frames: Map<Scope, string>[] = [];

  /** Gives indices into `all`. */
  describe(
    step: SourceStep,
    registers: readonly (ScalarValue | null)[],
    workgroup: Workgroup,
    thread: number,
  ): number[] {
    const texts = new Map<Scope, string>();
    const visible = new Map<string, Scope>();
    for (const [scope, source] of sourcesIn(step, registers, workgroup, thread)) {
      const { name, type } = scope;
      texts.set(scope, typeof source === 'string' ? source : formatValue(type as DataType, source));
      if (!visible.has(name)) visible.set(name, scope);
    }
    const previous = this.frames[step.depth] ?? this.frames[step.depth - 1];
    this.frames.length = step.depth;
    this.frames.push(texts);
    return [...visible.values()].reverse().map((scope) => {
      const value = texts.get(scope) ?? '';
      const changed = previous !== undefined && previous.get(scope) !== value;
      return this.indexOf({ name: scope.name, type: scope.type.name, value, changed });
    });
  }

  private indexOf(local: Local): number {
    const key = JSON.stringify(local);
    const index = this.indices.get(key) ?? this.all.push(local) - 1;
    this.indices.set(key, index);
    return index;
  }
}
