/** Follows NaNs and infinities from the operations that make them to the buffers that they reach. */
import type { Scalar } from '../../../../shared/data-type.ts';
import { KernelFault } from '../../../simulator/launch-run.ts';
import { NanTags, type NanOrigin } from '../../../simulator/nan-tags.ts';
import { copyRegions } from '../../../simulator/regions.ts';
import { everyInstruction, type Instruction, type Memory } from '../../../ir/lowered/program.ts';
import { isSameSpan, type Span } from '../../../ir/source.ts';
import { walk } from '../../../ir/walk.ts';
import { Trial } from '../../execution/trial.ts';

/** The NaN that arithmetic makes, an infinity and 1, but for their signs. */
export const F32 = { mask: 0x7fffffff, nan: 0x7fc00000, infinity: 0x7f800000, one: 0x3f800000 };
export const F16 = { mask: 0x7fff, nan: 0x7e00, infinity: 0x7c00, one: 0x3c00 };

/** An infinity, or the NaN that a CPU or NVIDIA's GPUs make. Other NaNs, such as -1, are more often integers. */
export function isNotFinite(word: number): boolean {
  const bits = word & F32.mask;
  return bits >= F32.infinity && (bits === F32.infinity || bits === F32.nan || word === F32.mask);
}

export function wordsOf(bytes: Uint8Array): Int32Array {
  const { buffer, byteOffset } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Int32Array(buffer, byteOffset, bytes.length >>> 2);
}

export interface Reached {
  readonly origin: NanOrigin;
  readonly span: Span;
  readonly memory: Memory;
  /** Null unless it is an f32. */
  readonly offset: number | null;
  count: number;
}

export const computesIn = ({ program }: Trial, float: Scalar): boolean =>
  program.registers.some(({ scalar }) => scalar === float);

/** Halves of f32s often look like an f16's NaN or infinity, so a memory that gets only those is not searched for any. */
export function mayGet(trial: Trial, memory: Memory, float: 'f16' | 'f64'): boolean {
  const isOther = (instruction: Instruction): boolean =>
    (instruction.op === 'store' || instruction.op === 'update') &&
    (!!instruction.place.from || instruction.place.memory === memory) &&
    instruction.args.some(({ scalar }) => scalar !== 'f32');
  return computesIn(trial, float) && [...everyInstruction(trial.program.body)].some(isOther);
}

/** With `onlyAt`, infinities are followed too, and only to the words of each memory that it takes. */
export function nansReaching(trial: Trial, onlyAt?: (memory: Memory, word: number) => boolean): Reached[] {
  const nans = new NanTags();
  const { views, compiled } = trial.run({
    nans,
    flavour: { tagsNans: true, ...(onlyAt && { tagsInfinities: true }) },
    observer: { enter: ({ index }) => (nans.workgroup = index) },
  });
  const byMemory = trial.written.map((memory) => {
    const reached = new Map<NanOrigin, Reached>();
    const note = (origin: NanOrigin, offset: number | null): void => {
      const span = compiled.floatSpans[origin.operation] as Span;
      const known = reached.get(origin) ?? { origin, span, memory, offset, count: 0 };
      known.count++;
      reached.set(origin, known);
    };
    views[memory.id]?.int.forEach((word, i) => {
      const origin = nans.originOf(word);
      if (origin && onlyAt?.(memory, i) !== false) note(origin, 4 * i);
    });
    for (const [origin, site] of nans.storedUntagged)
      if (trial.program.sites[site]?.memory === memory) note(origin, null);
    return [...reached.values()];
  });
  return byMemory.flat();
}

/** Runs `work` on the launch with every infinity in its inputs made 1. Null if there is none, or it then cannot run. */
export function withFiniteInputs<T>(trial: Trial, work: (finite: Trial) => T): T | null {
  const { program, inputs } = trial;
  const buffers = program.memories.filter(({ space }) => space !== 'texture');
  const [bound] = copyRegions(program, inputs.bound, buffers);
  let replaced = 0;
  for (const bytes of bound.values()) {
    if (!(bytes instanceof Uint8Array)) continue;
    const replace = (units: Uint32Array | Uint16Array, { mask, infinity, one }: typeof F32): void =>
      units.forEach((unit, i) => {
        if ((unit & mask) !== infinity) return;
        units[i] = unit - infinity + one;
        replaced++;
      });
    replace(new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2), F32);
    if (computesIn(trial, 'f16')) replace(new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 1), F16);
  }
  if (replaced === 0) return null;
  const finite = new Trial({ ...trial.inputs, bound }, trial.limits);
  try {
    return work(finite);
  } catch (error) {
    if (error instanceof KernelFault) return null;
    throw error;
  } finally {
    trial.spent += finite.spent;
  }
}

/** The builtin or the operator that has this span. */
export function operationAt({ program }: Trial, span: Span): string {
  let operation = '';
  walk(
    program.kernel.functions.flatMap(({ body }) => body),
    (node) => {
      if (!isSameSpan(node.span, span)) return;
      if (node.kind === 'builtin') operation = node.name;
      else if (node.kind === 'binary') operation = node.operator;
    },
  );
  return operation;
}
