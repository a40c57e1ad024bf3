/** Signs that a guard which passes every check may still not be what the kernel's author means. Each is a sentence. */
import { READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import { nameWithPath } from '../../../shared/format.ts';
import type { AccessSite } from '../../ir/lowered/program.ts';
import { kindOf } from '../../ir/scalars.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Trial } from '../execution/trial.ts';
import { edgeWorkgroups } from '../execution/workgroup-sample.ts';
import { scalarPathIn } from '../findings/kernel/examined.ts';
import { differingWords, extremesFor, scalarOf, WORD } from './neutral-value.ts';
import { outputsOf } from './outputs.ts';
import { elementAt, isRead, numberOf, SEVERAL, sitesInBuffers, Touches } from './touches.ts';
import { lineOf } from './workbench.ts';

/** Far above usual data, and a sum of it does not wrap. */
const LARGE_INTEGER = 2 ** 24;
/** What follows a value at a smaller share counts it, and does not add it. */
const SHARES = { least: 1e-5, most: 0.99 };

/** Where each element is one thread's, the threads past the end are merely spare. */
export function doubtSharedElements(trial: Trial, sites: readonly AccessSite[]): string | undefined {
  const { program, inputs } = trial;
  const reads = program.sites.filter((each) => isRead(each) && sites.some(({ memory }) => memory === each.memory));
  const touches = new Touches(trial, edgeWorkgroups(inputs.grid), reads);
  const [site] = touches.find((at, offset) => sites.includes(at) && touches.toucherOf(at, offset) === SEVERAL) ?? [];
  return (
    site &&
    `Several threads use the same elements of ${site.name}, so the read at line ${lineOf(program.kernel, site.span)} is not just a spare thread's: an index or a bound may be wrong, or the edge needs a rule, such as its last element again.`
  );
}

/** A thread that has an element of its own, and reads nothing past another buffer's end, is not spare. */
export function doubtDroppedData(trial: Trial, stray: Stray): string | undefined {
  const { site, workgroup, thread } = stray;
  let isSpare = false;
  trial.aside({ chosen: [workgroup] }).run({
    strayValue({ memory }, reader) {
      isSpare ||= reader === thread && memory !== site.memory;
      return 0;
    },
  });
  if (isSpare) return undefined;
  const chosen = [...new Set([workgroup, ...edgeWorkgroups(trial.inputs.grid)])];
  const touches = new Touches(trial, chosen, sitesInBuffers(trial).filter(isRead));
  const own = touches.find((at, offset) => touches.toucherOf(at, offset) === numberOf(stray));
  return (
    own &&
    `The thread that writes past the end at line ${lineOf(trial.program.kernel, site.span)} has data of its own, ${elementAt(...own)}, which would be lost: the index may be wrong, or ${site.name} too small.`
  );
}

/** A zero counts for nothing in a sum, but not in what is then divided by a count that includes it. `run` read zero. */
export function doubtZero(trial: Trial, run: LaunchRun, site: AccessSite): string | undefined {
  const isFloat = kindOf(scalarOf(trial, site)) === 'float';
  const value = isFloat ? extremesFor(trial, site)[0] : LARGE_INTEGER;
  let isFirst = true;
  const once = (at: AccessSite): number => {
    if (at !== site || !isFirst) return 0;
    isFirst = false;
    return value;
  };
  const [plain, raised] = [outputsOf(run), outputsOf(trial.run({ strayValue: once }))];
  const isScaled = plain.some((bytes, i) => {
    const pair = [bytes, raised[i] as Uint8Array];
    return differingWords(pair, 0, bytes.length - (bytes.length % WORD)).some((at) => {
      const [before = 0, after = 0] = pair.map((each) =>
        Number(READ_SCALAR[isFloat ? 'f32' : 'i32'](viewOf(each), at)),
      );
      const change = Math.abs(isFloat ? after - before : (after - before) | 0);
      return [change / value, change / value ** 2].some((share) => share > SHARES.least && share < SHARES.most);
    });
  });
  if (!isScaled) return undefined;
  return `What line ${lineOf(trial.program.kernel, site.span)} reads is scaled down, as in a mean, so a zero in its place is right only if the divisor or the weights leave it out.`;
}

/** The uniform words that hold an array's length, any of which may be how the program tells the kernel its count. */
export function wordsHolding({ program, inputs }: Trial, length: number): { memory: number; offset: number }[] {
  return program.memories.flatMap(({ id, space }) => {
    const bytes = inputs.bound.get(id);
    if ((space !== 'uniform' && space !== 'immediate') || !(bytes instanceof Uint8Array)) return [];
    const offsets = Array.from({ length: bytes.length >> 2 }, (_, i) => WORD * i);
    return offsets.flatMap((offset) =>
      viewOf(bytes).getUint32(offset, true) === length ? { memory: id, offset } : [],
    );
  });
}

/** `other` is a launch on another grid, which may use only the start of the same buffer. */
export function doubtLength(trial: Trial, { site, limit }: Stray, other: Trial, launch: number): string | undefined {
  const length = other.start().views[site.memory?.id ?? -1]?.length ?? 0;
  for (const { memory, offset } of wordsHolding(trial, limit)) {
    const bytes = other.inputs.bound.get(memory) as Uint8Array;
    const count = offset + WORD <= bytes.length ? viewOf(bytes).getUint32(offset, true) : length;
    const { variable, type } = trial.program.memories[memory] ?? {};
    if (type && count < length)
      return `${nameWithPath(variable?.name, scalarPathIn(type, offset))} is the length of ${site.name} here, but ${count} of its ${length} in launch ${launch}: if that is the count, test against it and not the length.`;
  }
  return undefined;
}
