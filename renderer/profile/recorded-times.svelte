<!-- @component Sets this recording's kernel times beside another's. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import { describeRecordings, TIMES_HEAD, TIMES_NOTE, timesRow } from '../../shared/recorded-times.ts';
  import { Job } from '../client/job.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Notice from '../widgets/notice.svelte';
  import OpenForm from '../widgets/open-form.svelte';
  import TableSection from './table-section.svelte';
  import Prose from '../widgets/prose.svelte';

  const opened = getOpenedTrace();
  let asked = $state.raw<{ job: Job<'compareTimes'>; other: string }>();

  export function compare(other: string): void {
    void asked?.job.stop();
    asked = { job: new Job('Compare times', 'compareTimes', { trace: opened.path, other }), other };
  }

  const isFigure = (column: number): boolean => column > 0 && column < TIMES_HEAD.length - 1;

  onDestroy(() => void asked?.job.stop());
</script>

<div class="block"><OpenForm onopen={compare} /></div>
{#if asked?.job.state.phase === 'done'}
  {const times = $derived(asked.job.state.result)}
  {#each times.remarks as remark (remark)}<Notice level="warning"><Prose text={remark} /></Notice>{/each}
  <div class="block" role="status">
    {#each [...describeRecordings(times), times.hardware.note] as line (line)}<p>{line}</p>{/each}
    <button class="link" onclick={() => opened.openAnother(times.recordings[1].path)}>Open B</button>
  </div>
  <TableSection title="Recorded times" note={TIMES_NOTE}>
    <thead>
      <tr>
        {#each TIMES_HEAD as title, column (title)}<th class={{ number: isFigure(column) }}>{title}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each times.ratios as row (row)}
        <tr class={{ all: row.kernel === null }}>
          {#each timesRow(row) as text, column (column)}<td class={{ number: isFigure(column) }}>{text}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </TableSection>
{:else if asked}
  {const { job, other } = $derived(asked)}
  <JobPlaceholder {job} onretry={() => compare(other)} />
{/if}

<style>
  .block {
    padding: 10px;
  }

  p,
  td:first-child {
    overflow-wrap: anywhere;
  }

  .all {
    font-weight: 600;
  }
</style>
