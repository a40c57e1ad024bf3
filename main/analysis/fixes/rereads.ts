/** Finds a butterfly in place: two stores that both mean the old values, where a barrier would give the second the new ones. */
import type { AccessSite } from '../../ir/lowered/program.ts';
import type { Race } from '../execution/race-detector.ts';
import type { Trial } from '../execution/trial.ts';

/** By site, where each thread of one workgroup first touches it, as text that is equal for sites that touch the same. */
function placesOf(trial: Trial, workgroup: number, memory: number): string[] {
  const firsts = trial.program.sites.map((): number[] => []);
  const access = (site: number, thread: number, _cell: number, offset: number): void =>
    void ((firsts[site] as number[])[thread] ??= offset);
  trial.aside({ chosen: [workgroup] }).run({ flavour: { observed: [memory] }, observer: { access } });
  return firsts.map(String);
}

/** A load of what the thread has loaded before, and the store between the two, if another store follows to another place. */
export function rereadIn(trial: Trial, races: readonly Race[]): { load: AccessSite; store: AccessSite } | undefined {
  const pairs = races.flatMap(({ accesses: [a, b], crossesWorkgroups }) =>
    crossesWorkgroups ? [] : { early: a.site, late: b.site, workgroup: a.workgroup },
  );
  const overwrites = pairs.filter(({ early, late }) => early.kind === 'load' && late.kind === 'store');
  const known = new Map<string, string[]>();
  for (const { early: store, late: load, workgroup } of pairs) {
    const before = overwrites.filter(({ late }) => late === store);
    const after = overwrites.filter(({ early }) => early === load);
    if (!load.memory || before.length === 0 || after.length === 0) continue;
    const key = `${workgroup} ${load.memory.id}`;
    const places = known.get(key) ?? placesOf(trial, workgroup, load.memory.id);
    known.set(key, places);
    const isAgain = before.some(({ early }) => places[early.id] === places[load.id]);
    const next = Math.min(...after.map(({ late }) => late.id));
    if (isAgain && places[next] !== places[store.id]) return { load, store };
  }
  return undefined;
}
