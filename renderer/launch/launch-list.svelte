<script lang="ts">
  import { untrack } from 'svelte';
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import { query } from '../client/query.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import type { Column } from '../widgets/column.ts';
  import GoTo from '../widgets/go-to.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import VirtualTable from '../widgets/virtual-table.svelte';
  import KernelName from './kernel-name.svelte';

  interface Props {
    run: ShownRun;
    selected: number | null;
    onselect: (launch: number) => void;
  }

  const { run, selected, onselect }: Props = $props();
  const rows = new RowWindow(() => run.summary.launches);
  const page = query('listLaunches', () => ({ ...run.address, ...rows.page }));

  const columns = $derived<Column[]>([
    { title: '#', width: `${String(rows.total - 1).length * 8.2}px`, numeric: true },
    { title: 'Kernel', width: 'minmax(60px, 1fr)' },
    { title: run.software ? 'Software time' : 'GPU time', width: '84px', numeric: true },
  ]);

  $effect(() => {
    if (selected !== null) untrack(() => rows.reveal(selected));
  });
</script>

<Pane title="Launches">
  {#snippet tools()}
    <span class="muted spacer">{formatCount(rows.total)}</span>
    <GoTo label="Go to launch" max={rows.total - 1} ongo={onselect} />
  {/snippet}
  {#if page.error !== undefined}<Notice level="error">{page.error}</Notice>{/if}
  <VirtualTable label="Launches" {columns} {rows} {selected} busy={!page.value} {onselect}>
    {#snippet row(index)}
      {const launch = $derived(page.latest?.value[index - page.latest.request.start])}
      <div class="number muted" role="gridcell">{index}</div>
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
</Pane>

<style>
  .kernel {
    display: flex;
  }
</style>
