/** Reads of what nothing has written: generated code reports them here, and may be given another value. */
import { READ_SCALAR } from '../../shared/scalars.ts';
import type { AccessSite, Memory } from '../ir/lowered/program.ts';
import { unwrittenRegisters, type RegisterRead } from '../ir/lowered/unwritten-reads.ts';
import { bytesOf, type AnyScalar } from '../ir/scalars.ts';
import { paddedSize } from '../ir/types.ts';
import type { ThreadId } from './host.ts';
import type { LaunchRun, LaunchSetup } from './launch-run.ts';
import type { Views } from './views.ts';

/** In a mask, for each byte that nothing has written. */
export const UNWRITTEN = 0xff;

export type Reader = AccessSite | RegisterRead;

/** The first at one place in the code, and how many there were. */
export interface UnwrittenRead extends ThreadId {
  readonly reader: Reader;
  /** Into the variable. */
  readonly offset: number;
  readonly scalar: AnyScalar;
  count: number;
}

/** The ids of the memories that may start with unwritten bytes, for `Flavour.tracked`. */
export function undefinedMemories({ program, unwritten }: LaunchSetup): number[] {
  const isUndefined = ({ id, space, variable }: Memory): boolean =>
    space === 'workgroup' || space === 'local'
      ? !!variable && !variable.initializer && !program.kernel.rules.zeroed.includes(variable.space)
      : !!unwritten?.has(id);
  return program.memories.filter(isUndefined).map(({ id }) => id);
}

const scratch = new DataView(new ArrayBuffer(8));

export class Leftovers {
  readonly reads = new Map<Reader, UnwrittenRead>();
  private registerReads: readonly RegisterRead[] | undefined;

  constructor(private readonly launch: LaunchRun) {}

  /** Gives the value to read instead, if any. `at` counts bytes of the site's views. */
  inMemory(id: number, thread: number, at: number, scalar: AnyScalar): number | bigint | undefined {
    const site = this.launch.setup.program.sites[id] as AccessSite;
    const memory = site.memory as Memory;
    const offset = memory.space === 'local' ? at % paddedSize(memory.type) : at;
    const { byte, mask } = this.launch.current?.views[memory.id] as Views;
    return this.note({ reader: site, thread, offset, scalar }, (i) => (mask?.byte[at + i] ? undefined : byte[at + i]));
  }

  inRegister(id: number, thread: number): number | bigint | undefined {
    this.registerReads ??= [...unwrittenRegisters(this.launch.setup.program).reads.values()];
    const reader = this.registerReads[id] as RegisterRead;
    return this.note({ reader, thread, offset: reader.offset, scalar: reader.register.scalar }, () => undefined);
  }

  private note(
    read: Omit<UnwrittenRead, 'workgroup' | 'count'>,
    writtenByte: (index: number) => number | undefined,
  ): number | bigint | undefined {
    const { reader, offset, scalar } = read;
    const { current, options } = this.launch;
    const known = this.reads.get(reader);
    if (known) known.count++;
    else this.reads.set(reader, { ...read, workgroup: current?.index ?? 0, count: 1 });

    const filler = options.leftoverByte?.(reader);
    if (filler === undefined) return undefined;
    const size = bytesOf(scalar);
    // Neighbours differ, so that they do not cancel out.
    for (let i = 0; i < size; i++) scratch.setUint8(i, writtenByte(i) ?? filler ^ (i === 0 ? (offset / size) & 15 : 0));
    return READ_SCALAR[scalar === 'bool' ? 'u32' : scalar](scratch, 0);
  }
}
