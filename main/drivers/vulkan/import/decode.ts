/**
 * Reads a logged struct into an object with vk.xml's member names. Enums are names, flags are numbers, and an integer
 * that a number cannot hold is a decimal string. A `pNext` is a list of `[type, fields]`. `sType` and null pointers are
 * left out.
 */
import { viewOf } from '../../../../shared/scalars.ts';
import type { Chain, Chained } from '../chain.ts';
import { ABSENT, isFollowed } from '../protocol.ts';
import { sizeOf, tables, type Member, type Struct } from '../tables.ts';
import type { Handle, RawHandle } from './handles.ts';

export type Fields = Record<string, unknown>;
export type Uint64 = number | string;

const MOST_LISTED_BYTES = 256;
/** What the loader adds to a chain for its layers. */
const LOADER_STRUCTS = [47, 48];

/** Untyped data, which is still part of its frame. */
export class Blob {
  constructor(readonly bytes: Uint8Array) {}

  toJSON(): number[] | string {
    return this.bytes.length > MOST_LISTED_BYTES ? `${this.bytes.length} bytes` : [...this.bytes];
  }
}

export function readUint64(view: DataView, at: number): Uint64 {
  const high = view.getUint32(at + 4, true);
  return high < 2 ** 21 ? high * 2 ** 32 + view.getUint32(at, true) : String(view.getBigUint64(at, true));
}

export interface HandleReader {
  (type: string, raw: RawHandle, isOutput: boolean): Handle | null;
}

const text = new TextDecoder();
let typesBySType: ReadonlyMap<number | undefined, string> | undefined;

function typeOf(sType: number): string | undefined {
  typesBySType ??= new Map(Object.entries(tables().structs).map(([name, struct]) => [struct.sType, name]));
  return typesBySType.get(sType);
}

export class Decoder {
  /** The `sType` of each struct that the tables lack. */
  readonly unknown: number[] = [];
  private readonly view: DataView;
  private readonly tables = tables();

  /** `next` is where the struct starts. */
  constructor(
    private readonly bytes: Uint8Array,
    private next: number,
    private readonly handleOf: HandleReader,
    view?: DataView,
  ) {
    this.view = view ?? viewOf(bytes);
  }

  read(type: string, isInDepth = true): Fields {
    const struct = this.tables.structs[type] as Struct;
    return this.fieldsAt(struct, this.take(struct.size), isInDepth);
  }

  private take(length: number): number {
    this.next += length;
    return this.next - length;
  }

  private takeCount(): number {
    return this.view.getUint32(this.take(4), true);
  }

  private takeText(): string | undefined {
    const length = this.takeCount();
    return length === ABSENT ? undefined : text.decode(this.bytes.subarray(this.take(length), this.next));
  }

  private fieldsAt({ members, isUnion }: Struct, start: number, isInDepth: boolean): Fields {
    const fields: Fields = {};
    for (const member of members) {
      const { name, offset, pointer } = member;
      if (name === 'sType') continue;
      if (!pointer) fields[name] = this.memberAt(member, start + offset, isInDepth && !isUnion);
      else if (isInDepth && !isUnion && isFollowed(member)) {
        const value = this.takePointee(member);
        if (value !== undefined) fields[name] = value;
      }
    }
    return fields;
  }

  private memberAt({ type, count }: Member, at: number, isInDepth: boolean): unknown {
    if (count === undefined) return this.valueAt(type, at, isInDepth, false);
    if (type !== 'char') return this.valuesAt(type, at, count, isInDepth, false);
    return text.decode(this.bytes.subarray(at, at + count)).split('\0')[0];
  }

  private valuesAt(type: string, at: number, count: number, isInDepth: boolean, isOutput: boolean): unknown[] {
    const size = sizeOf(this.tables, type);
    const values: unknown[] = [];
    for (let i = 0; i < count; i++) values.push(this.valueAt(type, at + i * size, isInDepth, isOutput));
    return values;
  }

  private valueAt(type: string, at: number, isInDepth: boolean, isOutput: boolean): unknown {
    const { view } = this;
    switch (type) {
      case 'u32':
        return view.getUint32(at, true);
      case 'u64':
        return readUint64(view, at);
      case 'i32':
        return view.getInt32(at, true);
      case 'f32':
        return view.getFloat32(at, true);
      case 'char':
      case 'u8':
        return view.getUint8(at);
      case 'i8':
        return view.getInt8(at);
      case 'u16':
        return view.getUint16(at, true);
      case 'i16':
        return view.getInt16(at, true);
      case 'i64':
        return Number(view.getBigInt64(at, true));
      case 'f64':
        return view.getFloat64(at, true);
    }
    const { structs, handles, enums } = this.tables;
    const struct = structs[type];
    if (struct) return this.fieldsAt(struct, at, isInDepth);
    if (handles[type]) return this.handleOf(type, readUint64(view, at), isOutput);
    const value = view.getInt32(at, true);
    return enums[type]?.[value] ?? value;
  }

  private takePointee({ type, pointer }: Member): unknown {
    if (pointer?.shape === 'chain') return this.takeChain();
    if (pointer?.shape === 'text') return this.takeText();
    const count = this.takeCount();
    if (count === ABSENT) return undefined;
    if (pointer?.shape === 'texts') return Array.from({ length: count }, () => this.takeText());
    const at = this.take(count * sizeOf(this.tables, type));
    if (type === 'u8') return new Blob(this.bytes.subarray(at, at + count));
    const values = this.valuesAt(type, at, count, true, pointer?.isOutput === true);
    return pointer?.shape === 'one' ? values[0] : values;
  }

  private takeChain(): Chain | undefined {
    for (let sType = this.takeCount(); sType !== ABSENT; sType = this.takeCount()) {
      const type = typeOf(sType);
      if (type) {
        const { pNext = [], ...fields } = this.read(type) as Chained;
        return [[type, fields], ...pNext];
      }
      if (!LOADER_STRUCTS.includes(sType)) this.unknown.push(sType);
    }
    return undefined;
  }
}
