/** Finds a butterfly in place: two stores that both mean the old values, where a barrier would give the second the new ones. */
import type { AccessSite } from '../../ir/lowered/program.ts';
import type { Observer } from '../../simulator/flavour.ts';
import type { Race } from '../execution/race-detector.ts';
import type { Trial } from '../execution/trial.ts';

/** By site and thread, where one workgroup first touches it, and in which iteration of the site's loop. */
function placesOf(trial: Trial, workgroup: number, memory: number): string[][] {
  const { sites, loops } = trial.program;
  const [firsts, iterations] = [sites.map((): string[] => []), loops.map((): number[] => [])];
  const observer: Observer = {
    loop(loop, thread) {
      const counts = iterations[loop] as number[];
      counts[thread] = (counts[thread] ?? 0) + 1;
    },
    access(site, thread, _cell, offset) {
      (firsts[site] as string[])[thread] ??= `${offset} ${iterations[sites[site]?.loop ?? -1]?.[thread]}`;
    },
  };
  trial.aside({ chosen: [workgroup] }).run({ flavour: { observed: [memory], observesLoops: true }, observer });
  return firsts;
}

/** A load of what the thread has loaded before, and the store between the two, if another store follows to another place. */
export function rereadIn(trial: Trial, races: readonly Race[]): { load: AccessSite; store: AccessSite } | undefined {
  const pairs = races.flatMap(({ accesses: [a, b], crossesWorkgroups }) =>
    crossesWorkgroups ? [] : { early: a.site, late: b.site, workgroup: a.workgroup },
  );
  const overwrites = pairs.filter(({ early, late }) => early.kind === 'load' && late.kind === 'store');
  const known = new Map<string, string[][]>();
  for (const { early: store, late: load, workgroup } of pairs) {
    const before = overwrites.filter(({ late }) => late === store);
    const after = overwrites.filter(({ early }) => early === load);
    if (!load.memory || before.length === 0 || after.length === 0) continue;
    const key = `${workgroup} ${load.memory.id}`;
    const places = known.get(key) ?? placesOf(trial, workgroup, load.memory.id);
    known.set(key, places);
    const areAlike = (a: number, b: number): boolean => String(places[a]) === String(places[b]);
    const isAgain = before.some(({ early }) => areAlike(early.id, load.id));
    // They may race only from one iteration to the next, as a scan's do.
    const meetsAtOnce = places[store.id]?.some((place) => places[load.id]?.includes(place));
    const next = Math.min(...after.map(({ late }) => late.id));
    if (isAgain && meetsAtOnce && !areAlike(next, store.id)) return { load, store };
  }
  return undefined;
}
