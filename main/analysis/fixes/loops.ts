/** Keeps what a loop touches again and again in local variables. */
import type { DataType } from '../../../shared/data-type.ts';
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import { isSameSpan, type Span } from '../../ir/source.ts';
import type { AreApart } from '../../languages/rewriter.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import { fieldsIn } from '../buffers/fields.ts';
import type { Trial } from '../execution/trial.ts';
import { steadySites, WORK_SAMPLED } from '../findings/kernel/redundant-access.ts';
import type { Workbench } from './workbench.ts';

/** Code that sees only words, as Taichi's does, has the program's own fields for its variables. Each access keeps to one. */
function byFields(trial: Trial, typeOf: (memory: Memory) => DataType | undefined): AreApart {
  const { memories, sites } = trial.program;
  const observed = memories.filter(typeOf).map(({ id }) => id);
  const offsets = sites.map(() => new Set<number>());
  const access = (site: number, _thread: number, _cell: number, offset: number): void =>
    void offsets[site]?.add(offset);
  try {
    const options = { firstWorkgroup: 0, observer: { access }, workLimit: WORK_SAMPLED, flavour: { observed } };
    if (observed.length > 0) trial.start(options).step();
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
  }
  const fields = sites.map(({ id, memory, bytes: size }: AccessSite) => {
    const type = memory && typeOf(memory);
    const touched = [...(offsets[id] ?? [])].flatMap((offset) =>
      type ? [...fieldsIn(type, 0, { offset, size })] : [],
    );
    return new Set(touched.map(({ path }) => path.replace(/\[\d+\]/g, '[]')));
  });
  // Null where it was not seen to touch any.
  const fieldsAt = (span: Span): string[] | null => {
    const sets = fields.filter((_, id) => isSameSpan((sites[id] as AccessSite).span, span));
    return sets.length > 0 && sets.every(({ size }) => size > 0) ? sets.flatMap((set) => [...set]) : null;
  };
  return (a, b) => {
    const [ours, theirs] = [fieldsAt(a), fieldsAt(b)];
    return !!ours && !!theirs && !ours.some((field) => theirs.includes(field));
  };
}

export function mendLoops(bench: Workbench): void {
  const kernel = bench.compile();
  const trial = bench.trialOf(kernel);
  const accesses = steadySites(trial, trial.start()).map(([{ span }]) => span);
  if (accesses.length === 0) return;
  const code = bench.rewriter.withLocals(bench.code, kernel, accesses, byFields(trial, bench.programTypeOf));
  bench.takeEquivalent(code, 'keeps what a loop uses again and again in local variables');
}
