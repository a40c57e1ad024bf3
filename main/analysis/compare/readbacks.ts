/** Compares what the program read back, by the types of the kernels that computed it. */
import type { BufferDifference } from '../../../shared/comparison.ts';
import { runtimeArray, scalarType, scalarsIn } from '../../../shared/data-type.ts';
import { nameOf } from '../../../shared/format.ts';
import { between, intersect, type Range } from '../../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../../shared/scalars.ts';
import { ADDRESS_GROUP } from '../../ir/ir.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getCommand, positionsOf } from '../../trace/commands.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, BufferRange, Command, Operation } from '../../trace/operations.ts';
import type { Contents } from '../../trace/contents.ts';
import { meaningOf } from '../../trace/program-types.ts';
import { kernelStoresFloatBits } from './float-bits.ts';
import { originsOf, type Origin } from '../../trace/origins.ts';
import { align, alignInOrder } from './align.ts';
import { WORDS, type ComparedSide, type Counterparts, type RunPair } from './run-pair.ts';

type Readback = Command<Operation & BufferRange>;

type Outcome = 'equal' | 'missing' | 'queries';

export interface ReadbackDifference {
  readonly output: BufferDifference;
  /** The buffer that the bytes were copied from, which is the one that people know. */
  readonly sourceName: string;
  readonly origin: Command | null;
}

export interface ReadbackComparison {
  readonly compared: number;
  readonly differing: number;
  /** No difference was found in them, but one run lacks all or part. Those of query results alone are in no count. */
  readonly uncompared: number;
  readonly first: ReadbackDifference | null;
}

function readbacksOf({ catalog: { trace }, run }: ComparedSide): Readback[] {
  return positionsOf(trace, run, 'readback').map((position) => getCommand(trace, run, position) as Readback);
}

/** The slot through which a launch may have written them; a bound one before one that its addresses lead to. */
function writerOf(catalog: Catalog, { command, source, size }: Origin): Binding | undefined {
  if (command?.operation.kind !== 'launch') return undefined;
  const isWriter = ({ resource, range, kernelAccess }: Binding): boolean =>
    resource === source.buffer &&
    (kernelAccess ?? 'read') !== 'read' &&
    !!range &&
    !!intersect(range, { ...source, size });
  const writers = catalog.bindings(command.operation.bindingSet).filter(isWriter);
  return writers.find(({ group }) => group !== ADDRESS_GROUP) ?? writers[0];
}

/**
 * A launch that follows addresses counts as writing every buffer that has one. What lies before and after the bytes that
 * it changed has an earlier origin, which knows their type. Null if there is nothing to take from it.
 */
function pastAddresses({ catalog, run, contents }: ComparedSide, origin: Origin): Origin[] | null {
  const { command, source, size } = origin;
  if (!command || writerOf(catalog, origin)?.group !== ADDRESS_GROUP) return null;
  const [before, after] = [0, 1].map(
    (step) => contents.side(source.buffer, command.position + step).read({ offset: source.offset, size }).bytes,
  ) as [Uint8Array, Uint8Array];
  const isChanged = (byte: number, i: number): boolean => byte !== before[i];
  const start = Math.max(0, after.findIndex(isChanged) & ~3);
  const end = Math.min(size, (after.findLastIndex(isChanged) + 4) & ~3);
  if (end - start === size) return null;
  const earlier = [between(0, start), between(end, size)].flatMap((part) =>
    originsOf(catalog.trace, run, source.buffer, { ...part, offset: source.offset + part.offset }, command.position),
  );
  const own = {
    ...between(source.offset + start, source.offset + end),
    command,
    source: { ...source, offset: source.offset + start },
  };
  return [...earlier, own]
    .filter((each) => each.size > 0)
    .map((each) => ({ ...each, offset: each.offset - source.offset + origin.offset }));
}

function typed(
  { catalog }: ComparedSide,
  origin: Origin,
): Pick<Counterparts, 'type' | 'base' | 'variable' | 'holdsFloatBits'> {
  const { command, source, offset } = origin;
  const operation = command?.operation;
  if (operation?.kind === 'launch') {
    const bound = writerOf(catalog, origin);
    if (bound) {
      return {
        type: meaningOf(catalog, operation.kernel, bound).type ?? WORDS,
        base: offset - source.offset + (bound.range?.offset ?? 0),
        variable: null,
        holdsFloatBits: kernelStoresFloatBits(catalog, operation.kernel, bound),
      };
    }
  }
  const scalar = operation?.kind === 'upload' ? ARRAY_SCALARS[operation.arrayType ?? ''] : undefined;
  const type = scalar === 'f32' || scalar === 'i32' ? runtimeArray(scalarType(scalar)) : WORDS;
  return { type, base: offset - source.offset, variable: null };
}

/** The first eight bytes in which two readbacks differ. Null if none do, and undefined if a run lacks some. */
function firstUnlike(pair: RunPair, ours: Readback, theirs: Readback): Range | null | undefined {
  const read = ({ contents }: ComparedSide, { operation, position }: Readback): Contents =>
    contents.side(operation.buffer, position + 1).read(operation);
  const [left, right] = [read(pair.left, ours), read(pair.right, theirs)];
  if (left.bytes.length !== right.bytes.length || left.missing.length + right.missing.length > 0) return undefined;
  if (Buffer.compare(left.bytes, right.bytes) === 0) return null;
  let index = 0;
  while (left.bytes[index] === right.bytes[index]) index++;
  return intersect({ offset: ours.operation.offset + index - (index % 8), size: 8 }, ours.operation) ?? undefined;
}

/** Types cost a search for each upload that made the bytes, so it finds as few as it can. */
function compareOne(
  pair: RunPair,
  ours: Readback,
  theirs: Readback,
  { hasQueries, isOnlyCounted }: { hasQueries: boolean; isOnlyCounted: boolean },
): ReadbackDifference | Outcome {
  const at = [ours.position + 1, theirs.position + 1] as const;
  if (!hasQueries && pair.holdsSameChunks({ left: ours.operation, right: theirs.operation }, at)) return 'equal';
  const unlike = firstUnlike(pair, ours, theirs);
  if (!hasQueries && unlike === null) return 'equal';
  // A tolerance goes by the size of all the values, so a few cannot be judged alone.
  const probed = unlike && isOnlyCounted && pair.tolerance === null && compareWithin(pair, ours, theirs, unlike);
  if (probed && typeof probed === 'object') return probed;
  const whole = { offset: ours.operation.offset, size: Math.min(ours.operation.size, theirs.operation.size) };
  return compareWithin(pair, ours, theirs, whole);
}

function compareWithin(pair: RunPair, ours: Readback, theirs: Readback, range: Range): ReadbackDifference | Outcome {
  const at = [ours.position + 1, theirs.position + 1] as const;
  const { buffer } = ours.operation;
  const { trace } = pair.left.catalog;
  const origins = originsOf(trace, pair.left.run, buffer, range, ours.position);
  // Timestamps and the like differ in every run.
  const computed = origins.filter(({ command }) => command?.operation.kind !== 'resolve');
  const hasQueriesAlone = computed.length < origins.length && computed.every(({ command }) => !command);
  if (hasQueriesAlone) return 'queries';
  let isWhole = ours.operation.size === theirs.operation.size;
  for (const origin of computed) {
    const { offset, size } = origin;
    const typing = typed(pair.left, origin);
    const [scalar = 'u32', ...others] = new Set(scalarsIn(typing.type));
    const parts: Counterparts = {
      left: { buffer, offset, size },
      right: {
        buffer: theirs.operation.buffer,
        offset: theirs.operation.offset + offset - ours.operation.offset,
        size,
      },
      view: { as: 'scalar', scalar: others.length === 0 ? scalar : 'u32' },
      ...typing,
    };
    const found = pair.compare(parts, at);
    isWhole &&= found !== null;
    if (!found?.differing) continue;
    const narrower = pair.tolerance === null ? null : pastAddresses(pair.left, origin);
    if (narrower) {
      computed.push(...narrower.filter(({ command }) => command?.operation.kind !== 'resolve'));
      continue;
    }
    const sourceName = nameOf(objectRef(trace, origin.source.buffer));
    return { output: pair.describe(parts, at, found), sourceName, origin: origin.command };
  }
  return isWhole ? 'equal' : 'missing';
}

export function compareReadbacks(pair: RunPair): ReadbackComparison {
  const [left, right] = [readbacksOf(pair.left), readbacksOf(pair.right)];
  const keys = ({ catalog }: ComparedSide, readbacks: readonly Readback[]): string[][] =>
    readbacks.map(({ operation: { buffer, size } }) => [`${size} ${catalog.object(buffer)?.label}`, String(size)]);
  const spans = pair.isOneTrace
    ? alignInOrder(left.length, right.length)
    : align(keys(pair.left, left), keys(pair.right, right));

  const hasQueries = positionsOf(pair.left.catalog.trace, pair.left.run, 'resolve').length > 0;
  let [compared, differing, uncompared] = [0, 0, 0];
  let first: ReadbackDifference | null = null;
  for (const span of spans) {
    if (span.left === null || span.right === null) uncompared += span.count;
    for (let i = 0; span.left !== null && span.right !== null && i < span.count; i++) {
      const result = compareOne(pair, left[span.left + i] as Readback, right[span.right + i] as Readback, {
        hasQueries,
        isOnlyCounted: first !== null,
      });
      if (result === 'missing') uncompared++;
      else if (result !== 'queries') compared++;
      if (typeof result === 'string') continue;
      differing++;
      first ??= result;
    }
  }
  return { compared, differing, uncompared, first };
}
