<script lang="ts">
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import { query } from '../client/query.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import type { ShownRun } from '../trace/shown-run.ts';

  interface Props {
    run: ShownRun;
    onlaunch: (launch: number) => void;
  }

  const PAGE = 100;

  const { run, onlaunch }: Props = $props();
  let start = $state(0);
  const total = $derived(run.summary.errors);
  const errors = query('listErrors', () => ({ ...run.address, start, count: PAGE }));
</script>

<Pane title="Errors">
  {#snippet tools()}
    {#if total > PAGE}
      <span class="muted spacer">
        {formatCount(start + 1)} to {formatCount(Math.min(total, start + PAGE))} of {formatCount(total)}
      </span>
      <button disabled={start === 0} onclick={() => (start -= PAGE)}>Earlier</button>
      <button disabled={start + PAGE >= total} onclick={() => (start += PAGE)}>Later</button>
    {/if}
  {/snippet}
  {#if errors.value}
    <ol>
      {#each errors.value as { type, call, timeNs, launch, message, site }, index (index)}
        <li>
          <p>
            <span class="tag error">{type}</span>
            <span class="muted">
              {#if call !== null}from <code>{call}</code>{/if}
              at {formatDuration(timeNs)}
            </span>
            {#if launch !== null}
              <button class="link" onclick={() => onlaunch(launch)}>Go to launch {launch}</button>
            {/if}
          </p>
          <pre>{message.trim()}</pre>
          {#if site}<CallSite {site} />{/if}
        </li>
      {/each}
    </ol>
  {:else}
    <Placeholder loading error={errors.error}>Loading errors…</Placeholder>
  {/if}
</Pane>

<style>
  ol {
    overflow: auto;
  }

  li {
    display: grid;
    gap: 6px;
    padding: 10px;
    border-bottom: 1px solid var(--line-soft);
  }

  p {
    display: flex;
    align-items: baseline;
    gap: 10px;
  }
</style>
