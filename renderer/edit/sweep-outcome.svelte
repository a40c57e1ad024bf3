<script lang="ts">
  import type { Sweep } from '../../shared/comparison.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import { describeFastest, describeOutput, describeSpeedup } from '../../shared/sweep-text.ts';
  import { describeTunings } from '../../shared/tuning.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  const { sweep, isStale }: { sweep: Sweep; isStale: boolean } = $props();
  const opened = getOpenedTrace();
  const isSoftware = $derived(sweep.rows.some(({ run }) => run !== null && opened.findRun(run)?.software));

  function showFindings(run: number): void {
    opened.place.run = run;
    opened.place.view = 'findings';
  }
</script>

<section aria-label="Outcome of the sweep">
  {#if isStale}<Notice level="warning">The code has changed since this sweep.</Notice>{/if}
  <h3>{describeFastest(sweep)}</h3>
  <table class="plain">
    <thead>
      <tr>
        <th>Values</th>
        <th>Output</th>
        <th>
          Median launch
          {#if isSoftware}<span class="tag warning" title={SOFTWARE_CAVEAT}>software times</span>{/if}
        </th>
        <th>Run</th>
      </tr>
    </thead>
    <tbody>
      {#each sweep.rows as row, index (index)}
        {const { run } = $derived(row)}
        <tr>
          <td>
            <code>{describeTunings(row.tunings)}</code>
            {#if index === sweep.fastest}<span class="tag">fastest</span>{/if}
          </td>
          <td><span class={{ failed: run === null || row.equal === false }}>{describeOutput(row)}</span></td>
          <td>{describeSpeedup(row)}</td>
          <td>
            {#if run !== null}
              <button class="link" title="Show its findings" onclick={() => showFindings(run)}>run {run}</button>
            {/if}
          </td>
        </tr>
        {#if row.problem !== null}
          <tr><td class="muted problem" colspan="4"><Prose text={row.problem} /></td></tr>
        {/if}
      {/each}
    </tbody>
  </table>
</section>

<style>
  section {
    margin-bottom: 10px;
  }

  h3 {
    padding: 8px 10px;
    font-size: 13.5px;
  }

  .failed {
    color: var(--error);
  }

  td.problem {
    padding-left: 24px;
    overflow-wrap: anywhere;
    white-space: normal;
  }
</style>
