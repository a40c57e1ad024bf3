/**
 * An upload takes effect at once and a launch only when it is submitted, so a launch can miss the upload that it was
 * encoded after.
 */
import { RangeMap } from '../../shared/range-map.ts';
import { endOf, merge, type Range } from '../../shared/ranges.ts';
import { isLeaf, remembered, segmentsOf, sliced, type Rope } from '../../shared/rope.ts';
import type { Command, Upload, Use } from './operations.ts';

export type UploadCommand = Command<Upload>;

export function isHostUpload(command: Command): command is UploadCommand {
  return command.operation.kind === 'upload' && command.submit === null && !command.operation.isLeftover;
}

/** Bytes of which a command got a later upload than the one it was encoded after, which nothing had read. */
export interface Overwrite {
  readonly buffer: number;
  readonly range: Range;
  readonly meant: UploadCommand;
  /** The first upload to replace it. */
  readonly overwrittenBy: UploadCommand;
  /** The last, which the command got. */
  readonly seen: UploadCommand;
}

/** The first `count` of `uploads` went to these bytes one after another, and only the last can have been read. */
export interface Pile {
  readonly uploads: UploadCommand[];
  readonly count: number;
}

export type Piles = Rope<Pile | null>;

/** Bytes that a command read, of which some were overwritten. `overwritesIn` says which. */
export interface Missed {
  readonly buffer: number;
  readonly range: Range;
  readonly piles: Piles;
  /** The call that encoded the command. */
  readonly call: number;
}

/** Bounds on the calls of many piles' first and last uploads, so that a command need not look at each. */
interface Calls {
  /** Only a command encoded between these two can have missed an upload. */
  readonly someFrom: number;
  readonly someTo: number;
  /** One encoded between these two missed an upload in every pile. */
  readonly allFrom: number;
  readonly allTo: number;
  /** The earliest of their second uploads. */
  readonly secondFrom: number;
}

const NO_CALLS: Calls = {
  someFrom: Infinity,
  someTo: -Infinity,
  allFrom: -Infinity,
  allTo: Infinity,
  secondFrom: Infinity,
};

const joinedCalls = remembered((node: Piles): Calls => {
  if (isLeaf(node)) return callsOf(node);
  const [left, right] = [callsOf(node.left), callsOf(node.right)];
  return {
    someFrom: Math.min(left.someFrom, right.someFrom),
    someTo: Math.max(left.someTo, right.someTo),
    allFrom: Math.max(left.allFrom, right.allFrom),
    allTo: Math.min(left.allTo, right.allTo),
    secondFrom: Math.min(left.secondFrom, right.secondFrom),
  };
});

function callsOf(node: Piles): Calls {
  if (!isLeaf(node)) return joinedCalls(node);
  if (!node.state) return NO_CALLS;
  const { uploads, count } = node.state;
  const [first, last] = [(uploads[0] as UploadCommand).call, (uploads[count - 1] as UploadCommand).call];
  const [someFrom, someTo] = count > 1 ? [first, last] : [Infinity, -Infinity];
  return {
    someFrom,
    someTo,
    allFrom: first,
    allTo: last,
    secondFrom: count > 1 ? (uploads[1] as UploadCommand).call : Infinity,
  };
}

function mayMissSome(node: Piles, call: number): boolean {
  const { someFrom, someTo } = callsOf(node);
  return someFrom < call && call <= someTo;
}

function missesAll(node: Piles, call: number): boolean {
  const { allFrom, allTo } = callsOf(node);
  return allFrom < call && call <= allTo;
}

function stacked(pile: Pile | null, upload: UploadCommand): Pile {
  if (!pile) return { uploads: [upload], count: 1 };
  // Neighbouring bytes share one list for as long as they get the same uploads.
  const uploads = (pile.uploads[pile.count] ?? upload) === upload ? pile.uploads : pile.uploads.slice(0, pile.count);
  uploads[pile.count] = upload;
  return { uploads, count: pile.count + 1 };
}

function countBefore({ uploads, count }: Pile, call: number): number {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if ((uploads[middle] as UploadCommand).call < call) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What a command gets wrong that was encoded after just `earlier` of a pile's uploads. */
export function overwriteOf({ uploads, count }: Pile, earlier: number, range: Range): Overwrite {
  const at = (index: number): UploadCommand => uploads[index] as UploadCommand;
  const meant = at(earlier - 1);
  return { buffer: meant.operation.buffer, range, meant, overwrittenBy: at(earlier), seen: at(count - 1) };
}

/**
 * In order, within a part of the missed range, and only as far as the caller reads: each launch of a ring of arguments
 * misses all the entries after its own. Piles that `matter` refuses are left out.
 */
export function* overwritesIn(
  { range, piles, call }: Missed,
  part: Range = range,
  matter: (node: Piles) => boolean = () => true,
): Generator<Overwrite> {
  const rope = sliced(piles, part.offset - range.offset, endOf(part) - range.offset);
  let open: Overwrite | undefined;
  for (const { offset, size, state } of segmentsOf(rope, part.offset, (n) => mayMissSome(n, call) && matter(n))) {
    const next = overwriteOf(state as Pile, countBefore(state as Pile, call), { offset, size });
    if (open?.meant === next.meant && open.seen === next.seen && endOf(open.range) === offset) {
      open = { ...open, range: { offset: open.range.offset, size: open.range.size + size } };
      continue;
    }
    if (open) yield open;
    open = next;
  }
  if (open) yield open;
}

/** The parts of the range in which a command that was encoded by another call may have missed other uploads. */
export function partsUnlike({ range, piles, call }: Missed, otherCall: number): Range[] {
  const [from, to] = [Math.min(call, otherCall), Math.max(call, otherCall)];
  const mayHaveUploadBetween = (node: Piles): boolean => {
    const { someFrom: firstFrom, allFrom: firstTo, secondFrom, someTo: lastTo } = callsOf(node);
    return (firstFrom < to && from <= firstTo) || (secondFrom < to && from <= lastTo);
  };
  return merge([...segmentsOf(piles, range.offset, mayHaveUploadBetween)]);
}

interface Uploaded {
  readonly piles: RangeMap<Pile | null>;
  /** No command has used these bytes since their last upload. */
  readonly isUnread: RangeMap<boolean>;
}

export class OverwrittenUploads {
  private readonly buffers = new Map<number, Uploaded>();

  /** Takes the recording's commands in queue order, and gives the uploads that each one missed. */
  add(command: Command, uses: readonly Use[]): Missed[] {
    if (command.status !== 'ran') return [];
    // An upload inside a submit keeps its place among that submit's commands.
    if (!isHostUpload(command)) return uses.flatMap((use) => this.use(command, use));
    this.upload(command);
    return [];
  }

  private upload(command: UploadCommand): void {
    const { operation } = command;
    const uploaded = this.buffers.get(operation.buffer) ?? {
      piles: new RangeMap<Pile | null>(null),
      isUnread: new RangeMap(false),
    };
    this.buffers.set(operation.buffer, uploaded);
    const { piles, isUnread } = uploaded;
    for (const part of isUnread.within(operation)) {
      if (!part.state) piles.set(part, stacked(null, command));
      else for (const segment of piles.within(part)) piles.set(segment, stacked(segment.state, command));
    }
    isUnread.set(operation, true);
  }

  private use({ call }: Command, { resource: buffer, range, access }: Use): Missed[] {
    const uploaded = this.buffers.get(buffer);
    if (!uploaded || !range) return [];
    const { piles, isUnread } = uploaded;
    isUnread.set(range, false);
    const missed = { buffer, range, piles: piles.slice(range), call };
    const hasMissed = access !== 'write' && !overwritesIn(missed).next().done;
    if (access !== 'read') {
      // The commands after it in its submit may have missed the same uploads.
      const spent = hasMissed ? segmentsOf(missed.piles, range.offset, (node) => !missesAll(node, call)) : [range];
      for (const part of spent) piles.set(part, null);
    }
    return hasMissed ? [missed] : [];
  }
}
