/** A command that got a later upload than the one it was encoded after, where that makes a difference. */
import { runtimeArray, scalarType, type DataType } from '../../../shared/data-type.ts';
import type { FindingLocation, Severity } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import { CHUNK_BYTES, cutAt, endOf, intersect, type Range } from '../../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../../shared/scalars.ts';
import { readStored } from '../../trace/contents.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, Command, Use } from '../../trace/operations.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { ResourceAccess } from '../../wgsl/accesses.ts';
import { covers, instancesOf } from '../../wgsl/places.ts';
import { declarationAt } from '../catalog.ts';
import { describeCommand } from '../describe.ts';
import { OverwrittenUploads, type Overwrite, type UploadCommand } from '../overwritten-uploads.ts';
import { INDIRECT_BYTES } from '../uses.ts';
import { fieldAt, formatValue, type Field } from './fields.ts';
import { declarationLine } from './kernels.ts';
import type { Example } from './ledger.ts';
import type { CheckContext, FindingSource } from './source.ts';

/** Differences are looked for this far past the first, to list the lines that meet them. */
const LOOK_AHEAD_BYTES = 1024;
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

interface Miss extends Overwrite {
  readonly command: Command;
  readonly reading: Reading;
  /** The first value that differs and can be read. */
  readonly field: Field;
  readonly locations: readonly FindingLocation[];
  /** The command may well never index these bytes. */
  readonly isDoubtful: boolean;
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

export class MissedUploads implements FindingSource {
  private readonly detector = new OverwrittenUploads();
  private readonly readers = new Map<number, Readers>();

  constructor(private readonly context: CheckContext) {}

  visit(command: Command, uses: readonly Use[]): void {
    const { operation, status, call } = command;
    const overwrites = this.detector.add(command, uses);
    if (status !== 'ran' || operation.kind === 'readback') return;
    if (operation.kind === 'upload') {
      this.settle(operation.buffer);
      this.readers.set(operation.buffer, { misses: [], latest: new Map() });
      return;
    }
    for (const { resource, range, access } of uses) {
      const latest = this.readers.get(resource)?.latest;
      if (!latest || !range || access === 'write') continue;
      if ((latest.get(range.offset)?.call ?? -1) < call) latest.set(range.offset, { ...range, call });
    }
    for (const buffer of new Set(overwrites.map((overwrite) => overwrite.buffer))) {
      const own = overwrites.filter((overwrite) => overwrite.buffer === buffer);
      for (const reading of this.readingsOf(command, own[0] as Overwrite)) {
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
      const type = declarationAt(catalog.kernel(operation.kernel), binding)?.type ?? WORDS;
      const accesses = kernels.get(operation.kernel)?.useOf(binding)?.accesses ?? null;
      return [{ name: binding.name ?? name, range, type, binding, accesses }];
    });
    if (operation.indirect?.buffer !== buffer) return readings;
    const range = { offset: operation.indirect.offset, size: INDIRECT_BYTES };
    return [...readings, { name: 'workgroup count', range, type: WORDS, binding: null, accesses: null }];
  }

  private worstMiss(command: Command, reading: Reading, overwrites: readonly Overwrite[]): Miss | undefined {
    let doubtful: Miss | undefined;
    for (const overwrite of overwrites) {
      const range = intersect(overwrite.range, reading.range);
      const near = range && reading.accesses?.filter((access) => reaches(access, reading, range));
      if (!range || near?.length === 0) continue;
      const isDynamic = ({ repeats }: ResourceAccess): boolean => repeats.length > 0;
      // A ring of arguments has one overwrite for each entry, and one example of them is enough.
      if (doubtful && isPartial(overwrite) && near?.every(isDynamic)) continue;

      const [field, ...others] = this.differences({ ...overwrite, range }, { ...reading, accesses: near ?? null });
      if (!field) continue;
      const met = near?.filter((access) => [field, ...others].some((bytes) => reaches(access, reading, bytes)));
      const isDoubtful = isPartial(overwrite) && (met?.every(isDynamic) ?? false);
      const locations = this.locate(command, reading, met);
      const miss = { ...overwrite, command, reading, field, locations, isDoubtful };
      if (!isDoubtful) return miss;
      doubtful ??= miss;
    }
    return doubtful;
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
    return readStored(this.context.catalog.trace, RECORDING, position, operation.buffer, range).bytes;
  }

  /** Reports a buffer's misses, now that it is known who else read the same upload. */
  private settle(buffer: number): void {
    const { catalog, ledger } = this.context;
    const readers = this.readers.get(buffer);
    if (!readers || readers.misses.length === 0) return;
    const latest = [...readers.latest.values()].sort((a, b) => b.call - a.call);
    for (const miss of readers.misses) {
      const { command, reading, field, overwrittenBy, locations, isDoubtful } = miss;
      const isShared = (latest.find((range) => intersect(range, field))?.call ?? -1) > overwrittenBy.call;
      const severity: Severity = isDoubtful ? 'note' : isShared ? 'error' : 'warning';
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
        example: () => this.describe(miss, severity),
      });
    }
  }

  private describe({ command, reading, field, buffer, meant, overwrittenBy, seen }: Miss, severity: Severity): Example {
    const { catalog } = this.context;
    const value = (upload: UploadCommand): string => formatValue(this.bytesOf(upload, field), field.scalar);
    const reader = describeCommand(catalog, command);
    const each = command.launch === null ? 'copy' : 'launch';
    const advice = {
      error: `Give each ${each} a buffer or a range of its own, or submit before the next upload.`,
      warning: `If the later value is the one meant, remove the first upload; if not, submit before the second.`,
      note: 'The kernel picks its part of the buffer by a computed index, so this is harmless if that never leads here.',
    }[severity];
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
