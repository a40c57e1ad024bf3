<script lang="ts">
  import type { BarrierReport } from '../../shared/barriers.ts';
  import { isInTestFile, describeLine } from '../../shared/findings.ts';
  import { plural } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Prose from '../widgets/prose.svelte';

  const { report }: { report: BarrierReport } = $props();
  const { place } = getOpenedTrace();

  /** A barrier names its kernel, so kernels that share a name share a group. */
  const names = $derived(new Set(report.kernels.map(({ kernel }) => kernel)));
</script>

{#if report.kernels.length === 0}
  <p class="muted">No kernel that was examined has a barrier.</p>
{:else}
  <table class="plain" aria-label="Barriers inside kernels">
    <thead>
      <tr>
        <th style:width="110px">Line</th>
        <th style:width="150px">Barrier</th>
        <th style:width="104px" title="A race appears without it alone">Needed</th>
        <th style:width="84px" title="The output changes without it, with subgroups of {report.subgroupSize}">
          Revealed
        </th>
        <th style:width="90px" title="All that are marked can be removed together">Removable</th>
        <th>Why</th>
      </tr>
    </thead>
    {#each names as group (group)}
      <tbody>
        {#each report.kernels.filter(({ kernel }) => kernel === group) as kernel (kernel)}
          <tr class="kernel">
            <td colspan="6">
              <button class="link" onclick={() => place.showLaunch(kernel.launch)}>
                <strong>{kernel.kernel}</strong>
              </button>
              <Prose
                text={kernel.summary.startsWith(kernel.kernel)
                  ? kernel.summary.slice(kernel.kernel.length)
                  : kernel.summary}
              />
              <span class="muted">({plural(kernel.examinedLaunches, 'launch', 'launches')} examined)</span>
            </td>
          </tr>
        {/each}
        {#each report.barriers.filter(({ kernel }) => kernel === group) as barrier (barrier)}
          {const { line, launch, name, needed, revealed, removable, reason } = $derived(barrier)}
          <tr>
            <td>
              <button
                class="link"
                onclick={() =>
                  isInTestFile(barrier) ? place.showTestLine(line) : place.showLaunch(launch, report.run, { line })}
              >
                {describeLine(barrier)}
              </button>
            </td>
            <td><code>{name}</code></td>
            <td>
              {#if needed === null}<span class="tag warning">unknown</span>{:else}{needed ? 'yes' : 'no'}{/if}
            </td>
            <td>
              {#if revealed === false}<span class="tag warning">no</span>{:else}{revealed
                  ? 'yes'
                  : needed
                    ? 'unknown'
                    : ''}{/if}
            </td>
            <td>{removable === null ? 'unknown' : removable ? 'yes' : 'no'}</td>
            <td><Prose text={reason} /></td>
          </tr>
        {/each}
      </tbody>
    {/each}
  </table>
{/if}

<style>
  table {
    width: 100%;
    table-layout: fixed;
  }

  .kernel {
    background: var(--chrome);
  }

  p {
    padding: 0 10px;
  }
</style>
