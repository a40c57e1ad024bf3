/** Replays each combination of some tunings' values, and names the fastest that gives the original's output. */
import type { Sweep, SweepRow } from '../../shared/comparison.ts';
import { UserError } from '../../shared/errors.ts';
import { plural } from '../../shared/format.ts';
import type { ReplaySettings } from '../../shared/replay.ts';
import { describeTunings, type Tuning } from '../../shared/tuning.ts';
import { checkTrace } from './check/check.ts';
import type { Workspace } from './handlers.ts';
import { replayEdit } from './replay/compare.ts';
import { tuningsOf } from './replay/tunings.ts';

const MOST_COMBINATIONS = 256;

async function tryOne(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<SweepRow> {
  const { tunings } = settings;
  try {
    const { run, comparison, times } = await replayEdit(workspace, trace, settings);
    const tuned = times.filter(({ kernel }) => tuningsOf({ name: kernel }, tunings).length > 0);
    const [originalNs = 0, editedNs = 0] = (['originalNs', 'editedNs'] as const).map((side) =>
      tuned.reduce((sum, row) => sum + row.launches * (row[side] ?? NaN), 0),
    );
    const speedup = originalNs > 0 && editedNs > 0 ? originalNs / editedNs : null;
    const problem = comparison.equal ? null : (comparison.firstDivergence?.explanation ?? comparison.summary);
    return {
      tunings,
      run,
      equal: comparison.equal,
      speedup,
      withinNoise: tuned.every((row) => row.withinNoise),
      problem,
    };
  } catch (error) {
    if (!(error instanceof UserError) || workspace.signal.aborted) throw error;
    return { tunings, run: null, equal: null, speedup: null, withinNoise: false, problem: error.message };
  }
}

/** `choices` has a list of values for each thing that is set. */
export async function sweep(
  workspace: Workspace,
  trace: string,
  settings: ReplaySettings,
  choices: readonly (readonly Tuning[])[],
): Promise<Sweep> {
  const count = choices.reduce((product, { length }) => product * length, 1);
  if (count > MOST_COMBINATIONS)
    throw new UserError(`That is ${plural(count, 'combination')}, and a sweep takes ${MOST_COMBINATIONS}.`);
  const combinations = choices.reduce<Tuning[][]>(
    (sets, values) => sets.flatMap((set) => values.map((value) => [...set, value])),
    [[]],
  );
  const rows: SweepRow[] = [];
  for (const tunings of combinations) {
    const progress = (): void => workspace.progress(describeTunings(tunings), rows.length / count);
    rows.push(await tryOne({ ...workspace, progress }, trace, { ...settings, tunings }));
  }
  if (rows.every(({ run }) => run === null)) throw new UserError(rows[0]?.problem ?? '');

  const gains = rows.filter(({ equal, speedup, withinNoise }) => equal && !withinNoise && (speedup ?? 0) > 1);
  // Equal outputs do not rule out a race that the new values bring.
  for (const row of gains.sort((a, b) => (b.speedup ?? 0) - (a.speedup ?? 0))) {
    const { appeared, unchecked } = await checkTrace(workspace, { trace, run: row.run ?? 0 });
    const fault = appeared.find(({ severity }) => severity !== 'note');
    if (!fault) return { rows, fastest: rows.indexOf(row), isFastestChecked: unchecked.length === 0 };
    rows[rows.indexOf(row)] = { ...row, problem: `${fault.kind}: ${fault.message}` };
  }
  return { rows, fastest: null, isFastestChecked: null };
}
