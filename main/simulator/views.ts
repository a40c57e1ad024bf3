/** The typed arrays through which generated code reaches each memory. */
import { runtimeLength } from '../ir/types.ts';
import type { Memory } from '../ir/lowered/program.ts';

export interface Views {
  readonly byte: Uint8Array;
  readonly half: Uint16Array;
  readonly int: Int32Array;
  readonly float: Float32Array;
  /** For 64 bits, since a binding need not be aligned to them. */
  readonly wide: DataView;
  /** Of its runtime-sized array. */
  readonly length: number;
  /** A writer's stamp and a reader's for each entry from its start on, if the launch screens it. */
  readonly shadow: Int32Array | null;
  /** Not zero for each byte that nothing has written, if the launch tracks it. */
  readonly mask: Views | null;
}

export const VIEW_NAMES: readonly (keyof Views)[] = ['byte', 'half', 'int', 'float', 'wide', 'length', 'shadow'];

export function viewsOf(memory: Memory, byte: Uint8Array, shadow: Int32Array | null, mask?: Uint8Array): Views {
  const { buffer, byteOffset, length } = byte;
  return {
    byte,
    half: new Uint16Array(buffer, byteOffset, length >>> 1),
    int: new Int32Array(buffer, byteOffset, length >>> 2),
    float: new Float32Array(buffer, byteOffset, length >>> 2),
    wide: new DataView(buffer, byteOffset, length),
    length: runtimeLength(memory.type, length),
    shadow,
    mask: mask ? viewsOf(memory, mask, null) : null,
  };
}

export function newShadow(bytes: number, shift: number): Int32Array {
  return new Int32Array(2 * Math.ceil(bytes / 2 ** shift));
}
