<!-- @component Every buffer that the program created, and the chosen one's launches and contents. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { BUFFER_FIELDS } from '../../shared/filter.ts';
  import { formatBytes, formatCount } from '../../shared/format.ts';
  import type { BufferRow } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import type { Column } from '../widgets/column.ts';
  import FilterField from '../widgets/filter-field.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import Split from '../widgets/split.svelte';
  import VirtualTable from '../widgets/virtual-table.svelte';
  import BufferInspector from './buffer-inspector.svelte';

  const COLUMNS: Column[] = [
    { title: '#', width: '44px', numeric: true },
    { title: 'Name', width: 'minmax(70px, 1fr)' },
    { title: 'Size', width: '62px', numeric: true },
    { title: 'Usage', width: 'minmax(60px, 1fr)' },
  ];

  const { run }: { run: ShownRun } = $props();
  const { path, place } = getOpenedTrace();
  const { bufferFilter: filter, bufferRow: cursor } = $derived(place);

  const rows: RowWindow = new RowWindow(() => page.latest?.value.total ?? 0);
  const page = query('listBuffers', () => ({ trace: path, filter, ...rows.page }));
  // Asked for apart from the page, since the chosen row may be scrolled far out of it.
  const chosen = query('listBuffers', () => ({ trace: path, filter, start: cursor, count: 1 }));
  const buffer = $derived<BufferRow | undefined>(chosen.latest?.value.rows[0]);

  $effect(() => {
    place.buffer = buffer;
  });

  // Also after a reload, Back or Forward.
  const total = $derived(rows.total);
  $effect(() => {
    const row = cursor;
    void [filter, total];
    untrack(() => rows.reveal(row));
  });

  function setFilter(text: string): void {
    if (text !== filter) [place.bufferFilter, place.bufferRow] = [text, 0];
  }

  function choose(row: number): void {
    place.bufferRow = row;
    rows.reveal(row);
  }
</script>

{#snippet list()}
  <Pane title="Buffers">
    {#snippet tools()}
      {#if page.latest}<span class="muted">{formatCount(rows.total)}</span>{/if}
    {/snippet}
    <FilterField label="Filter buffers" fields={BUFFER_FIELDS} bind:value={() => filter, setFilter} />
    {#if page.error !== undefined || !page.latest}
      <Placeholder loading error={page.error}>Loading buffers…</Placeholder>
    {:else if rows.total === 0}
      <Placeholder>{filter ? 'No buffer matches this filter.' : 'The program created no buffer.'}</Placeholder>
    {:else}
      <VirtualTable label="Buffers" columns={COLUMNS} {rows} selected={cursor} busy={!page.value} onselect={choose}>
        {#snippet row(index)}
          {const listed = $derived(page.latest?.value.rows[index - page.latest.request.start])}
          {#if listed}
            <!-- STORAGE and UNIFORM say the most, and come late among the flags. -->
            {const usage = $derived(listed.usage.toReversed().join(', ').toLowerCase())}
            {const name = $derived(listed.name ?? listed.label)}
            <div class="number muted" role="gridcell">{listed.id}</div>
            <div class={['clip', { muted: !name }]} role="gridcell" title={name}>
              {name || 'no label'}
            </div>
            <div class="number" role="gridcell">{formatBytes(listed.size)}</div>
            <div class="clip muted" role="gridcell" title={usage}>{usage}</div>
          {/if}
        {/snippet}
      </VirtualTable>
    {/if}
  </Pane>
{/snippet}

{#snippet details()}
  {#if buffer}<BufferInspector {run} {buffer} />{/if}
{/snippet}

<Split
  label="Width of the buffer list"
  direction="row"
  initial="clamp(320px, 31%, 600px)"
  first={list}
  second={details}
/>
