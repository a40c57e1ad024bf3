/**
 * Kept by the engine, since a browser's storage belongs to one port. That storage only has a copy, so that the first
 * paint need not wait.
 */
import { SvelteMap } from 'svelte/reactivity';
import { call } from './bridge.ts';

const chosen = new SvelteMap<string, string>();
let stored = $state.raw<Readonly<Record<string, string>>>({ ...localStorage });
let saving: Promise<unknown> = Promise.resolve();

void call('getPreferences', {}).then(
  (all) => {
    stored = { ...stored, ...all };
    for (const name of Object.keys(all)) localStorage.setItem(name, preference(name) ?? '');
  },
  // The page reports an engine that is out of reach.
  () => undefined,
);

export function preference(name: string): string | undefined {
  return chosen.get(name) ?? stored[name];
}

export function setPreference(name: string, value: string): void {
  chosen.set(name, value);
  localStorage.setItem(name, value);
  // One at a time, and only the newest of a drag's many. With a read-only home folder the copy still serves.
  saving = saving
    .then(() => chosen.get(name) === value && call('setPreference', { name, value }))
    .catch(() => undefined);
}
