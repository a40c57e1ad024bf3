/** The typed arrays through which generated code reaches each memory. */
import { f16ToBits } from '../../wgsl/float-functions.ts';
import { runtimeArrayOf, type Memory } from '../../wgsl/lowered/program.ts';
import { isIndexable, partType, type StoredType, type Type } from '../../wgsl/types.ts';
import { isComposite, type Value } from '../../wgsl/values.ts';
import type { CompiledKernel } from './compile.ts';
import { cellShift } from './memory-code.ts';

export interface Views {
  readonly int: Int32Array;
  readonly float: Float32Array;
  readonly half: Uint16Array;
  /** Of its runtime-sized array. */
  readonly length: number;
  /** A writer's stamp and a reader's for each cell, if the kernel screens it. */
  readonly shadow: Int32Array | null;
}

export function viewsOf(memory: Memory, bytes: Uint8Array, { screened }: CompiledKernel): Views {
  const { buffer, byteOffset, length } = bytes;
  const array = runtimeArrayOf(memory.type);
  return {
    int: new Int32Array(buffer, byteOffset, length >>> 2),
    float: new Float32Array(buffer, byteOffset, length >>> 2),
    half: new Uint16Array(buffer, byteOffset, length >>> 1),
    length: array ? Math.floor((length - array.offset) / array.stride) : 0,
    shadow: screened.includes(memory.id) ? new Int32Array(2 * Math.ceil(length / 2 ** cellShift(memory.type))) : null,
  };
}

/** A type's size in whole words. */
export function paddedSize(type: Type): number {
  return 4 * Math.ceil(('size' in type ? type.size : 0) / 4);
}

/** Workgroup memory, or local memory for `threads`. */
export function ownViews(memory: Memory, compiled: CompiledKernel, threads: number): Views {
  const copies = memory.space === 'local' && compiled.pauses.length > 1 ? threads : 1;
  return viewsOf(memory, new Uint8Array(copies * paddedSize(memory.type)), compiled);
}

function encode(view: DataView, offset: number, value: Value, type: StoredType): void {
  if (isComposite(value)) {
    const at = (i: number): number =>
      isIndexable(type) ? i * type.stride : type.kind === 'struct' ? (type.members[i]?.offset ?? 0) : 0;
    value.forEach((part, i) => encode(view, offset + at(i), part, partType(type, i)));
  } else if (type.name === 'f32') view.setFloat32(offset, Number(value), true);
  else if (type.name === 'f16') view.setUint16(offset, f16ToBits(Number(value)), true);
  else view.setInt32(offset, Number(value), true);
}

const constants = new WeakMap<Memory, Uint8Array>();

export function constantBytes(memory: Memory): Uint8Array {
  let bytes = constants.get(memory);
  if (bytes) return bytes;
  constants.set(memory, (bytes = new Uint8Array(paddedSize(memory.type))));
  encode(new DataView(bytes.buffer), 0, memory.value ?? [], memory.type as StoredType);
  return bytes;
}
