import { onMount, untrack } from 'svelte';
import { visits } from '../shell/visits.svelte.ts';
import type { View } from '../trace/navigation.svelte.ts';
import type { OpenedTrace } from '../trace/opened-trace.svelte.ts';

/** Launches that are passed more quickly than this were not visited. */
const GLANCE_MS = 400;

/** Keeps the history and the place in a trace in step. `shownView` is the one on screen, which may be a default. */
export function trackPlace(opened: OpenedTrace, shownView: () => View): void {
  const { path: trace, place } = opened;
  let steppedAt = -Infinity;

  /** Filters and decodings are kept too, but a change of one is no new visit. */
  function whereabouts(): { chosen: string; shown: string; launch: number } {
    const { view, run, launch, finding, debugged } = place;
    return {
      chosen: JSON.stringify([view, run, finding, debugged]),
      shown: JSON.stringify([shownView(), opened.shownRun, finding, debugged]),
      launch,
    };
  }

  let before = untrack(whereabouts);

  $effect(() => {
    const [visit, now] = [{ trace, place: place.saved }, whereabouts()];
    // A default that changes as answers arrive is no move, and neither is choosing what was shown by default.
    const hasMoved = now.chosen !== before.chosen && now.shown !== before.shown;
    const hasStepped = !hasMoved && now.launch !== before.launch;
    const isNew = hasMoved || (hasStepped && performance.now() - steppedAt > GLANCE_MS);
    if (hasMoved || hasStepped) steppedAt = hasStepped ? performance.now() : -Infinity;
    before = now;
    // After Back to another trace, this one stays on screen until that has opened.
    if (visits.current?.trace === trace) untrack(() => (isNew ? visits.add(visit) : visits.replace(visit)));
  });

  onMount(() =>
    visits.follow((visit) => {
      if (visit.trace !== trace || !visit.place) return;
      place.restore(visit.place);
      [before, steppedAt] = [whereabouts(), -Infinity];
    }),
  );
}
