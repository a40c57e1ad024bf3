/** Two launches that stand for each other, and the buffers that they bind. */
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Binding, BufferRange } from '../../trace/operations.ts';
import { intersect } from '../../../shared/ranges.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { meaningOf } from '../../trace/program-types.ts';
import { kernelStoresFloatBits } from './float-bits.ts';
import { INDIRECT_BYTES } from '../../trace/uses.ts';
import { WORDS, type Counterparts, type Positions, type RunPair } from './run-pair.ts';
import type { ValueDifferences } from './values.ts';

export interface BoundCounterparts extends Counterparts {
  readonly isWritable: boolean;
  /** Null for the arguments of an indirect launch. */
  readonly slot: Binding | null;
}

export interface ComparedBuffer {
  readonly parts: BoundCounterparts;
  /** Null when a run lacks the bytes. */
  readonly found: ValueDifferences | null;
}

export interface LaunchPair {
  readonly left: LaunchCommand;
  readonly right: LaunchCommand;
  readonly before: Positions;
  readonly after: Positions;
  readonly buffers: readonly BoundCounterparts[];
  readonly textures: readonly (readonly [left: Binding, right: Binding])[];
  /** The slots of either that cannot be compared whole: textures, and buffers with no counterpart of their size. */
  readonly unmatched: readonly Binding[];
}

/** A refused launch may bind more than its buffer has. */
function boundRange(catalog: Catalog, { resource: buffer, range }: Binding): BufferRange {
  const whole = { offset: 0, size: catalog.bufferSize(buffer) };
  return { buffer, ...((range && intersect(range, whole)) ?? { offset: 0, size: 0 }) };
}

function usedSlots(catalog: Catalog, { operation }: LaunchCommand): Binding[] {
  return catalog.bindings(operation.bindingSet).filter(({ kind, kernelAccess }) => kind !== 'sampler' && kernelAccess);
}

function isOneSlot(a: Binding, b: Binding): boolean {
  return a.group === b.group && a.binding === b.binding && a.element === b.element;
}

/** By name first: a changed program may have moved its variables to other slots. */
function counterpartOf(slot: Binding, ours: readonly Binding[], theirs: readonly Binding[]): Binding | undefined {
  const { name, element } = slot;
  const isTaken = (other: Binding): boolean => other.name !== null && ours.some((own) => own.name === other.name);
  return (
    theirs.find((other) => name !== null && other.name === name && other.element === element) ??
    theirs.find((other) => isOneSlot(slot, other) && !isTaken(other))
  );
}

export function pairLaunches(pair: RunPair, left: LaunchCommand, right: LaunchCommand): LaunchPair {
  const { catalog } = pair.left;
  const [ourSlots, theirSlots] = [usedSlots(catalog, left), usedSlots(pair.right.catalog, right)];
  const [ours, theirs] = [ourSlots.filter(({ range }) => range), theirSlots.filter(({ range }) => range)];
  // Runs of one trace bind the same buffers, whatever an edit calls them and whether or not it still uses them.
  const slots: (readonly [Binding, Binding | undefined, LaunchCommand])[] = pair.isOneTrace
    ? [
        ...ours.map((slot) => [slot, theirs.find((other) => isOneSlot(slot, other)) ?? slot, left] as const),
        ...theirs
          .filter((slot) => !ours.some((own) => isOneSlot(slot, own)))
          .map((slot) => [slot, slot, right] as const),
      ]
    : ours.map((slot) => [slot, counterpartOf(slot, ours, theirs), left]);

  const matched = new Set<Binding>();
  const buffers = slots.flatMap(([slot, other, { operation }]): BoundCounterparts[] => {
    if (!other) return [];
    const { group, binding } = slot;
    const { name, type } = meaningOf(catalog, operation.kernel, slot);
    const [range, otherRange] = [boundRange(catalog, slot), boundRange(pair.right.catalog, other)];
    if (range.size === otherRange.size) matched.add(slot).add(other);
    const isDeclared = type && operation === left.operation;
    return [
      {
        left: range,
        right: otherRange,
        variable: name,
        type: type ?? WORDS,
        base: range.offset,
        holdsFloatBits: pair.tolerance !== null && kernelStoresFloatBits(catalog, operation.kernel, slot),
        view: isDeclared ? { as: 'binding', launch: left.launch, group, binding } : { as: 'scalar', scalar: 'u32' },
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
  const [ourTextures, theirTextures] = [ourSlots, theirSlots].map((all) => all.filter(({ range }) => !range)) as [
    Binding[],
    Binding[],
  ];
  const textures = ourTextures.flatMap((slot) => {
    const other = counterpartOf(slot, ourTextures, theirTextures);
    return other ? [[slot, other] as const] : [];
  });
  return {
    left,
    right,
    buffers,
    textures,
    unmatched: [...ourSlots, ...theirSlots].filter((slot) => !matched.has(slot)),
    before: [left.position, right.position],
    after: [left.position + 1, right.position + 1],
  };
}
