<!-- @component Runs commands from keys and from the window's menus, and keeps those menus up to date. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { COMMAND_IDS, COMMANDS, type MenuState } from '../../shared/commands.ts';
  import { bridge } from '../client/bridge.ts';
  import { query } from '../client/query.svelte.ts';
  import Modal from '../widgets/modal.svelte';
  import OpenForm from '../widgets/open-form.svelte';
  import { actionOf, offerCommands } from './commands.svelte.ts';
  import { isPressed } from './keys.ts';
  import ShortcutsDialog from './shortcuts-dialog.svelte';
  import { theme } from './theme.svelte.ts';
  import { visits } from './visits.svelte.ts';

  const { onopen }: { onopen: (path: string) => void } = $props();
  let dialog = $state<'open' | 'shortcuts'>();

  const recent = query('listRecentTraces', () => (bridge.desktop ? {} : null));
  // As text, so that the menus are rebuilt only when they differ: rebuilding closes one that is open.
  const menus = $derived(
    JSON.stringify({
      enabled: COMMAND_IDS.filter(actionOf),
      theme: theme.chosen,
      recent: recent.value?.map(({ path }) => path) ?? [],
    } satisfies MenuState),
  );
  $effect(() => void bridge.desktop?.setMenus(JSON.parse(menus) as MenuState));

  async function pickTrace(): Promise<void> {
    if (!bridge.dialogs) dialog = 'open';
    const path = await bridge.dialogs?.pickTrace();
    if (path) onopen(path);
  }

  function openTyped(path: string): void {
    dialog = undefined;
    onopen(path);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.defaultPrevented || document.querySelector('dialog:modal')) return;
    const id = COMMAND_IDS.find((each) => COMMANDS[each].keys && isPressed(COMMANDS[each].keys, event));
    const action = id && actionOf(id);
    if (!action) return;
    event.preventDefault();
    action();
  }

  offerCommands(() => ({
    open: pickTrace,
    back: visits.canGoBack && (() => history.back()),
    forward: visits.canGoForward && (() => history.forward()),
    shortcuts: () => (dialog = 'shortcuts'),
    'theme-system': () => theme.choose('system'),
    'theme-light': () => theme.choose('light'),
    'theme-dark': () => theme.choose('dark'),
  }));

  onMount(() => bridge.subscribe((event) => event.type === 'command' && actionOf(event.id)?.()));
</script>

<svelte:window {onkeydown} />

{#if dialog === 'shortcuts'}
  <ShortcutsDialog onclose={() => (dialog = undefined)} />
{:else if dialog === 'open'}
  <Modal title="Open a trace" width={520} onclose={() => (dialog = undefined)}><OpenForm onopen={openTyped} /></Modal>
{/if}
