<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import { call } from '../client/bridge.ts';
  import { query, reloadQueries } from '../client/query.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import { fileName, folderOf } from '../widgets/paths.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import Prose from '../widgets/prose.svelte';

  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  const { onopen }: { onopen: (path: string) => void } = $props();
  const recent = query('listRecentTraces', () => ({}));
  let error = $state<string>();

  function forget(path: string): void {
    error = undefined;
    call('forgetTrace', { path }).then(reloadQueries, (failure: unknown) => (error = messageOf(failure)));
  }
</script>

{#if error !== undefined}<Notice level="error"><Prose text={error} /></Notice>{/if}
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
        <button
          class="forget muted"
          aria-label="Remove {fileName(path)} from this list"
          title="Remove from this list. The file stays."
          onclick={() => forget(path)}
        >
          ×
        </button>
      </li>
    {/each}
  </ul>
{/if}

<style>
  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: start;
  }

  .forget {
    width: 26px;
    height: 30px;
    padding: 0;
    border: 0;
    font-size: 16px;
  }

  time {
    font-size: 12px;
  }
</style>
