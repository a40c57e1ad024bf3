/** What a trace proves about all the launches of a kernel, which its CUDA may therefore rely on. */
import type { Catalog } from '../../trace/catalog.ts';
import { bindingOf, leastBytes } from '../../trace/launch-memory.ts';
import type { Launch } from '../../trace/operations.ts';
import type { Memory, Program } from '../../ir/lowered/program.ts';
import { runtimeArrayOf, runtimeLength } from '../../ir/types.ts';
import { sharedBytes } from '../../trace/overlap.ts';

export interface Signature {
  /** One pointer parameter each. */
  readonly buffers: readonly Memory[];
  readonly restricted: ReadonlySet<Memory>;
  /** The offsets at which each is bound, ORed together, which tells how it is aligned. */
  readonly starts: ReadonlyMap<Memory, number>;
  /** One length parameter for each set of runtime-sized arrays that are always as long as each other. */
  readonly lengths: readonly (readonly [Memory, ...Memory[]])[];
  /** The bytes that every launch binds after an array's last whole element, where the language lets a kernel use them. */
  readonly tails?: ReadonlyMap<Memory, number>;
}

export function arrayLengthIn(catalog: Catalog, launch: Launch, memory: Memory): number {
  return runtimeLength(memory.type, bindingOf(catalog, launch, memory)?.range?.size ?? 0);
}

export function signatureOf(catalog: Catalog, program: Program, launches: readonly Launch[]): Signature {
  const buffers = program.memories.filter(
    ({ space }) => space === 'storage' || space === 'uniform' || space === 'immediate',
  );
  const sitesOf = (memory: Memory): Program['sites'] => program.sites.filter((site) => site.memory === memory);
  const isWritten = (memory: Memory): boolean => sitesOf(memory).some(({ kind }) => kind !== 'load');

  // `__restrict__` would let a thread keep a value in a register while another thread changes it.
  const carriesMessages = (memory: Memory): boolean =>
    sitesOf(memory).some(({ isAtomic, isCoherent }) => isAtomic || isCoherent) ||
    (isWritten(memory) && program.barriers.length > 0 && sitesOf(memory).some(({ kind }) => kind === 'load'));
  const overlaps = (a: Memory, b: Memory): boolean =>
    (isWritten(a) || isWritten(b)) &&
    launches.some((launch) => sharedBytes(bindingOf(catalog, launch, a), bindingOf(catalog, launch, b)));
  const restricted = buffers.filter(
    (memory) => !carriesMessages(memory) && !buffers.some((other) => other !== memory && overlaps(memory, other)),
  );

  // A loop over one array then needs no bounds checks on the others.
  const alike = new Map<string, [Memory, ...Memory[]]>();
  for (const memory of buffers.filter(({ type }) => runtimeArrayOf(type))) {
    const key = launches.map((launch) => arrayLengthIn(catalog, launch, memory)).join();
    if (!alike.get(key)?.push(memory)) alike.set(key, [memory]);
  }
  const startsOf = (memory: Memory): number =>
    launches.reduce((all, launch) => all | (bindingOf(catalog, launch, memory)?.range?.offset ?? 0), 0);
  const starts = new Map(buffers.map((memory) => [memory, startsOf(memory)]));
  const tailOf = (memory: Memory): number =>
    launches.reduce(
      (least, launch) => {
        const bytes = bindingOf(catalog, launch, memory)?.range?.size ?? 0;
        return Math.min(least, bytes - leastBytes(memory, arrayLengthIn(catalog, launch, memory)));
      },
      leastBytes(memory, 1),
    );
  const arrays = program.kernel.rules.outOfBounds === 'undefined' ? [...alike.values()].flat() : [];
  const tails = new Map(arrays.map((memory) => [memory, tailOf(memory)]));
  return { buffers, restricted: new Set(restricted), starts, lengths: [...alike.values()], tails };
}
