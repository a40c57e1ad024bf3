<script lang="ts">
  import { describeCost, summarizeRecorded, verdictOf, type BarrierReport } from '../../shared/barriers.ts';
  import { formatCount } from '../../shared/format.ts';
  import { describeDependency, describeStages } from '../../shared/synchronization.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Prose from '../widgets/prose.svelte';

  const PAGE = 200;

  const { report }: { report: BarrierReport } = $props();
  const { place } = getOpenedTrace();
  const { recorded } = $derived(report);
  let shown = $state(PAGE);
</script>

{#each summarizeRecorded(report) as sentence (sentence)}<p>{sentence}</p>{/each}
{#if recorded.length > 0}
  <table class="plain" aria-label="Recorded barriers">
    <thead>
      <tr>
        <th style:width="19%">Recorded at</th>
        <th style:width="17%">Stages</th>
        <th style:width="64px" class="number">Times</th>
        <th style:width="132px">Verdict</th>
        <th style:width="104px">Cost</th>
        <th>Why</th>
      </tr>
    </thead>
    <tbody>
      {#each recorded.slice(0, shown) as row (row)}
        {const { site, dependencies, count, launch, needed, removable, tooWide, enough, cost, reason } = $derived(row)}
        <tr>
          <td>
            {#if site}<CallSite {site} />{:else}<span class="muted">unknown</span>{/if}
          </td>
          <td title={dependencies.map(describeDependency).join('\n')}>{describeStages(dependencies)}</td>
          <td class="number">{formatCount(count)}</td>
          <td>
            <span class={{ 'tag warning': needed === null, 'tag note': removable || tooWide }}>{verdictOf(row)}</span>
          </td>
          <td class="muted">{describeCost(cost)}</td>
          <td>
            <Prose text={reason} />
            {#if enough}This would do: <code>{describeDependency(enough)}</code>.{/if}
            {#if launch !== null}
              <button class="link" onclick={() => place.showLaunch(launch)}>First near launch {launch}</button>
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if recorded.length > shown}
    <p><button class="link" onclick={() => (shown += PAGE)}>Show more of the {formatCount(recorded.length)}</button></p>
  {/if}
{/if}

<style>
  table {
    width: 100%;
    table-layout: fixed;
  }

  p {
    padding: 2px 10px 4px;
  }
</style>
