<!-- @component The window's menus, for a browser, which has none of ours. -->
<script lang="ts">
  import { COMMANDS, MENUS } from '../../shared/commands.ts';
  import { bridge } from '../client/bridge.ts';
  import { actionOf } from './commands.svelte.ts';
  import { describeKeys } from './keys.ts';
  import { theme } from './theme.svelte.ts';

  const id = $props.id();
</script>

{#if !bridge.desktop}
  <button popovertarget={id}>Menu</button>
  <nav {id} popover aria-label="Menu">
    {#each Object.entries(MENUS) as [title, groups] (title)}
      <section aria-label={title}>
        <h2 class="muted">{title}</h2>
        {#each groups.flat() as command (command)}
          {const { label, keys } = $derived(COMMANDS[command])}
          <button
            popovertarget={id}
            popovertargetaction="hide"
            disabled={!actionOf(command)}
            onclick={() => actionOf(command)?.()}
          >
            {label}
            <span class="muted">{keys ? describeKeys(keys) : command === `theme-${theme.chosen}` ? '✓' : ''}</span>
          </button>
        {/each}
      </section>
    {/each}
  </nav>
{/if}

<style>
  nav {
    inset: 38px 10px auto auto;
    padding: 6px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--surface);
    color: var(--text);
    box-shadow: 0 4px 14px var(--shadow);
    font-size: 12.5px;
  }

  nav:popover-open {
    display: flex;
    gap: 10px;
  }

  h2 {
    padding: 2px 8px;
  }

  nav button {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 16px;
    width: 100%;
    border: 0;
  }
</style>
