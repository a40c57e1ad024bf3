<!-- @component Back and Forward, for the window. A browser has its own. -->
<script lang="ts">
  import { COMMANDS } from '../../shared/commands.ts';
  import { bridge } from '../client/bridge.ts';
  import { actionOf } from './commands.svelte.ts';
  import { describeKeys } from './keys.ts';

  const ARROWS = [
    ['back', 'M7.5 2 3.5 6l4 4'],
    ['forward', 'm4.5 2 4 4-4 4'],
  ] as const;
</script>

{#if bridge.desktop}
  <div>
    {#each ARROWS as [id, d] (id)}
      {const { label, keys = '' } = $derived(COMMANDS[id])}
      <button aria-label={label} title="{label} ({describeKeys(keys)})" disabled={!actionOf(id)} onclick={actionOf(id)}>
        <svg viewBox="0 0 12 12" width="12" aria-hidden="true"><path {d} /></svg>
      </button>
    {/each}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: none;
    margin-right: -8px;
  }

  button {
    display: grid;
    place-items: center;
    width: 22px;
    height: 26px;
    padding: 0;
    border: 0;
  }

  button:not(:enabled:hover) {
    background: none;
  }

  button:disabled {
    opacity: 0.3;
  }

  path {
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
  }
</style>
