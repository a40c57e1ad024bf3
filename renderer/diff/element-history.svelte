<!-- @component Every command that changed one row of a diff, in one run. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { addressOf, type SelectedElement } from './selected-element.ts';

  interface Props {
    title: string;
    element: SelectedElement;
    side: 'left' | 'right';
    /** The launch to mark. */
    current: number | null;
    onclose?: () => void;
    /** Shown above the history. */
    children?: Snippet;
  }

  const { title, element, side, current, onclose, children }: Props = $props();
  const { path, place } = getOpenedTrace();
  const { row } = $derived(element);
  const request = $derived({ ...addressOf(element, side), scalar: row.scalar, components: row.left.length });
  const identity = $derived(JSON.stringify(request));

  /** Where each page up to the shown one starts. */
  let starts = $derived.by<readonly number[]>(() => {
    void identity;
    return [0];
  });
  const history = query('getHistory', () => ({ ...request, from: starts.at(-1) ?? 0 }));
  const next = $derived(history.value?.next ?? null);
  const searching = $derived(history.value?.entries.length === 0 && next !== null);

  // A page covers a number of writes to the buffer, all of which may have left this element alone.
  $effect(() => {
    if (searching && next !== null) starts = [...starts.slice(0, -1), next];
  });

  function show(launch: number): void {
    place.showLaunch(launch, request.run, { element: { buffer: request.buffer, byte: request.offset } });
  }
</script>

<Pane {title}>
  {#snippet tools()}
    <code class="clip spacer">{row.path || `byte ${row.offset}`}</code>
    {#if onclose}<button class="link" onclick={onclose}>Close</button>{/if}
  {/snippet}
  {@render children?.()}
  {#if !history.value || searching}
    <Placeholder loading error={history.error}>Searching…</Placeholder>
  {:else if history.value.entries.length === 0}
    <Placeholder>No {starts.length > 1 ? 'later ' : ''}command changed it.</Placeholder>
  {:else}
    <ol>
      {#each history.value.entries as { command, value } (command.position)}
        {const { launch, description, site } = $derived(command)}
        {const isCurrent = $derived(launch !== null && launch === current)}
        <li
          aria-current={isCurrent}
          {@attach isCurrent && ((entry) => void entry.scrollIntoView({ block: 'nearest' }))}
        >
          <div class="command">
            {#if launch !== null && request.trace === path}
              <button class="link" onclick={() => show(launch)}>{description}</button>
            {:else}
              {description}
            {/if}
            {#if launch === null && site}<CallSite {site} />{/if}
          </div>
          {#if value.includes(null)}
            <em class="muted" title="It may have changed the element">not in the trace</em>
          {:else}
            <code class="number">{value.join(' ')}</code>
          {/if}
        </li>
      {/each}
    </ol>
  {/if}
  {#if starts.length > 1 || (next !== null && !searching)}
    <footer>
      <button disabled={starts.length === 1} onclick={() => (starts = starts.slice(0, -1))}>Earlier</button>
      <button disabled={next === null} onclick={() => next !== null && (starts = [...starts, next])}>Later</button>
    </footer>
  {/if}
</Pane>

<style>
  ol {
    flex: 1;
    overflow: auto;
  }

  footer {
    display: flex;
    justify-content: space-between;
    padding: 3px 10px;
    border-top: 1px solid var(--line-soft);
  }

  li {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    justify-content: end;
    column-gap: 10px;
    padding: 2px 10px;
  }

  li[aria-current='true'] {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  .command {
    flex: 1 1 auto;
    overflow-wrap: anywhere;
  }
</style>
