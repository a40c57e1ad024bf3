/**
 * An upload takes effect at once and a launch only when it is submitted, so a launch can miss the upload that it was
 * encoded after.
 */
import { between, endOf, type Range } from '../../shared/ranges.ts';
import type { Command, Upload, Use } from '../trace/operations.ts';
import { RangeMap } from './range-map.ts';

export type UploadCommand = Command<Upload>;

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
interface Pile {
  readonly uploads: UploadCommand[];
  readonly count: number;
  readonly isRead: boolean;
}

function stacked(pile: Pile | null, upload: UploadCommand): Pile {
  if (!pile || pile.isRead) return { uploads: [upload], count: 1, isRead: false };
  // Neighbouring bytes share one list for as long as they get the same uploads.
  const uploads = (pile.uploads[pile.count] ?? upload) === upload ? pile.uploads : pile.uploads.slice(0, pile.count);
  uploads[pile.count] = upload;
  return { uploads, count: pile.count + 1, isRead: false };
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

export class OverwrittenUploads {
  private readonly buffers = new Map<number, RangeMap<Pile | null>>();

  /** Takes the recording's commands in queue order, and gives the uploads that each one missed. */
  add(command: Command, uses: readonly Use[]): Overwrite[] {
    const { operation, status } = command;
    if (status !== 'ran') return [];
    if (operation.kind === 'upload') {
      let piles = this.buffers.get(operation.buffer);
      if (!piles) this.buffers.set(operation.buffer, (piles = new RangeMap<Pile | null>(null)));
      for (const segment of piles.within(operation)) segment.state = stacked(segment.state, command as UploadCommand);
      return [];
    }
    const found = new Map<string, Overwrite[]>();
    for (const use of uses) this.use(command, use, found);
    return [...found.values()].flat();
  }

  private use({ call }: Command, { resource: buffer, range, access }: Use, found: Map<string, Overwrite[]>): void {
    const piles = this.buffers.get(buffer);
    if (!piles || !range) return;
    let hasMissed = false;
    for (const segment of piles.within(range)) {
      const pile = segment.state;
      if (!pile) continue;
      const earlier = access === 'write' ? 0 : countBefore(pile, call);
      if (earlier > 0 && earlier < pile.count) {
        const at = (index: number): UploadCommand => pile.uploads[index] as UploadCommand;
        const uploads = { meant: at(earlier - 1), overwrittenBy: at(earlier), seen: at(pile.count - 1) };
        join(found, { buffer, range: between(segment.offset, segment.end), ...uploads });
        hasMissed = true;
      } else if (access !== 'read') {
        segment.state = null;
        continue;
      }
      if (!pile.isRead) segment.state = { ...pile, isRead: true };
    }
    if (access !== 'read' && !hasMissed) piles.set(range, null);
  }
}

/** Two slots may bind the same bytes, and neighbouring bytes may share a story. */
function join(found: Map<string, Overwrite[]>, next: Overwrite): void {
  const key = `${next.meant.position} ${next.seen.position}`;
  const alike = found.get(key) ?? [];
  found.set(key, alike);
  const index = alike.findLastIndex(
    ({ range }) => range.offset <= next.range.offset && endOf(range) >= next.range.offset,
  );
  const known = alike[index];
  if (!known) alike.push(next);
  else alike[index] = { ...known, range: between(known.range.offset, Math.max(endOf(known.range), endOf(next.range))) };
}
