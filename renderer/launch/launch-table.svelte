<!-- @component The launches of a run that match a filter: all, if it is empty. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { formatDuration } from '../../shared/format.ts';
  import type { LaunchRow } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import type { Column } from '../widgets/column.ts';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import VirtualTable from '../widgets/virtual-table.svelte';
  import KernelName from './kernel-name.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    label: string;
    run: ShownRun;
    filter: string;
    /** Stands in for a table without rows. */
    empty: string;
    selected: number | null;
    onselect: (launch: number) => void;
  }

  const { label, run, filter, empty, selected, onselect }: Props = $props();
  const filtered = $derived(filter.trim() !== '');
  const rows: RowWindow = new RowWindow(() => (filtered ? (found.latest?.value.total ?? 0) : run.summary.launches));
  const all = query('listLaunches', () => (filtered ? null : { ...run.address, ...rows.page }));
  const found = query('searchLaunches', () => (filtered ? { ...run.address, filter, ...rows.page } : null));
  const { value: page, error } = $derived(filtered ? found : all);

  const selectedRow = $derived.by(() => {
    if (!filtered) return selected;
    const index = found.latest?.value.rows.findIndex(({ launch }) => launch === selected) ?? -1;
    return found.latest && index >= 0 ? found.latest.request.start + index : null;
  });
  /** A row of the matches, chosen by key before its page has loaded. */
  let awaited = $state<number>();

  const columns = $derived<Column[]>([
    { title: '#', width: `${String(run.summary.launches - 1).length * 8.2}px`, numeric: true },
    { title: 'Kernel', width: 'minmax(60px, 1fr)' },
    { title: run.software ? 'Software time' : 'GPU time', width: '84px', numeric: true },
  ]);

  export function count(): number | undefined {
    return filtered && found.latest?.request.filter !== filter ? undefined : rows.total;
  }

  function launchAt(row: number): LaunchRow | undefined {
    if (filtered) return found.latest?.value.rows[row - found.latest.request.start];
    return all.latest?.value[row - all.latest.request.start];
  }

  function choose(row: number): void {
    rows.reveal(row);
    if (filtered) awaited = row;
    else onselect(row);
  }

  $effect(() => {
    const launch = awaited === undefined ? undefined : launchAt(awaited);
    if (!launch) return;
    awaited = undefined;
    untrack(() => onselect(launch.launch));
  });

  $effect(() => {
    void filter;
    [rows.top, awaited] = [0, undefined];
  });

  $effect(() => {
    if (selected !== null && !filtered) untrack(() => rows.reveal(selected));
  });
</script>

{#if error !== undefined}<Notice level="error"><Prose text={error} /></Notice>{/if}
{#if rows.total === 0}
  <Placeholder loading={!page}>{page ? empty : 'Searching…'}</Placeholder>
{:else}
  <VirtualTable {label} {columns} {rows} selected={selectedRow} busy={!page} onselect={choose}>
    {#snippet row(index)}
      {const launch = $derived(launchAt(index))}
      <div class="number muted" role="gridcell">{filtered ? launch?.launch : index}</div>
      {#if launch}
        <div class="kernel" role="gridcell"><KernelName {run} kernel={launch.kernel} /></div>
        <div class="number" role="gridcell">
          {#if launch.status !== 'ran'}
            <span class={['tag', launch.status === 'refused' ? 'error' : 'warning']}>{launch.status}</span>
          {:else if launch.durationNs === null}
            <span class="muted">not measured</span>
          {:else}
            {formatDuration(launch.durationNs)}
          {/if}
        </div>
      {/if}
    {/snippet}
  </VirtualTable>
{/if}

<style>
  .kernel {
    display: flex;
  }
</style>
