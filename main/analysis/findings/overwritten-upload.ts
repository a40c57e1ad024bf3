/** A command that got a later upload than the one it was encoded after, where that makes a difference. */
import { runtimeArray, scalarType, type DataType } from '../../../shared/data-type.ts';
import type { FindingLocation, Severity } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import { Lru } from '../../../shared/lru.ts';
import { RangeMap } from '../../../shared/range-map.ts';
import { CHUNK_BYTES, cutAt, endOf, intersect, type Range } from '../../../shared/ranges.ts';
import { isLeaf, remembered } from '../../../shared/rope.ts';
import { ARRAY_SCALARS } from '../../../shared/scalars.ts';
import { readStored } from '../../trace/contents.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, Command, Use } from '../../trace/operations.ts';
import type { ResourceAccess } from '../../ir/static/accesses.ts';
import { covers, instancesOf } from '../../ir/static/parts.ts';
import { meaningOf } from '../../trace/program-types.ts';
import { describeCommand } from '../../trace/describe.ts';
import { isHostUpload, overwriteOf, overwritesIn, OverwrittenUploads } from '../../trace/overwritten-uploads.ts';
import type { Missed, Overwrite, Piles, UploadCommand } from '../../trace/overwritten-uploads.ts';
import { INDIRECT_BYTES } from '../../trace/uses.ts';
import { fieldAt, formatValue, type Field } from '../buffers/fields.ts';
import { declarationLine } from './kernels.ts';
import type { Example } from './ledger.ts';
import type { CheckContext, FindingSource } from './source.ts';

/** Differences are looked for this far past the first, to list the lines that meet them. */
const LOOK_AHEAD_BYTES = 1024;
/** Past this many piles a verdict on them is kept for later launches, unless a pile is taller than this. */
const FEW = 8;
const [HARMLESS, DOUBTFUL, SURE] = [0, 1, 2];
const WORDS = runtimeArray(scalarType('u32'));

/** One way in which a command reads a buffer. */
interface Reading {
  readonly name: string;
  readonly range: Range;
  readonly type: DataType;
  readonly binding: Binding | null;
  /** Null when any byte may be read. */
  readonly accesses: readonly ResourceAccess[] | null;
}

/** What an overwrite does to a reading. */
interface Effect {
  /** The first value that differs and can be read. */
  readonly field: Field;
  readonly met: readonly ResourceAccess[] | undefined;
  /** The command may well never index these bytes. */
  readonly isDoubtful: boolean;
}

interface Miss extends Overwrite, Effect {
  readonly command: Command;
  readonly reading: Reading;
  readonly locations: readonly FindingLocation[];
}

/** What has read a buffer since its last upload. */
interface Readers {
  readonly misses: Miss[];
  /** The last call to encode a reader, by the offset that it reads from. */
  readonly latest: Map<number, Range & { readonly call: number }>;
}

function isPartial({ meant, overwrittenBy }: Overwrite): boolean {
  return (intersect(meant.operation, overwrittenBy.operation)?.size ?? 0) < meant.operation.size;
}

function reaches(access: ResourceAccess, { range }: Reading, bytes: Range): boolean {
  return !instancesOf(access, bytes.offset - range.offset, endOf(bytes) - range.offset).next().done;
}

/** Where the API orders nothing, a submit is not enough: the host has to wait before it writes again. */
function adviceFor(each: string, isShared: boolean, isOrdered: boolean): string {
  if (isOrdered && isShared)
    return `Give each ${each} a buffer or a range of its own, or submit before the next upload.`;
  if (isOrdered)
    return 'If the later value is the one meant, remove the first upload; if not, submit before the second.';
  const lead = `Mapped memory is read when a ${each} runs, not when it is encoded.`;
  if (!isShared) return `${lead} That is harmless if the later value is the one meant.`;
  const constants = each === 'launch' ? ' pass the values as push constants,' : '';
  return `${lead} Give each ${each} a buffer or a range of its own,${constants} or submit and wait before the next write.`;
}

export class MissedUploads implements FindingSource {
  private readonly detector = new OverwrittenUploads();
  private readonly readers = new Map<number, Readers>();
  private readonly prospects = new WeakMap<object, Lru<number, (piles: Piles) => number>>();

  constructor(private readonly context: CheckContext) {}

  visit(command: Command, uses: readonly Use[]): void {
    // Such a run puts back each upload that a command missed.
    if (this.context.run.replay?.sync === 'each') return;
    const { operation, status, call } = command;
    const missed = this.detector.add(command, uses);
    if (status !== 'ran' || operation.kind === 'readback') return;
    if (isHostUpload(command)) {
      this.settle(command.operation.buffer);
      this.readers.set(command.operation.buffer, { misses: [], latest: new Map() });
      return;
    }
    for (const { resource, range, access } of uses) {
      const latest = this.readers.get(resource)?.latest;
      if (!latest || !range || access === 'write') continue;
      if ((latest.get(range.offset)?.call ?? -1) < call) latest.set(range.offset, { ...range, call });
    }
    for (const buffer of new Set(missed.map((each) => each.buffer))) {
      const own = missed.filter((each) => each.buffer === buffer);
      const [first] = overwritesIn(own[0] as Missed);
      for (const reading of this.readingsOf(command, first as Overwrite)) {
        const miss = this.worstMiss(command, reading, own);
        if (miss) this.readers.get(buffer)?.misses.push(miss);
      }
    }
  }

  finish(): void {
    for (const buffer of this.readers.keys()) this.settle(buffer);
  }

  private readingsOf({ operation }: Command, { buffer, meant }: Overwrite): Reading[] {
    const { catalog, kernels } = this.context;
    const name = nameOf(objectRef(catalog.trace, buffer));
    if (operation.kind !== 'launch') {
      const type = runtimeArray(scalarType(ARRAY_SCALARS[meant.operation.arrayType ?? ''] ?? 'u32'));
      const range = { offset: 0, size: catalog.bufferSize(buffer) };
      return [{ name, range, type, binding: null, accesses: null }];
    }
    const readings = catalog.bindings(operation.bindingSet).flatMap((binding): Reading[] => {
      const { resource, range, kernelAccess } = binding;
      if (resource !== buffer || !range || !kernelAccess) return [];
      const meaning = meaningOf(catalog, operation.kernel, binding);
      const accesses = kernels.get(operation.kernel)?.useOf(binding)?.accesses ?? null;
      return [{ name: meaning.name ?? name, range, type: meaning.type ?? WORDS, binding, accesses }];
    });
    if (operation.indirect?.buffer !== buffer) return readings;
    const range = { offset: operation.indirect.offset, size: INDIRECT_BYTES };
    return [...readings, { name: 'workgroup count', range, type: WORDS, binding: null, accesses: null }];
  }

  private worstMiss(command: Command, reading: Reading, missed: readonly Missed[]): Miss | undefined {
    let worst: (Overwrite & Effect) | undefined;
    // A ring of arguments has one overwrite for each entry, and one doubtful example of them is enough.
    const matter = (piles: Piles): boolean =>
      piles.leaves <= FEW || this.prospectFor(reading)(piles) > (worst ? DOUBTFUL : HARMLESS);
    const fixed = reading.accesses?.filter(({ repeats }) => repeats.length === 0);
    for (const each of missed) {
      const range = intersect(each.range, reading.range);
      for (const overwrite of range && worst?.isDoubtful !== false ? overwritesIn(each, range, matter) : []) {
        const isSettled = worst && isPartial(overwrite) && fixed?.every((at) => !reaches(at, reading, overwrite.range));
        const effect = isSettled ? undefined : this.effectOf(overwrite, reading);
        if (effect && (!worst || !effect.isDoubtful)) worst = { ...overwrite, ...effect };
        if (effect?.isDoubtful === false) break;
      }
    }
    return worst && { ...worst, command, reading, locations: this.locate(command, reading, worst.met) };
  }

  private effectOf(overwrite: Overwrite, reading: Reading): Effect | undefined {
    const near = reading.accesses?.filter((access) => reaches(access, reading, overwrite.range));
    const fields = near?.length === 0 ? [] : this.differences(overwrite, { ...reading, accesses: near ?? null });
    const [field] = fields;
    const met = near?.filter((access) => fields.some((bytes) => reaches(access, reading, bytes)));
    const isDynamic = met?.every(({ repeats }) => repeats.length > 0) ?? false;
    return field && { field, met, isDoubtful: isPartial(overwrite) && isDynamic };
  }

  /** The worst that some piles can do to such a reading, whenever its command was encoded. */
  private prospectFor(reading: Reading): (piles: Piles) => number {
    if (!reading.accesses) return () => SURE;
    const known = this.prospects.get(reading.accesses) ?? new Lru(FEW);
    this.prospects.set(reading.accesses, known);
    return known.get(reading.range.offset, () => {
      const prospect = remembered((piles: Piles): number => {
        if (!isLeaf(piles))
          return prospect(piles.left) === SURE ? SURE : Math.max(prospect(piles.left), prospect(piles.right));
        const { state: pile, origin: offset, size } = piles;
        if (!pile) return HARMLESS;
        if (pile.count > FEW) return SURE;
        let worst = HARMLESS;
        for (let earlier = 1; earlier < pile.count; earlier++) {
          const effect = this.effectOf(overwriteOf(pile, earlier, { offset, size }), reading);
          if (effect) worst = Math.max(worst, effect.isDoubtful ? DOUBTFUL : SURE);
        }
        return worst;
      });
      return prospect;
    });
  }

  private locate({ operation }: Command, { binding }: Reading, met?: readonly ResourceAccess[]): FindingLocation[] {
    if (operation.kind !== 'launch' || !binding) return [];
    const { catalog, kernels } = this.context;
    const kernel = kernels.get(operation.kernel);
    const declaration = kernel?.useOf(binding)?.variable;
    if (!kernel || !declaration) return declarationLine(catalog.kernel(operation.kernel), binding);
    return kernel.locate([declaration, ...(met ?? [])].map(({ span }) => span));
  }

  /** The first few values that the two uploads disagree on and that can be read. */
  private differences({ range, meant, seen }: Overwrite, { type, range: bound, accesses }: Reading): Field[] {
    const fields: Field[] = [];
    for (const part of cutAt(range, CHUNK_BYTES)) {
      const [before, after] = [this.bytesOf(meant, part), this.bytesOf(seen, part)];
      if (Buffer.compare(before, after) === 0) continue;
      for (let i = 0; i < part.size; i++) {
        const byte = part.offset + i;
        if (byte > (fields[0]?.offset ?? Infinity) + LOOK_AHEAD_BYTES) break;
        if (before[i] === after[i] || accesses?.every((access) => !covers(access, byte - bound.offset))) continue;
        const field = fieldAt(type, bound.offset, byte);
        if (!field) continue;
        fields.push(field);
        i = endOf(field) - part.offset - 1;
      }
      if (fields.length > 0) break;
    }
    return fields;
  }

  private bytesOf({ position, operation }: UploadCommand, range: Range): Uint8Array {
    return readStored(this.context.catalog.trace, this.context.run.id, position, operation.buffer, range).bytes;
  }

  /** Reports a buffer's misses, now that it is known who else read the same upload. */
  private settle(buffer: number): void {
    const { catalog, ledger } = this.context;
    const readers = this.readers.get(buffer);
    if (!readers || readers.misses.length === 0) return;
    const lastCalls = new RangeMap(-1);
    for (const range of [...readers.latest.values()].sort((a, b) => a.call - b.call)) lastCalls.set(range, range.call);
    for (const miss of readers.misses) {
      const { command, reading, field, overwrittenBy, locations, isDoubtful } = miss;
      const isShared = lastCalls.within(field).some(({ state }) => state > overwrittenBy.call);
      // Where commands can be submitted again and again, it is usual to encode them first and set their inputs later.
      const unshared = catalog.api.impliesBarriers ? 'warning' : 'note';
      const severity: Severity = isDoubtful ? 'note' : isShared ? 'error' : unshared;
      const { operation, launch } = command;
      ledger.add({
        kind: 'overwritten-upload',
        severity,
        launch,
        kernel: operation.kind === 'launch' ? catalog.kernel(operation.kernel) : null,
        buffer,
        variable: reading.binding?.name ?? null,
        ...(!reading.binding?.name && { topic: reading.name, gist: reading.name }),
        locations,
        example: () => this.describe(miss, isShared),
      });
    }
  }

  private describe(
    { command, reading, field, buffer, meant, overwrittenBy, seen, isDoubtful }: Miss,
    isShared: boolean,
  ): Example {
    const { catalog } = this.context;
    const value = (upload: UploadCommand): string => formatValue(this.bytesOf(upload, field), field.scalar);
    const reader = describeCommand(catalog, command);
    const each = command.launch === null ? 'copy' : 'launch';
    const advice = isDoubtful
      ? 'The kernel picks its part of the buffer by a computed index, so this is harmless if that never leads here.'
      : adviceFor(each, isShared, catalog.api.impliesBarriers);
    const message =
      `${reader.charAt(0).toUpperCase()}${reader.slice(1)} was encoded after an upload of ` +
      `${reading.name}${field.path} = ${value(meant)}, but ran with ${value(seen)}: a later upload to ` +
      `${nameOf(objectRef(catalog.trace, buffer))} took effect before the ${each} was submitted. ${advice}`;
    const slot = reading.binding && { group: reading.binding.group, binding: reading.binding.binding };
    return {
      message,
      element: { offset: field.offset, size: field.size, buffer, slot },
      sites: [
        ['uploaded at', meant.site],
        ['encoded at', command.site],
        ['overwritten at', overwrittenBy.site],
      ],
    };
  }
}
