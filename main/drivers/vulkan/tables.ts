/** Vulkan's types and commands as the build read them from vk.xml, laid out for a 64-bit machine. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../host/paths.ts';

export const builtFolder = join(packageRoot, 'out', 'vulkan');
export const layerLibrary = join(builtFolder, 'libVkLayer_kernelscope.so');
export const tablesFile = join(builtFolder, 'tables.json');

export const SCALAR_BYTES = {
  char: 1,
  u8: 1,
  i8: 1,
  u16: 2,
  i16: 2,
  u32: 4,
  i32: 4,
  f32: 4,
  u64: 8,
  i64: 8,
  f64: 8,
} as const;
export type Scalar = keyof typeof SCALAR_BYTES;
export const POINTER_BYTES = 8;

export interface Pointer {
  /** `chain` is a `pNext`, and `opaque` is anything whose extent vk.xml does not give. */
  readonly shape: 'one' | 'array' | 'text' | 'texts' | 'chain' | 'opaque';
  /** The member that holds or points to an array's length. A second name is in the struct that the first points to. */
  readonly length?: readonly string[];
  /** The callee writes it. */
  readonly isOutput?: true;
  /** Vulkan sometimes ignores it, and it may then dangle. It is valid while this member has one of these values. */
  readonly validWhen?: { readonly member: string; readonly values: readonly number[] } | 'unknown';
}

export interface Member {
  readonly name: string;
  /** A scalar, or the name of an enum, a handle or a struct. Of a pointer, what it points to. Flags are scalars. */
  readonly type: string;
  readonly offset: number;
  /** Of a fixed array, with all its dimensions multiplied. */
  readonly count?: number;
  readonly pointer?: Pointer;
}

export interface Struct {
  readonly size: number;
  readonly alignment: number;
  readonly members: readonly Member[];
  readonly sType?: number;
  readonly isUnion?: true;
}

export interface Command {
  readonly name: string;
  /** Its own name or, for an alias, that of the command. `structs` has the parameters under it. */
  readonly canonical: string;
  /** Null for `void`. */
  readonly result: string | null;
  /** Whether a device, a queue or a command buffer dispatches it. */
  readonly isOfDevice: boolean;
  /** The core version or the extension that brings the canonical command. */
  readonly origin: string;
  /** Of a `vkCmd`: any of `action`, `state`, `synchronization` and `indirection`. */
  readonly tasks: readonly string[];
  /** Of a `vkCmd`: whether a queue that only computes can run it. */
  readonly computes: boolean;
}

export interface Format {
  readonly blockBytes: number;
  readonly blockExtent: readonly number[];
}

/** One way for a device to take a SPIR-V capability or extension: by a feature, by a property, or by `requires` alone. */
export interface Enabler {
  /** Any one of these core versions and extensions. */
  readonly requires: readonly string[];
  readonly struct?: string;
  readonly feature?: string;
  readonly property?: string;
  readonly value?: string;
}

export interface Tables {
  readonly headerVersion: string;
  readonly structs: Readonly<Record<string, Struct>>;
  /** A command's index is its number in the layer's log. */
  readonly commands: readonly Command[];
  /** The `VkObjectType` of each. */
  readonly handles: Readonly<Record<string, string>>;
  /** The names of each enum's values, and of each flag type's bits, by value in decimal. */
  readonly enums: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Every value, bit and alias, in decimal. */
  readonly constants: Readonly<Record<string, string>>;
  readonly extensions: readonly string[];
  /** The other extensions that each may depend on. */
  readonly extensionNeeds: Readonly<Record<string, readonly string[]>>;
  /** By SPIR-V capability or extension. */
  readonly spirv: Readonly<Record<string, readonly Enabler[]>>;
  readonly formats: Readonly<Record<string, Format>>;
}

let loaded: Tables | undefined;

export function tables(): Tables {
  return (loaded ??= JSON.parse(readFileSync(tablesFile, 'utf8')) as Tables);
}

export function constant(name: string): bigint {
  const value = tables().constants[name];
  if (value === undefined) throw new Error(`vk.xml has no ${name}.`);
  return BigInt(value);
}

/** Of one value of a member's `type`. */
export function sizeOf({ structs, handles }: Pick<Tables, 'structs' | 'handles'>, type: string): number {
  return structs[type]?.size ?? (type in handles ? POINTER_BYTES : (SCALAR_BYTES[type as Scalar] ?? SCALAR_BYTES.i32));
}
