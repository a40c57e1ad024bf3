/** Where the user has been, as entries of the browser's own history, so that its Back, Forward and Reload all work. */
import { readSession, writeSession } from '../client/session.ts';
import type { Place } from '../trace/navigation.svelte.ts';

export interface Visit {
  /** Null for the start page. */
  readonly trace: string | null;
  readonly place?: Place;
}

/** An entry holds only its number: browsers limit how often it may be replaced, and a held key would pass that. */
function entryNumber(): number | undefined {
  return typeof history.state === 'number' ? history.state : undefined;
}

// The reload after a crash finds its entry emptied.
const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
if (entryNumber() === undefined && load?.type === 'reload') history.replaceState(readSession('current-visit'), '');

let current = $state(entryNumber() ?? 0);
let last = $state(entryNumber() === undefined ? 0 : (readSession<number>('last-visit') ?? 0));

export const visits = {
  /** Undefined in a page that has just been opened. */
  get current(): Visit | undefined {
    return entryNumber() === undefined ? undefined : readSession(`visit-${entryNumber()}`);
  },
  get canGoBack(): boolean {
    return current > 0;
  },
  get canGoForward(): boolean {
    return current < last;
  },

  replace(visit: Visit): void {
    if (entryNumber() === undefined) {
      history.replaceState(0, '');
      writeSession('last-visit', 0);
    }
    writeSession('current-visit', entryNumber());
    writeSession(`visit-${entryNumber()}`, visit);
  },

  add(visit: Visit): void {
    const before = entryNumber();
    if (before !== undefined) {
      history.pushState(before + 1, '');
      current = last = entryNumber() ?? 0;
      writeSession('last-visit', entryNumber());
    }
    this.replace(visit);
  },

  /** Calls back after each Back or Forward. Returns a function that ends this. */
  follow(onvisit: (visit: Visit) => void): () => void {
    const onpopstate = (): void => {
      const visit = this.current;
      // An address with another token has been pasted, which by itself loads nothing.
      if (!visit) return location.reload();
      current = entryNumber() ?? 0;
      writeSession('current-visit', current);
      onvisit(visit);
    };
    addEventListener('popstate', onpopstate);
    return () => removeEventListener('popstate', onpopstate);
  },
};
