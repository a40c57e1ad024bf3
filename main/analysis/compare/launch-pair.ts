/** Two launches that stand for each other, and the buffers that they bind. */
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Binding, BufferRange } from '../../trace/operations.ts';
import { intersect } from '../../../shared/ranges.ts';
import { declarationAt, type Catalog } from '../catalog.ts';
import { kernelStoresFloatBits } from '../float-bits.ts';
import { INDIRECT_BYTES } from '../uses.ts';
import { WORDS, type Counterparts, type Positions, type RunPair } from './run-pair.ts';

export interface BoundCounterparts extends Counterparts {
  readonly isWritable: boolean;
  /** Null for the arguments of an indirect launch. */
  readonly slot: Binding | null;
}

export interface LaunchPair {
  readonly left: LaunchCommand;
  readonly right: LaunchCommand;
  readonly before: Positions;
  readonly after: Positions;
  readonly buffers: readonly BoundCounterparts[];
}

/** A refused launch may bind more than its buffer has. */
function boundRange(catalog: Catalog, { resource: buffer, range }: Binding): BufferRange {
  const whole = { offset: 0, size: catalog.bufferSize(buffer) };
  return { buffer, ...((range && intersect(range, whole)) ?? { offset: 0, size: 0 }) };
}

export function pairLaunches(pair: RunPair, left: LaunchCommand, right: LaunchCommand): LaunchPair {
  const used = (catalog: Catalog, { operation }: LaunchCommand): Binding[] =>
    catalog.bindings(operation.bindingSet).filter(({ range, kernelAccess }) => range && kernelAccess);
  const { catalog } = pair.left;
  const [ours, theirs] = [used(catalog, left), used(pair.right.catalog, right)];

  const buffers = ours.flatMap((slot): BoundCounterparts[] => {
    const { group, binding, name } = slot;
    // By name first: a changed program may have moved its variables to other slots.
    const isTaken = (other: Binding): boolean => other.name !== null && ours.some((own) => own.name === other.name);
    const other =
      theirs.find((candidate) => name !== null && candidate.name === name) ??
      theirs.find((candidate) => candidate.group === group && candidate.binding === binding && !isTaken(candidate));
    if (!other) return [];
    const type = declarationAt(catalog.kernel(left.operation.kernel), slot)?.type;
    const range = boundRange(catalog, slot);
    return [
      {
        left: range,
        right: boundRange(pair.right.catalog, other),
        variable: name,
        type: type ?? WORDS,
        base: range.offset,
        holdsFloatBits: pair.tolerance !== null && kernelStoresFloatBits(catalog, left.operation.kernel, slot),
        view: type ? { as: 'binding', launch: left.launch, group, binding } : { as: 'scalar', scalar: 'u32' },
        isWritable: slot.kernelAccess !== 'read' || other.kernelAccess !== 'read',
        slot,
      },
    ];
  });
  const [ourGrid, theirGrid] = [left.operation.indirect, right.operation.indirect];
  if (ourGrid && theirGrid) {
    buffers.push({
      left: { ...ourGrid, size: INDIRECT_BYTES },
      right: { ...theirGrid, size: INDIRECT_BYTES },
      variable: null,
      type: WORDS,
      base: ourGrid.offset,
      view: { as: 'scalar', scalar: 'u32' },
      isWritable: false,
      slot: null,
    });
  }
  return {
    left,
    right,
    buffers,
    before: [left.position, right.position],
    after: [left.position + 1, right.position + 1],
  };
}
