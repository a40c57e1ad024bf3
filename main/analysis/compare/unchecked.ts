/** Says what a comparison could not look at. */
import { plural } from '../../../shared/format.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { ReadbackComparison } from './readbacks.ts';
import type { RunPair } from './run-pair.ts';

const LAUNCH_GAPS = {
  missing: (launches: string) => `The outputs of ${launches} are not in the trace, and were not compared.`,
  replayed: (launches: string) =>
    `The outputs of ${launches} were not recorded, and no readback confirms the replay that stood in for them.`,
  texture: (launches: string) => `The textures written by ${launches} are not in the trace, and were not compared.`,
  unmatched: (launches: string) => `Bytes written by ${launches} have no counterpart, and were not compared.`,
  unreached: (launches: string) => `${launches} came after the end of the other run.`,
};

export type LaunchGap = keyof typeof LAUNCH_GAPS;

export function uncheckedLaunches(gaps: ReadonlyMap<LaunchGap, number>): string[] {
  return Array.from(gaps, ([gap, count]) => LAUNCH_GAPS[gap](plural(count, 'launch', 'launches')));
}

export function uncheckedReadbacks({ uncompared }: Pick<ReadbackComparison, 'uncompared'>): string[] {
  return uncompared > 0 ? [`One run lacks all or part of ${plural(uncompared, 'readback')}.`] : [];
}

/** A replay of an incomplete recording is only the start of the program too. `whole` is a run that is about to be marked complete. */
export function incompleteRuns({ left, right, isOneTrace }: RunPair, whole?: number): string[] {
  const sentences = [left, right].flatMap(({ catalog, run, name }) =>
    [RECORDING, run].flatMap((id) => {
      const { complete, ending } = getRun(catalog.trace, id);
      const what = `${id === RECORDING ? 'The recording' : `Run ${id}`}${isOneTrace ? '' : ` in ${name}`}`;
      return complete || id === whole ? [] : [`${what} is incomplete: ${ending}.`];
    }),
  );
  return [...new Set(sentences)];
}
