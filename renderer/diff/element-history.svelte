<!-- @component The commands that changed one row of a diff, around the moment of one side, and who wrote it. -->
<script lang="ts">
  import type { Moment } from '../../shared/model.ts';
  import ElementWriters from '../debug/element-writers.svelte';
  import { longQuery } from '../plots/long-query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { addressOf, sizeOf, type SelectedElement } from './selected-element.ts';

  interface Props {
    title: string;
    element: SelectedElement;
    side: 'left' | 'right';
    /** The launch to ask who wrote it. By default, the one that gave it its value. */
    launch?: number | null;
    onclose?: () => void;
  }

  const { title, element, side, launch = null, onclose }: Props = $props();
  const { path, place } = getOpenedTrace();
  const { row } = $derived(element);
  const address = $derived(addressOf(element, side));
  const request = $derived(address && { ...address, scalar: row.scalar, components: row.left.length });
  const identity = $derived(JSON.stringify(request));

  /** Null for the page around the shown moment. */
  let turned = $derived.by<{ readonly moment: Moment; readonly toward: 'earlier' | 'later' } | null>(() => {
    void identity;
    return null;
  });
  const around = longQuery('getHistory', () => request);
  const other = longQuery('getHistory', () => request && turned && { ...request, ...turned });
  const history = $derived(turned ? other : around);
  const current = $derived(around.value?.entries[around.value.place - 1]?.command.position);
  const writer = $derived(address && launch !== null ? { ...address, launch } : around.value?.writer);

  function turn(toward: 'earlier' | 'later'): void {
    const position = history.value?.[toward] ?? null;
    if (address && position !== null)
      turned = { moment: { run: address.moment.run, at: 'position', position }, toward };
  }

  /** `scrollIntoView` would move the panes around the list too. */
  function centre({ parentElement: list, offsetTop, offsetHeight }: HTMLElement): void {
    list?.scrollTo({ top: offsetTop - (list.clientHeight - offsetHeight) / 2 });
  }

  function show(shown: number): void {
    if (address)
      place.showLaunch(shown, address.moment.run, { element: { buffer: address.buffer, byte: address.offset } });
  }
</script>

<Pane {title}>
  {#snippet tools()}
    <code class="clip spacer">{row.path || `byte ${row.offset}`}</code>
    {#if onclose}<button class="link" onclick={onclose}>Close</button>{/if}
  {/snippet}
  {#if address && writer}
    {const asked = $derived({
      of: { trace: address.trace, run: address.moment.run },
      launch: writer.launch,
      buffer: writer.buffer,
      offset: writer.offset,
      size: sizeOf(element),
    })}
    {#key JSON.stringify(asked)}<ElementWriters {...asked} />{/key}
  {/if}
  {#if !address}
    <Placeholder>The kernel's buffer has no such element.</Placeholder>
  {:else if !history.value}
    <Placeholder loading error={history.error}>Searching…</Placeholder>
  {:else}
    {const { entries, earlier, later } = $derived(history.value)}
    {#if entries.length === 0}
      <Placeholder>No {turned?.toward ?? (later === null ? '' : 'earlier')} command changed it.</Placeholder>
    {:else}
      <ol aria-label="Changes">
        {#each entries as { command, value }, index (command.position)}
          {const { launch: own, description, site } = $derived(command)}
          {const isCurrent = $derived(command.position === current)}
          {const isInView = $derived(index === Math.max(0, history.value.place - 1))}
          <li aria-current={isCurrent} {@attach isInView && centre}>
            <div class="command">
              {#if own !== null && address.trace === path}
                <button class="link" onclick={() => show(own)}>{description}</button>
              {:else}
                {description}
              {/if}
              {#if own === null && site}<CallSite {site} />{/if}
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
    {#if earlier !== null || later !== null}
      <footer>
        <button disabled={earlier === null} onclick={() => turn('earlier')}>Earlier</button>
        <button disabled={later === null} onclick={() => turn('later')}>Later</button>
      </footer>
    {/if}
  {/if}
</Pane>

<style>
  ol {
    position: relative;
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
