/** Writes and reads Vulkan's structs in native memory, by vk.xml's tables. */
import koffi from 'koffi';
import { roundUp } from '../../../../shared/ranges.ts';
import { constant, POINTER_BYTES, sizeOf, tables, type Member, type Struct } from '../tables.ts';

/**
 * By member name; what is left out is zero. An enum may be its name and flags a list of names. A `pNext` is a list of
 * `[type, fields]`. `sType` and the lengths of arrays are filled in.
 */
export type Fields = Readonly<Record<string, unknown>>;
export type Chain = readonly (readonly [type: string, fields: Fields])[];

export interface Native {
  readonly address: number;
  readonly bytes: Buffer;
}

const CHUNK_BYTES = 2 ** 20;

export function integerOf(value: unknown): bigint {
  if (Array.isArray(value)) return value.reduce((bits: bigint, each) => bits | integerOf(each), 0n);
  return typeof value === 'string' && value.startsWith('VK_') ? constant(value) : BigInt((value ?? 0) as number);
}

export function hasFlag(flags: unknown, name: string): boolean {
  return (integerOf(flags) & constant(name)) !== 0n;
}

export function structOf(type: string): Struct {
  const struct = tables().structs[type];
  if (!struct) throw new Error(`vk.xml has no ${type}.`);
  return struct;
}

export function viewOf(address: number | bigint, size: number): Buffer {
  return Buffer.from(koffi.view(BigInt(address), size));
}

/** 64-bit values come as bigints, and pointers not at all. */
export function readValue(type: string, bytes: Buffer, at = 0): unknown {
  const struct = tables().structs[type];
  const size = sizeOf(tables(), type);
  if (type === 'f32') return bytes.readFloatLE(at);
  if (!struct) return size === 8 ? bytes.readBigUInt64LE(at) : bytes.readUIntLE(at, size);
  const read = ({ type, offset, count }: Member): unknown => {
    const start = at + offset;
    if (count === undefined) return readValue(type, bytes, start);
    if (type === 'char') return bytes.toString('utf8', start, bytes.indexOf(0, start));
    return Array.from({ length: count }, (_, i) => readValue(type, bytes, start + i * sizeOf(tables(), type)));
  };
  return Object.fromEntries(struct.members.flatMap((member) => (member.pointer ? [] : [[member.name, read(member)]])));
}

/** Memory that stays where it is until `reset`. */
export class Arena {
  private readonly chunks: Native[] = [];
  private index = 0;
  private used = 0;

  reset(): void {
    [this.index, this.used] = [0, 0];
  }

  /** Zeroed. */
  allocate(size: number): Native {
    for (; ; this.index++, this.used = 0) {
      if (this.index === this.chunks.length) {
        const length = Math.max(size, CHUNK_BYTES);
        const address = Number(koffi.address(koffi.alloc('uint8_t', length)));
        this.chunks.push({ address, bytes: viewOf(address, length) });
      }
      const { address, bytes } = this.chunks[this.index] as Native;
      const start = this.used;
      if (start + size > bytes.length) continue;
      this.used += roundUp(size, POINTER_BYTES);
      return { address: address + start, bytes: bytes.subarray(start, start + size).fill(0) };
    }
  }

  put(type: string, values: ArrayLike<unknown>): Native {
    const size = sizeOf(tables(), type);
    const place = this.allocate(size * values.length);
    if (values instanceof Uint8Array) place.bytes.set(values);
    else for (let i = 0; i < values.length; i++) this.write(type, values[i], place.bytes, i * size);
    return place;
  }

  /** Each struct of a chain, linked to the next. */
  chain(chain: Chain): Native[] {
    const places = chain.map(([type, fields]) => this.put(type, [fields]));
    // `pNext` follows `sType` in every struct.
    places.forEach(({ bytes }, i) => bytes.writeBigUInt64LE(BigInt(places[i + 1]?.address ?? 0), POINTER_BYTES));
    return places;
  }

  /** The address of what a pointer member is given. A number is an address already. */
  pointee({ type, pointer }: Member, value: unknown): number {
    if (value === undefined || value === null) return 0;
    if (typeof value === 'number' && pointer?.shape !== 'one') return value;
    const text = (each: unknown): number => this.put('u8', Buffer.from(`${each as string}\0`)).address;
    if (pointer?.shape === 'chain') return this.chain(value as Chain)[0]?.address ?? 0;
    if (pointer?.shape === 'text') return text(value);
    if (pointer?.shape === 'texts') return this.put('u64', (value as string[]).map(text)).address;
    if (pointer?.shape === 'one') return typeof value === 'number' ? value : this.put(type, [value]).address;
    return this.put(type, value as ArrayLike<unknown>).address;
  }

  private write(type: string, value: unknown, bytes: Buffer, at: number): void {
    const struct = tables().structs[type];
    const size = sizeOf(tables(), type);
    if (struct) this.writeStruct(struct, value as Fields, bytes, at);
    else if (type === 'f32') bytes.writeFloatLE(Number(value), at);
    else if (size === 8) bytes.writeBigUInt64LE(BigInt.asUintN(64, integerOf(value)), at);
    else bytes.writeUIntLE(Number(BigInt.asUintN(8 * size, integerOf(value))), at, size);
  }

  private writeStruct({ members, sType }: Struct, fields: Fields, bytes: Buffer, at: number): void {
    for (const member of members) {
      const { name, type, offset, count, pointer } = member;
      const counted = members.find((other) => other.pointer?.length?.[0] === name && fields[other.name]);
      const length = counted && (fields[counted.name] as ArrayLike<unknown>).length;
      const value = name === 'sType' ? sType : (length ?? fields[name]);
      if (value === undefined || value === null) continue;
      if (pointer) this.write('u64', this.pointee(member, value), bytes, at + offset);
      else if (count === undefined) this.write(type, value, bytes, at + offset);
      else {
        for (const [i, each] of (value as unknown[]).slice(0, count).entries())
          this.write(type, each, bytes, at + offset + i * sizeOf(tables(), type));
      }
    }
  }
}
