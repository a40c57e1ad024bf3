<script lang="ts">
  import { query } from '../client/query.svelte.ts';
  import { fileName, folderOf } from '../widgets/paths.ts';
  import Placeholder from '../widgets/placeholder.svelte';

  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  const { onopen }: { onopen: (path: string) => void } = $props();
  const recent = query('listRecentTraces', () => ({}));
</script>

{#if !recent.value}
  <Placeholder loading error={recent.error}>Loading…</Placeholder>
{:else if recent.value.length === 0}
  <p class="muted">Traces that you record or open are listed here.</p>
{:else}
  <ul class="choices">
    {#each recent.value as { path, openedAt } (path)}
      <li>
        <button title={path} onclick={() => onopen(path)}>
          <strong class="clip">{fileName(path)}</strong>
          <time class="muted" datetime={openedAt}>{dates.format(new Date(openedAt))}</time>
          <span class="detail clip">{folderOf(path)}</span>
        </button>
      </li>
    {/each}
  </ul>
{/if}

<style>
  time {
    font-size: 12px;
  }
</style>
