import { MediaQuery } from 'svelte/reactivity';
import { THEMES, type Theme } from '../../shared/commands.ts';
import { preference, setPreference } from '../client/preferences.svelte.ts';

const systemIsDark = new MediaQuery('prefers-color-scheme: dark');
const chosen = $derived<Theme>(THEMES.find((name) => name === preference('theme')) ?? 'system');
let shown = $state<'light' | 'dark'>();

export const theme = {
  get chosen(): Theme {
    return chosen;
  },
  /** Changes after the page's variables have, so a canvas that depends on it reads the new colours. */
  get shown(): 'light' | 'dark' | undefined {
    return shown;
  },
  choose(name: Theme): void {
    setPreference('theme', name);
  },
};

$effect.root(() => {
  $effect.pre(() => {
    const name = chosen === 'system' ? (systemIsDark.current ? 'dark' : 'light') : chosen;
    document.documentElement.dataset.theme = name;
    shown = name;
  });
});
