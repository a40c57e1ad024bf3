<!-- @component The Profile view of a trace that cannot be replayed: its recorded times, alone and beside another's. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import { Job } from '../client/job.svelte.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import RecordedTimes from './recorded-times.svelte';
  import TableSection from './table-section.svelte';

  /** The example to set it beside at first. */
  const { beside }: { beside: string | undefined } = $props();
  const opened = getOpenedTrace();
  const totals = query('listKernelTotals', () => ({ trace: opened.path, run: RECORDING_RUN }));
  const wholeNs = $derived(totals.value?.reduce((sum, { totalNs }) => sum + (totalNs ?? 0), 0) ?? 0);
  let times = $state<ReturnType<typeof RecordedTimes>>();

  onMount(async () => {
    if (!beside) return;
    const copying = new Job('Copy the other recording', 'recordExample', { id: beside });
    const other = await copying.result;
    // A later page would take it for a recording of the user's.
    void copying.drop();
    if (other) times?.compare(other);
  });
</script>

<Pane title="Profile">
  <div class="sections">
    {#if totals.value}
      <TableSection title="Kernels" note="As recorded, with every launch. Copies and fills are on the timeline.">
        <thead>
          <tr>
            <th>Kernel</th>
            {#each ['Launches', 'Mean', 'Total', 'Share'] as title (title)}<th class="number">{title}</th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each totals.value as { name, launches, timed, totalNs } (name)}
            <tr>
              <td class="name">{name}</td>
              <td class="number">{formatCount(launches)}</td>
              {#if totalNs === null}
                <td class="number muted" colspan="3">not measured</td>
              {:else}
                <td class="number">{formatDuration(totalNs / timed)}</td>
                <td class="number">{formatDuration(totalNs)}</td>
                <td class="number">{Math.round((100 * totalNs) / wholeNs)}%</td>
              {/if}
            </tr>
          {/each}
        </tbody>
      </TableSection>
    {:else}
      <Placeholder loading error={totals.error}>Loading…</Placeholder>
    {/if}
    <h3>Beside another recording</h3>
    <RecordedTimes bind:this={times} />
  </div>
</Pane>

<style>
  .sections {
    overflow: auto;
  }

  .name {
    overflow-wrap: anywhere;
  }

  h3 {
    padding: 0 10px;
  }
</style>
