/** The names in scope at each step, with each distinct state of one stored once. */
import type { DataType } from '../../../shared/data-type.ts';
import type { Local } from '../../../shared/debugger.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { SourceStep } from '../../simulator/flavour.ts';
import type { Views } from '../../simulator/views.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { MemoryPlace, Scope } from '../../ir/lowered/program.ts';
import { paddedSize } from '../../ir/types.ts';
import { formatStored, formatValue } from './values.ts';

function formatPlace({ memory, type, offset, indices }: MemoryPlace, { views }: Workgroup, thread: number): string {
  // The registers that hold those indices are not among a step's values.
  if (indices.length > 0) return `part of ${memory.variable?.name ?? 'an array'}`;
  const [own, size] = [views[memory.id] as Views, paddedSize(memory.type)];
  const isPerThread = memory.space === 'local' && own.byte.length > size;
  return formatStored(type, own, offset + (isPerThread ? thread * size : 0));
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
    let next = 0;
    const texts = new Map<Scope, string>();
    const visible = new Map<string, Scope>();
    for (let scope = step.scope; scope; scope = scope.outer) {
      const { name, type, value } = scope;
      if (typeof value === 'string') texts.set(scope, `points into ${value}`);
      else if ('memory' in value) texts.set(scope, formatPlace(value, workgroup, thread));
      else
        texts.set(
          scope,
          formatValue(type as DataType, () => registers[next++] ?? null),
        );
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
